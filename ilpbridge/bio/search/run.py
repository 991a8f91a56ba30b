"""Searching a database for many queries: side by side, and never twice."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping

import pandas as pd

from ilpbridge.assess.observer import Observer
from ilpbridge.bio.fasta import Record
from ilpbridge.bio.run import Run
from ilpbridge.bio.search.blast import Diamond, PsiBlast
from ilpbridge.bio.search.cache import HitCache
from ilpbridge.bio.search.hits import Hits, Search, as_frame
from ilpbridge.bio.search.hmmer import Jackhmmer
from ilpbridge.clock import Clock
from ilpbridge.diagnostics import IlpError, InputError
from ilpbridge.files import Scratch
from ilpbridge.jobs import count_jobs, map_jobs

MAX_RESIDUES = 100_000  # in one protein; HMMER takes no more
_SEARCHERS: dict[str, type[Jackhmmer | PsiBlast | Diamond]] = {
    "jackhmmer": Jackhmmer,
    "psiblast": PsiBlast,
    "diamond": Diamond,
}
_BATCH_OF_DIAMOND, _BATCH_OF_ONE_ROUND, _BATCH = 10_000, 32, 4


def find_hits(
    queries: Mapping[str, Record],
    database: Mapping[str, Record],
    search: Search,
    run: Run,
) -> pd.DataFrame:
    """The columns are as in `as_frame`. A query that is in the database hits itself."""
    for record in (*queries.values(), *database.values()):
        if len(record.sequence) > MAX_RESIDUES:
            problem = f"`{record.name}` is longer than {MAX_RESIDUES:,} residues"
            raise InputError("too-long", problem, "split it, or leave it out", record.place)
    targets = [record.sequence for record in database.values()]
    cache = HitCache.of(repr(search), _SEARCHERS[search.searcher].version(), *targets)
    sequences = [record.sequence for record in queries.values()]
    found = {each: hits for each in sequences if (hits := cache.get(each)) is not None}
    if missing := [each for each in dict.fromkeys(sequences) if each not in found]:
        missing.sort(key=len, reverse=True)  # so that the last jobs are short
        progress = _Progress(run.observer, run.clock, len(found), len(missing))
        try:
            new = _search(missing, targets, search, cache, progress)
        finally:
            cache.trim()
        found.update(zip(missing, new, strict=True))
    return as_frame(list(queries), [found[each] for each in sequences], list(database))


class _Progress:
    def __init__(self, observer: Observer, clock: Clock, n_cached: int, n_missing: int) -> None:
        self._observer, self._clock = observer, clock
        self._n_cached, self._n_all = n_cached, n_cached + n_missing

    def __call__(self, n_searched: int) -> None:
        n_done = min(self._n_cached + n_searched, self._n_all)
        self._observer.stage("Searching", n_done, self._n_all)
        if self._clock.interrupted:
            raise KeyboardInterrupt
        if n_done < self._n_all and self._clock.expired():
            problem = f"time ran out with {n_done:,} of {self._n_all:,} sequences searched"
            raise IlpError("timeout", problem, "run the command again, and it goes on from there")


def _search(
    queries: list[str],
    targets: list[str],
    search: Search,
    cache: HitCache,
    progress: _Progress,
) -> list[Hits]:
    progress(0)
    n_jobs = count_jobs(None, len(queries))
    batches = list(_batches(queries, search, n_jobs))
    counts = [0, *itertools.accumulate(map(len, batches))]
    with Scratch() as folder:
        database = folder / "database"
        with database.open("w") as file:
            file.writelines(f">{number}\n{each}\n" for number, each in enumerate(targets))
        _SEARCHERS[search.searcher].prepare(database)
        prepare = functools.partial(_SEARCHERS[search.searcher], database, search)

        def keep(batch: list[str], found: list[Hits]) -> None:
            for query, hits in zip(batch, found, strict=True):
                cache.put(query, hits)

        files = sorted(folder.iterdir())
        done = map_jobs(
            prepare(),
            prepare,
            batches,
            n_jobs,
            lambda n: progress(counts[n]),
            files=files,
            keep=keep,
        )
    return [hits for batch in done for hits in batch]


def _batches(queries: list[str], search: Search, n_jobs: int) -> Iterator[list[str]]:
    """The last ones are smaller, so that all jobs end together."""
    is_cheap = search.rounds == 1 and (search.most_hits or search.searcher == "psiblast")
    start, most = 0, _BATCH_OF_ONE_ROUND if is_cheap else _BATCH
    while start < len(queries):
        size = min(most, math.ceil((len(queries) - start) / (2 * n_jobs)))
        if search.searcher == "diamond":
            size = min(_BATCH_OF_DIAMOND, math.ceil(len(queries) / n_jobs))
        yield queries[start : start + size]
        start += size
