"""Independent jobs, shared between this process and others on the machine."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
_workers_function: list[Callable[[Any], Any]] = []


def count_jobs(asked: int | None, n_items: int) -> int:
    """As many as asked for, or as this process has cores."""
    if asked is None:
        import loky

        asked = loky.cpu_count()
    return max(1, min(asked, n_items))


def map_jobs(
    function: Callable[[Item], Outcome],
    prepare: Callable[[], Callable[[Item], Outcome]],
    items: Sequence[Item],
    n_jobs: int,
    on_done: Callable[[int], None],
) -> list[Outcome]:
    """The outcomes in order. Each other process calls `prepare` to get its own `function`.

    This process works too, and another takes an item only when it is ready. So short
    work never waits for processes to start. `on_done` hears how many items are done.
    """
    queue = _Queue[Item, Outcome](items)
    workers = [_Worker(prepare, queue) for _ in range(n_jobs - 1)]
    try:
        queue.work(function, on_done)
        return queue.outcomes()
    finally:
        queue.waiting.clear()
        for worker in workers:
            worker.end()


class _Queue(Generic[Item, Outcome]):
    def __init__(self, items: Sequence[Item]) -> None:
        self.waiting = deque(enumerate(items))
        self._n_items = len(items)
        self._done: dict[int, Outcome] = {}
        self._failure: BaseException | None = None
        self._changed = threading.Condition()

    def work(self, function: Callable[[Item], Outcome], on_done: Callable[[int], None]) -> None:
        while self._failure is None:
            try:
                number, item = self.waiting.popleft()
            except IndexError:
                return
            outcome = function(item)
            with self._changed:
                self._done[number] = outcome
                self._changed.notify()
            on_done(len(self._done))

    def fail(self, error: BaseException) -> None:
        with self._changed:
            self._failure = self._failure or error
            self._changed.notify()

    def outcomes(self) -> list[Outcome]:
        with self._changed:
            self._changed.wait_for(lambda: len(self._done) == self._n_items or self._failure)
            if len(self._done) < self._n_items and self._failure:
                raise self._failure
        return [self._done[number] for number in range(self._n_items)]


class _Worker:
    """A process, and the thread that feeds it. loky's start from notebooks and any script."""

    def __init__(self, prepare: Callable[[], Any], queue: _Queue[Any, Any]) -> None:
        import loky

        self._process = loky.ProcessPoolExecutor(max_workers=1, env={"OMP_NUM_THREADS": "1"})
        ready = self._process.submit(_prepare, prepare)

        def feed() -> None:
            try:
                ready.result()
                queue.work(lambda item: self._process.submit(_call, item).result(), lambda _: None)
            except BaseException as error:
                queue.fail(error)

        threading.Thread(target=feed, daemon=True).start()

    def end(self) -> None:
        self._process.shutdown(kill_workers=True)


def _prepare(prepare: Callable[[], Callable[[Any], Any]]) -> None:
    _workers_function.append(prepare())


def _call(item: Any) -> Any:
    return _workers_function[0](item)
