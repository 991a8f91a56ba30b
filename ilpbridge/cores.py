"""How many cores the work at hand may use. No result depends on it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from ilpbridge.diagnostics import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_allowed: ContextVar[int | None] = ContextVar("cores", default=None)


@contextmanager
def on_cores(jobs: int | None) -> Iterator[None]:
    """Inside this block, use at most so many. `None` changes nothing."""
    if jobs is not None and jobs < 1:
        raise InputError("option", f"`jobs` cannot be {jobs}", "give 1 or more, or leave it out")
    before = _allowed.set(jobs or _allowed.get())
    try:
        yield
    finally:
        _allowed.reset(before)


def count_cores() -> int:
    """As many as `on_cores` allows, or else as this process has."""
    if allowed := _allowed.get():
        return allowed
    import loky  # slow to import

    return loky.cpu_count()


def is_alone() -> bool:
    """Whether the work is held to one core. Unlike counting them, this costs nothing."""
    return _allowed.get() == 1


class Threads(ThreadPoolExecutor):
    """For work that leaves the interpreter free. The caller's thread is one of the `count`."""

    def __init__(self, count: int) -> None:
        super().__init__(max(1, count - 1))
        self.count = count

    def each(self, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """The outcomes in order. Each thread takes every `count`th item."""

        def share(first: int) -> list[Outcome]:
            return [function(item) for item in items[first :: self.count]]

        others = [self.submit(share, first) for first in range(1, self.count)]
        shares = [share(0), *(each.result() for each in others)]
        return [shares[place % self.count][place // self.count] for place in range(len(items))]
