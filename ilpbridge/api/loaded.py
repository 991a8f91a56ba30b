"""One loading of what a user gave: its Prolog process, and any files made for it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ilpbridge.api.given import Reading, prepare
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.theory import Theory
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic, keeping
from ilpbridge.files import Scratch, hashes
from ilpbridge.task.examples import ExampleFiles
from ilpbridge.task.opened import OpenTask, loading_by
from ilpbridge.task.task import Task


class Loaded:
    """`theory` and `examples` are as for `prepare`. `files` replace the task's examples."""

    def __init__(
        self,
        given: Any,
        reading: Reading,
        observer: Observer,
        theory: Theory | None = None,
        examples: Any = None,
        files: ExampleFiles = (),
    ) -> None:
        self._given, self._reading, self._observer = given, reading, observer
        self._hashes: dict[Path, str] = {}
        self._scratch = Scratch()
        self._folder, notices = self._scratch.path, list[Diagnostic]()
        notify = keeping(notices, observer.notice)
        try:
            self.prepared = prepare(given, reading, theory, examples, self._folder, notify)
        except BaseException:
            self._scratch.close()
            raise
        source, trust = self.prepared.source, reading.get("trust", False)
        source = replace(source, examples=files or source.examples, trust=trust)
        self.opened = OpenTask(source, observer.notice, notices)

    def close(self) -> None:
        self.opened.close()
        self._scratch.close()

    def fresh(self, clock: Clock) -> Task:
        """With the kernels ready, for a search."""
        load_kernels(self._observer.compiling, clock)  # while Prolog starts
        with loading_by(clock):
            return self.opened.fresh(clock)

    def inputs(self, task: Task) -> list[Path]:
        tables = self.prepared.tables
        own = [path for path in task.sources if self._folder not in path.parents]
        return list(dict.fromkeys([*(tables.sources if tables else ()), *own]))

    def recipe(self, task: Task, **options: Any) -> Recipe:
        if not self._hashes:
            inputs, known = self.inputs(task), self.opened.hashes
            known = known | hashes(path for path in inputs if path not in known)
            self._hashes = {path: known[path] for path in inputs}
        asked = {"task": self._given, **self._reading, **options}
        plain = {name: value for name, value in asked.items() if _is_plain(value)}
        return replace(Recipe.of(task), options=plain, inputs=self._hashes)


def _is_plain(value: Any) -> bool:
    """Whether it could have been typed as an option."""
    if isinstance(value, dict | list | tuple):
        return bool(value) and all(
            map(_is_plain, value.values() if isinstance(value, dict) else value)
        )
    return isinstance(value, str | int | float | Path)
