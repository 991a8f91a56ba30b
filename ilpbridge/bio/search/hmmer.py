"""jackhmmer, inside this process."""

import itertools
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from pyhmmer import easel, plan7

from ilpbridge.bio.search.hits import HIT, Hits, Search, best_first
from ilpbridge.bio.search.shortlist import Shortlister

_PIECE, _OVERLAP = 2000, 300  # an alignment's memory grows with the square of its length
_FILTERS = {"F1": 0.02, "F2": 1e-3, "F3": 1e-5}
_SHORTLIST = 20  # times as long as the hits that are wanted
_QUICK_CALIBRATION: dict[str, Any] = {"EmN": 50, "EvN": 50, "EfN": 50}
_AMINO = easel.Alphabet.amino()


class Jackhmmer:
    """`database` is a FASTA file whose names are 0, 1 and so on."""

    @staticmethod
    def version() -> str:
        return metadata.version("pyhmmer")

    @staticmethod
    def prepare(database: Path) -> None:
        """It reads the FASTA file as it is."""

    def __init__(self, database: Path, search: Search) -> None:
        self._search = search
        with easel.SequenceFile(database, "fasta", digital=True, alphabet=_AMINO) as file:
            self._targets: Any = file.read_block()
        self._shortlister = None
        if search.most_hits and search.rounds == 1:
            self._shortlister = Shortlister(database.read_text().split()[1::2])
        # HMMER's own filters would stop a hit long before the E-value that was asked for.
        chance = search.max_evalue / len(self._targets)
        filters: dict[str, Any] = {name: min(1, max(own, chance)) for name, own in _FILTERS.items()}
        self._pipeline = plan7.Pipeline(
            _AMINO,
            Z=len(self._targets),
            E=search.max_evalue,
            incE=search.inclusion,
            incdomE=search.inclusion,
            **filters,
        )

    def __call__(self, queries: Sequence[str]) -> list[Hits]:
        return [self._hits(query) for query in queries]

    def _hits(self, query: str) -> Hits:
        pieces = []
        for start in range(0, max(1, len(query) - _OVERLAP), _PIECE - _OVERLAP):
            piece = query[start : start + _PIECE]
            rounds = self._shortlisted(piece) if self._shortlister else self._rounds(piece)
            rows = [_row(hit, start) for hits in rounds for hit in hits.reported]
            pieces.append(best_first(np.array(rows, HIT), None))
        found = np.concatenate(pieces)
        return best_first(found[np.argsort(found["evalue"], kind="stable")], self._search.most_hits)

    def _rounds(self, query: str) -> Iterator[Any]:
        builder = plan7.Builder(_AMINO, architecture="hand")
        steps = self._pipeline.iterate_seq(_digital(query), self._targets, builder)
        return (step.hits for step in itertools.islice(steps, self._search.rounds))

    def _shortlisted(self, query: str) -> Iterator[Any]:
        """Aligning a true hit costs a hundred times as much as turning down a false one."""
        assert self._shortlister and self._search.most_hits
        n_wanted = self._search.most_hits
        waiting = self._shortlister.best(query, _SHORTLIST * n_wanted)
        builder = plan7.Builder(_AMINO, **_QUICK_CALIBRATION)
        _, _, profile = builder.build(_digital(query), self._pipeline.background)
        size = n_wanted
        while waiting and n_wanted > 0:
            some = easel.DigitalSequenceBlock(_AMINO, [self._targets[n] for n in waiting[:size]])
            hits = self._pipeline.search_hmm(profile, some)
            self._pipeline.clear()
            yield hits
            n_wanted -= len(hits.reported)
            waiting, size = waiting[size:], n_wanted * size // max(1, len(hits.reported))


def _digital(sequence: str) -> Any:
    return easel.TextSequence(name="query", sequence=sequence).digitize(_AMINO)


def _row(hit: Any, offset: int) -> tuple[int, float, float, float, int, int]:
    aligned = hit.best_domain.alignment
    marks = aligned.identity_sequence  # a letter where both have the same residue
    identity = 1 - (marks.count(" ") + marks.count("+")) / len(marks)
    ends = (offset + aligned.hmm_from, offset + aligned.hmm_to)
    return int(hit.name), hit.evalue, hit.score, identity, *ends
