"""Independent jobs, shared with other processes or machines, and kept until all are done."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ilpbridge.cores import count_cores, on_cores
from ilpbridge.jobs.checkpoints import Checkpoints
from ilpbridge.jobs.local import run_locally, spare_processes
from ilpbridge.memory import cache_budget, most_jobs, within_memory

if TYPE_CHECKING:
    from ilpbridge.jobs.cluster import Cluster

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
SECONDS_BEFORE_KEEPING = 5.0
_USUAL_JOBS = 10
_cluster: "ContextVar[Cluster | None]" = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Inside this block, jobs go to the workers of the Dask scheduler at `address`."""
    from ilpbridge.jobs.cluster import Cluster

    with Cluster(address) as cluster:
        before = _cluster.set(cluster)
        try:
            yield
        finally:
            _cluster.reset(before)


def count_jobs(asked: int | None, n_items: int, files: Iterable[Path] = ()) -> int:
    """As many as the cluster has threads, or else as are asked for or there are cores to use.

    No more run here than there is memory for, if each loads the task in these `files`.
    """
    if cluster := _cluster.get():
        return max(1, min(cluster.n_threads, n_items))
    return max(1, min(asked or count_cores(), n_items, most_jobs(files)))


def expecting_jobs(asked: int | None, name: str) -> AbstractContextManager[None]:
    """Their processes import `name`, a module or `module:function` to call, while we get ready."""
    return spare_processes(0 if _cluster.get() else count_jobs(asked, _USUAL_JOBS) - 1, name)


def time_for_each(timeout: float | None, n_items: int, n_jobs: int) -> float | None:
    """An equal share of the timeout, when so many items are worked on at once."""
    return timeout and timeout / math.ceil(n_items / n_jobs)


def map_jobs(
    function: Callable[[Item], Outcome],
    prepare: Callable[[], Callable[[Item], Outcome]],
    items: Sequence[Item],
    n_jobs: int,
    on_done: Callable[[int], None],
    *,
    files: Collection[Path],
    keep: Callable[[Item, Outcome], None] | None = None,
    done: dict[int, Outcome] | None = None,
) -> list[Outcome]:
    """The outcomes in order. Each other process calls `prepare` to get its own `function`.

    `files` may map each to its hash, if that is at hand.

    An outcome must follow from `prepare`, its item and the `files`, which are all that a job
    reads. Outcomes are then kept on disk until the last is done, unless the caller has its own
    way to `keep` them. `on_done` hears how many are done. Each job has one core.
    Outcomes are put in `done` by their places as they come, for a caller that may stop early.
    """
    outcomes = {} if done is None else done
    prepare = partial(_prepare_within, cache_budget(), prepare)
    checkpoints, keeps_from, unsaved = None, time.monotonic(), list[int]()
    if keep is None:
        checkpoints, keeps_from = Checkpoints(prepare, files), keeps_from + SECONDS_BEFORE_KEEPING
        keep = checkpoints.keep
        outcomes.update(checkpoints.found(items))

    def record(number: int, outcome: Outcome) -> None:
        outcomes[number] = outcome
        unsaved.append(number)
        while unsaved and time.monotonic() >= keeps_from:
            keep(items[unsaved[-1]], outcomes[unsaved.pop()])
        on_done(len(outcomes))

    cluster = _cluster.get()
    run = partial(cluster.run, list(files)) if cluster else partial(run_locally, function, n_jobs)
    if left := {number: item for number, item in enumerate(items) if number not in outcomes}:
        with on_cores(1):
            run(prepare, left, record)
    if checkpoints:
        checkpoints.clear()
    return [outcomes[number] for number in range(len(items))]


def _prepare_within(
    budget: int, prepare: Callable[[], Callable[[Item], Outcome]]
) -> Callable[[Item], Outcome]:
    """So that a job has the same caches wherever it runs."""
    return within_memory(budget)(within_memory(budget)(prepare)())
