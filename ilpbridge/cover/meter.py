"""The kernels' work counter, and their way of calling back to Python.

A unit of work is about one table look-up. Budgets are in these units, so a
result does not depend on the machine or its load.

Each lane of a shared task has a meter with no host. It may not call Prolog or add to a table,
so where it would have to, it halts, and leaves its item to the serial code.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ilpbridge.cover.jit import Longs, call_address, inlined
from ilpbridge.cover.lanes import all_lanes
from ilpbridge.cover.team import N_CELLS, Team

WORK, LIMIT, NEXT_TICK, HALT, HOST, GAVE_UP = range(6)
# Why kernels must halt at once.
FULL, RAISED, DECLINED = 1, 2, 3
# What they can ask of Python.
TICK, ANSWER, PROVE = range(3)
_WORK_PER_TICK = 1_000_000
_NO_LIMIT = 2**62


class Meter:
    """`serve(request, argument)` is called from inside kernels, and may raise."""

    def __init__(self, serve: Callable[[int, int], None]) -> None:
        self.registers, *lanes = all_lanes((N_CELLS,), np.int64)
        self._raised: list[BaseException] = []
        registers, raised, team = self.registers, self._raised, Team(self.registers)
        for lane in lanes:
            lane[NEXT_TICK] = _NO_LIMIT

        def host(request: int, argument: int) -> None:
            try:
                team.muster()
                serve(request, argument)
            except BaseException as error:  # it cannot pass through a kernel; `check` raises it
                raised.append(error)
                registers[HALT] = RAISED

        self._host = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(host)
        registers[HOST] = ctypes.cast(self._host, ctypes.c_void_p).value or 0
        registers[LIMIT] = _NO_LIMIT

    @property
    def work(self) -> int:
        return int(self.registers[WORK])

    @property
    def left(self) -> int:
        return max(0, int(self.registers[LIMIT]) - self.work)

    def spend(self, units: int) -> None:
        self.registers[WORK] += units

    @contextmanager
    def allowing(self, units: float) -> Iterator[None]:
        """Lower the budget for a while."""
        outer = int(self.registers[LIMIT])
        self.registers[LIMIT] = min(outer, self.work + int(min(units, _NO_LIMIT)))
        try:
            yield
        finally:
            self.registers[LIMIT] = outer

    def check(self) -> None:
        """Raise what a callback raised during the last kernel."""
        if self._raised:
            self.registers[HALT] = 0
            raise self._raised.pop()


@inlined
def call_host(meter: Longs, request: int, argument: int) -> None:
    if not meter[HOST]:
        meter[HALT] = DECLINED
    elif not meter[HALT]:
        call_address(meter[HOST], request, argument)


@inlined
def spend(meter: Longs, units: int) -> bool:
    """Count work, now and then letting Python look at the clock. True if the search must end."""
    meter[WORK] += units
    if meter[WORK] >= meter[NEXT_TICK]:
        meter[NEXT_TICK] = meter[WORK] + _WORK_PER_TICK
        call_host(meter, TICK, 0)
    return bool(meter[WORK] >= meter[LIMIT] or meter[HALT] != 0)
