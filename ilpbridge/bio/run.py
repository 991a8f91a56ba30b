"""One run of a study: who hears of it, how long it has, and what it was asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ilpbridge.assess.observer import Observer
from ilpbridge.assess.recipe import Recipe
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic, keeping
from ilpbridge.files import hashes, write_new
from ilpbridge.jobs import count_jobs, map_jobs, time_for_each

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Learns from one item, within so many seconds.
Learn = Callable[[float | None, Item], Outcome]


class Run:
    """The task is also to be written to `task_folder`. `asked` has the command's options."""

    def __init__(
        self,
        observer: Observer | None = None,
        timeout: float | None = None,
        task_folder: Path | None = None,
        asked: Mapping[str, Any] | None = None,
    ) -> None:
        self.observer, self.task_folder = observer or Observer(), task_folder
        self.clock, self._timeout, self._asked = Clock(timeout), timeout, dict(asked or {})
        self.notices: list[Diagnostic] = []
        self.notify = keeping(self.notices, self.observer.notice)

    def reserve(self, names: Iterable[str]) -> None:
        """Refuse now, and not after a long search, if these files cannot be the task's."""
        if self.task_folder:
            write_new(self.task_folder, {}, [self.task_folder / name for name in names])

    def recipe(self, files: Iterable[Any], learned: Recipe | None = None) -> Recipe:
        """Each of `files` is a path, several or none. `learned` is that of the study's own task."""
        paths = (x for each in files if each for x in ([each] if isinstance(each, Path) else each))
        inputs = hashes(path for path in paths if not path.is_dir())
        return replace(learned or Recipe(), options=self._asked, inputs=inputs)

    def learn_each(
        self,
        stage: str,
        learn: Learn[Item, Outcome],
        items: Sequence[Item],
        files: Sequence[Path] = (),
    ) -> list[Outcome]:
        """As jobs that read only the `files`, and that share the time that is left."""
        load_kernels(self.observer.compiling, self.clock)
        left = self._timeout and max(0.0, self._timeout - self.clock.seconds)
        on_done = partial(self.observer.stage, stage, n_all=len(items))
        on_done(0)
        if len(items) == 1:  # a job would have one core, and this may use them all
            return [learn(left, items[0])]
        n_jobs = count_jobs(None, len(items), files)
        prepare = partial(_prepare, learn, time_for_each(left, len(items), n_jobs))
        return map_jobs(prepare(), prepare, items, n_jobs, on_done, files=files)


def _prepare(learn: Learn[Item, Outcome], timeout: float | None) -> Callable[[Item], Outcome]:
    load_kernels(Observer().compiling, Clock())
    return partial(learn, timeout)
