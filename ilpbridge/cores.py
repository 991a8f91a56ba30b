"""How many cores the work at hand may use. No result depends on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ilpbridge.diagnostics import InputError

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
