"""A task that is kept loaded from one run to the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock, StoppedError
from ilpbridge.diagnostics import Diagnostic, IlpError, InputError
from ilpbridge.files import hashes
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.examples import ExampleFiles, named_files
from ilpbridge.task.holdout import Holdout
from ilpbridge.task.locate import Location
from ilpbridge.task.task import Task, read_task

Cases = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Source:
    """All that another process needs to load a task.

    If there are `digests`, its files must have just those. The rest is as for `read_task`.
    """

    location: Location
    settings: Mapping[str, Any] = field(default_factory=dict)
    test: Path | None = None
    examples: ExampleFiles = ()
    is_applied: bool = False
    valid: ExampleFiles = ()
    trust: bool = False
    digests: tuple[str, ...] = ()
    seed: int = 0


class OpenTask:
    """Starts Prolog at once, so that the caller can do other work meanwhile.

    `earlier` notices, from making the task's files, count among those of loading it.
    """

    def __init__(
        self,
        source: Source,
        on_notice: Callable[[Diagnostic], None],
        earlier: Sequence[Diagnostic] = (),
    ) -> None:
        self.source, self._on_notice, self._earlier = source, on_notice, earlier
        self._prolog = Prolog(on_notice, Clock(), trust=source.trust)
        self._task: Task | None = None
        self.load_notices: list[Diagnostic] = []
        self.hashes: dict[Path, str] = {}  # of every file, as it was loaded
        self._has_run = self._is_selected = False

    def pinned(self) -> Source:
        """For loading just what is loaded here, from the cache if it is large."""
        self._prolog.finish_saving()
        source, named = self.source, dict[str, list[Path]]()
        # Example files that the caller named become paths, which follow the files to a worker.
        for use in ("train", "test"):
            if self._task and {f"{use}_pos", f"{use}_neg"} & source.settings.keys():
                for label, path in named_files(self._task.settings, use, source.location):
                    named.setdefault(f"{use}_{label}", []).append(path)
        digests = tuple(sorted(self.hashes.values()))
        return replace(source, settings={**source.settings, **named}, digests=digests)

    def close(self) -> None:
        self._prolog.finish_saving()
        self._prolog.close()

    def reseed(self, seed: int) -> None:
        """Negatives are sampled while the task loads."""
        if seed != self.source.seed and self._task and self._task.settings.closed_world:
            self.close()
        self.source = replace(self.source, seed=seed)

    def current(self, clock: Clock, cases: Cases | None = None) -> Task:
        """The task under this clock, with all its examples or only some training cases.

        It is valid until the next call. Clauses' codes stay valid until `fresh`.
        """
        if not self._prolog.alive:
            self._prolog = Prolog(self._on_notice, clock, trust=self.source.trust)
            self._task = None
        self._prolog.clock = clock
        task = self._task = self._task or self._load()
        self._prolog.notices[:] = self.load_notices
        self._prolog.run("forget_notices")
        if cases is not None:
            width = task.atoms_per_case
            ids = (width * cases[:, None] + np.arange(width)).ravel()
            task = replace(task, train=task.train.only(ids), test=None, holdout=Holdout())
        if cases is not None or self._is_selected:
            self._is_selected = True
            self._prolog.run("select_cases", "all" if cases is None else cases.tolist())
            task.refresh_constants()
            self._is_selected = cases is not None
        return task

    def _load(self) -> Task:
        source, prolog = self.source, self._prolog
        try:
            task = read_task(
                prolog,
                source.location,
                source.settings,
                source.test,
                source.examples,
                is_applied=source.is_applied,
                valid=source.valid,
                seed=source.seed,
            )
            self.hashes = hashes(task.sources)
            if source.digests and source.digests != tuple(sorted(self.hashes.values())):
                problem = "a worker finds other contents in the task's files than were loaded here"
                fix = "load the task again, and have it name its data files by relative paths"
                raise InputError("changed-file", problem, fix)
            prolog.run("start_saving")
        except BaseException:
            prolog.close()  # half a task is of no use
            raise
        self.load_notices = [*self._earlier, *prolog.notices]
        self._has_run = self._is_selected = False
        return task

    def fresh(self, clock: Clock, cases: Cases | None = None) -> Task:
        """The same as if just loaded, so that no run's result depends on an earlier run."""
        if self._has_run and self._task and _keeps_traces(self._task):
            self.close()
        task = self.current(clock, cases)
        task.prolog.run("forget_runs")
        self._has_run = True
        return task


def _keeps_traces(task: Task) -> bool:
    """Whether a run can change the program in ways that only loading it again undoes."""
    return bool(task.hooks) or task.language.has("recursive") or task.language.has("stateful")


@contextmanager
def loading_by(clock: Clock) -> Iterator[None]:
    """For work that leaves nothing to show if it is stopped."""
    try:
        with clock.catching_interrupt():
            yield
    except StoppedError:
        if clock.interrupted:
            raise KeyboardInterrupt from None
        problem = "time ran out before the task had loaded"
        raise IlpError("timeout", problem, "allow more with `--timeout`") from None
