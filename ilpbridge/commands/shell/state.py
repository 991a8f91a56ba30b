"""What the shell remembers from one command to the next."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ilpbridge.api import Result, Session, load
from ilpbridge.api.given import Reading
from ilpbridge.api.saved import Saved, is_session_file
from ilpbridge.assess.trial import Trial
from ilpbridge.commands.console import ConsoleObserver, err
from ilpbridge.commands.options import LearningOptions
from ilpbridge.commands.shell.arguments import learning_options, parse_options
from ilpbridge.diagnostics import Diagnostic, InputError, Place


class ShellObserver(ConsoleObserver):
    def __init__(self) -> None:
        super().__init__(err.status(""))

    @contextlib.contextmanager
    def working(self, activity: str) -> Iterator[None]:
        self._status.update(activity)
        with self._status if err.is_terminal else contextlib.nullcontext():
            yield

    def forget(self, but: Iterable[Diagnostic]) -> None:
        """Let a later command give the same warning again."""
        self._seen = {each for each in self._seen if each.level == "note"}.union(but)


@dataclass
class Shell:
    """`learning` holds the default options of `search`, `learn` and `cv`.

    `candidate` is what `accept` takes, and `prefill` what the next prompt starts with.
    `files` are the task's, each with its stamp when last seen.
    """

    session: Session
    observer: ShellObserver
    learning: dict[str, Any]
    is_interactive: bool
    path: Path | None = None
    candidate: Trial | None = None
    learned: Result | None = None
    prefill: str = ""
    is_done: bool = False
    saved_rules: tuple[str, ...] = ()
    files: dict[Path, tuple[int, int] | None] = field(default_factory=dict)
    n_loads: int = 0

    @property
    def has_unsaved_rules(self) -> bool:
        return self.session.rules not in ((), self.saved_rules)

    def result(self) -> Result:
        """That of `learn`, with its status, for as long as it holds."""
        if self.learned and self.learned.theory == self.session.theory:
            return self.learned
        return self.session.assess()

    def was_loaded(self) -> None:
        self.files = {path: _stamp(path) for path in self.session.inputs}
        self.learned, self.n_loads = None, self.n_loads + 1

    def before_command(self) -> None:
        self.observer.forget(but=self.session.loaded.opened.load_notices)

    def warn_of_changed_files(self) -> None:
        """Once for each change."""
        for path, stamp in self.files.items():
            if stamp != (now := _stamp(path)):
                self.files[path] = now
                problem, fix = "this file has changed since it was loaded", "`reload` reads it"
                self.observer.show(Diagnostic("warning", "changed-file", problem, fix, Place(path)))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def open_shell(
    path: Path, reading: Reading, learning: dict[str, Any], *, is_interactive: bool
) -> Shell:
    """On a task, or on a saved session, whose options those given override."""
    observer, saved = ShellObserver(), Saved.read(path) if is_session_file(path) else None
    reading = {**reading, "observer": observer}
    if saved:
        defaults = LearningOptions().keywords()
        given = {name: value for name, value in learning.items() if value != defaults[name]}
        learning = _checked({**saved.learning, **given}, path)
    with observer.working("Loading"):
        if saved:
            session = load(saved.task, **saved.overridden(reading))
            session.restore(saved)
        else:
            session = load(path, **reading)
            session.recount()
    shell = Shell(session, observer, learning, is_interactive, path if saved else None)
    shell.saved_rules = session.rules
    shell.was_loaded()
    return shell


def _checked(learning: dict[str, Any], path: Path) -> dict[str, Any]:
    try:
        return parse_options(learning_options, "", learning)
    except InputError as error:
        problem = f"this session file is damaged: {error.diagnostic.message}"
        raise InputError("session-format", problem, "correct `learning`", Place(path)) from None
