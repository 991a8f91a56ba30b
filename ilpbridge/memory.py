"""The memory budget, which sizes the searches' caches and bounds the number of jobs."""

import os
import re
import resource
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ilpbridge.diagnostics import InputError

_LEAST, _AMPLE = 1 << 29, 1 << 32  # from an ample budget on, caches have their full size
# What a job is taken to need: so much, and so many times the size of its task's files.
_FOR_A_JOB, _FOR_A_BYTE = 1 << 29, 12
_budget: ContextVar[int | None] = ContextVar("memory", default=None)


@contextmanager
def within_memory(size: str | int | None) -> Iterator[None]:
    """Inside this block, keep to a budget such as `"2G"`, or so many bytes."""
    before = _budget.set(_budget.get() if size is None else _in_bytes(str(size)))
    try:
        yield
    finally:
        _budget.reset(before)


def _in_bytes(size: str) -> int:
    found = re.fullmatch(r"(\d{1,15}\.?\d*) *([KMGT]?)(I?B)?", size.strip().upper())
    count = int(float(found[1]) * 1024 ** "_KMGT".index(found[2] or "_")) if found else 0
    if count < _LEAST:
        fix = "give at least 512M, with its unit, as in `2G`"
        raise InputError("option", f"`--memory` cannot be `{size}`", fix)
    return count


def cache_budget() -> int:
    """All that a result can depend on. The machine's own size is no part of it."""
    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(_budget.get() or _AMPLE, _AMPLE, max(_LEAST, allowed) if allowed > 0 else _AMPLE)


def room(full_size: int) -> int:
    """The size of a cache under the budget."""
    return full_size * cache_budget() // _AMPLE


def most_jobs(files: Iterable[Path]) -> int:
    """How many fit in the budget, or else in the machine, if each loads these files."""
    budget = _budget.get() or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return budget // (_FOR_A_JOB + _FOR_A_BYTE * sum(path.stat().st_size for path in files))
