"""Threads that help a kernel through a list of independent items.

The kernel posts a task on a board, and takes blocks of items from the front. Helpers take them
from the back. So it never waits for a thread that has not begun, and alone it runs just the same.
What an item gives, and the work that it counts, must not depend on its block or its lane.
"""

import contextlib
import ctypes
import threading
import time

from ilpbridge.cores import count_cores
from ilpbridge.cover.jit import Longs, call_address, entry, inlined, kernel
from ilpbridge.cover.lanes import MOST_THREADS, Task, add_to, on_stack, read, run, swap

# The board lies in the meter, which every kernel has. Its cells begin on a cache line of their own.
_N_HELPERS, _IS_WANTED, _YIELD, _CLOCK, _CLOCK_ID = range(16, 21)
_N_LEFT, _N_BUSY, _BACK, _FUNCTION, _HELD, _N_ITEMS, _BLOCK = range(32, 39)
N_CELLS = 48
_SPINS = 256
_SECONDS_ALONE = 0.5
_SHIFT = 40_000_000  # nanoseconds
# Seconds until helpers are called again. It doubles each time that they have to leave.
_SHORTEST_REST, _LONGEST_IDLE_REST, _LONGEST_REST = 0.01, 0.1, 1.0


class Team:
    """Helpers spin between tasks, so they stay only while they have work and cores to do it on."""

    def __init__(self, board: Longs) -> None:
        self._board, libc = board, ctypes.CDLL(None)
        for place, function in ((_YIELD, libc.sched_yield), (_CLOCK, libc.clock_gettime)):
            board[place] = ctypes.cast(function, ctypes.c_void_p).value or 0
        board[_CLOCK_ID] = time.CLOCK_MONOTONIC
        self._next_call, self._rest = time.monotonic() + _SECONDS_ALONE, _SHORTEST_REST
        self._n_cores, self._most = 0, MOST_THREADS
        self._helpers: list[threading.Thread] = []

    def muster(self) -> None:
        """To be called now and then, by the thread that runs the kernels."""
        board = self._board
        if not board[_IS_WANTED] or time.monotonic() < self._next_call or board[_N_HELPERS]:
            return
        self._n_cores = self._n_cores or min(count_cores(), MOST_THREADS)
        if not any(each.is_alive() for each in self._helpers):
            lanes = range(2, 1 + min(self._n_cores, self._most))
            board[_N_HELPERS], board[_IS_WANTED] = len(lanes), 0
            self._helpers = [threading.Thread(target=self._serve, args=[lane]) for lane in lanes]
            with contextlib.suppress(RuntimeError):  # the system may allow no more threads
                for each in self._helpers:
                    each.start()

    def _serve(self, lane: int) -> None:
        """The first helper decides for all."""
        while n_helpers := self._board[_N_HELPERS]:
            began, used = time.monotonic_ns(), time.process_time_ns()
            busy = _help(self._board, lane)
            span = time.monotonic_ns() - began
            lost = (1 + n_helpers) * span - (time.process_time_ns() - used)
            if lane > 2:
                continue
            rest = min(self._rest, _LONGEST_IDLE_REST)
            if lost > (0.3 + 0.1 * n_helpers) * span:  # other programs want the cores
                rest, self._most = self._rest, max(2, (1 + n_helpers) // 2)
            elif busy > span / 20:
                self._rest, self._most = _SHORTEST_REST, MOST_THREADS
                if n_helpers == self._n_cores - 1:
                    continue
            self._next_call, self._rest = time.monotonic() + rest, min(2 * rest, _LONGEST_REST)
            self._board[_N_HELPERS] = 0


@inlined
def _wait(board: Longs, place: int, is_for_some: bool) -> bool:
    """Spin until a cell is above 0, or until it is not. Failing that, offer the core to others."""
    for _ in range(_SPINS):
        if (read(board, place) > 0) == is_for_some:
            return True
    call_address(board[_YIELD], 0, 0)
    return False


@kernel
def _now(board: Longs) -> int:
    clock = on_stack(1, 2)[0]
    call_address(board[_CLOCK], board[_CLOCK_ID], clock.ctypes.data)
    return clock[0] * 1_000_000_000 + clock[1]


@entry
def _help(board: Longs, lane: int) -> int:
    """Work one shift. Returns the time spent on tasks."""
    began = now = _now(board)
    busy = 0
    while now < began + _SHIFT:
        if not _wait(board, _N_LEFT, True):
            now = _now(board)
            continue
        # A task stays on the board for as long as any helper is busy.
        add_to(board, _N_BUSY, 1)
        while add_to(board, _N_LEFT, -1) > 0:
            start = (add_to(board, _BACK, -1) - 1) * board[_BLOCK]
            end = min(start + board[_BLOCK], board[_N_ITEMS])
            run((board[_FUNCTION], board[_HELD]), lane, start, end)
        add_to(board, _N_BUSY, -1)
        last = _now(board)
        busy, now = busy + last - now, last
    return busy


@kernel
def share(meter: Longs, task: Task, n_items: int, block: int) -> None:
    """Run a task on all the items. It is worth another thread's while to take a `block` of them."""
    if n_items <= block or not meter[_N_HELPERS]:
        meter[_IS_WANTED] |= n_items > block
        run(task, 1, 0, n_items)
        return
    n_blocks, start = -(-n_items // block), 0
    meter[_FUNCTION], meter[_HELD] = task
    meter[_N_ITEMS], meter[_BLOCK], meter[_BACK] = n_items, block, n_blocks
    swap(meter, _N_LEFT, n_blocks)
    while add_to(meter, _N_LEFT, -1) > 0:
        run(task, 1, start, min(start + block, n_items))
        start += block
    while not _wait(meter, _N_BUSY, False):
        pass
