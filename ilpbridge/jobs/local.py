"""Jobs on this machine."""

import contextlib
import os
import pkgutil
import queue
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any

from ilpbridge.cores import on_cores

Work = Callable[[Any], Any]
_workers_function: list[Work] = []
_spare: list[Any] = []


@contextlib.contextmanager
def spare_processes(count: int, name: str) -> Iterator[None]:
    """Start some now, for the next jobs. Each imports `name`, and calls it if it can be called."""
    try:
        _spare.extend(_start() for _ in range(count))
        for process in _spare:
            process.submit(_warm_up, name)
        yield
    finally:
        _dismiss(_spare)


def run_locally(
    function: Work,
    n_jobs: int,
    prepare: Callable[[], Work],
    items: Mapping[int, Any],
    record: Callable[[int, Any], None],
) -> None:
    """This process works too, and another takes an item only when it is ready.

    So short work never waits for processes to start. If one dies, its item is done here.
    """
    waiting, n_left = deque(items), len(items)
    reports = queue.SimpleQueue[tuple[int, Callable[[], Any]]]()
    workers = [_spare.pop() if _spare else _start() for _ in range(min(n_jobs, n_left) - 1)]

    def feed(process: Any) -> None:
        try:
            process.submit(_prepare, prepare).result()
        except Exception:
            return  # this process has the work in hand, and will meet any fault in it
        with contextlib.suppress(IndexError):
            while True:
                number = waiting.popleft()
                try:
                    done = process.submit(_call, items[number])
                    if isinstance(done.exception(), BrokenExecutor):
                        raise BrokenExecutor
                except RuntimeError:
                    reports.put((number, partial(function, items[number])))
                    return
                reports.put((number, done.result))

    try:
        _dismiss(_spare)
        for worker in workers:
            threading.Thread(target=feed, args=[worker], daemon=True).start()
        for _ in range(n_left):
            with contextlib.suppress(IndexError):
                if reports.empty():
                    number = waiting.popleft()
                    reports.put((number, partial(function, items[number])))
            number, outcome = reports.get()
            record(number, outcome())
    finally:
        waiting.clear()
        _dismiss(workers)


def _dismiss(processes: list[Any]) -> None:
    while processes:
        processes.pop().shutdown(kill_workers=True)


def _start() -> Any:
    """loky's processes start from notebooks and any script."""
    from multiprocessing import resource_tracker

    import loky

    # Ctrl-C reaches the whole group, and is ours to handle. The new process inherits this mask,
    # which Python's tracker would undo if it started later.
    resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process = loky.ProcessPoolExecutor(max_workers=1, env={"OMP_NUM_THREADS": "1"})
        process.submit(_end_with, os.getpid())
        return process
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _warm_up(name: str) -> None:
    if callable(found := pkgutil.resolve_name(name)):
        found()


def _prepare(prepare: Callable[[], Work]) -> None:
    _workers_function.append(prepare())


def _call(item: Any) -> Any:
    with on_cores(1):
        return _workers_function[0](item)
