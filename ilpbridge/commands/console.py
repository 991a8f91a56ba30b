"""Standard output for results; standard error for progress, messages and failures."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import typer
from rich.console import Console
from rich.status import Status
from rich.text import Text

from ilpbridge.assess.observer import COMPILING, LoggingObserver, Observer
from ilpbridge.commands import main
from ilpbridge.diagnostics import Diagnostic, IlpError, InputError
from ilpbridge.files import NO_ROOM
from ilpbridge.report.diagnostics import render

if TYPE_CHECKING:
    from ilpbridge.assess.result import RuleResult

BAD_INPUT, FAILED, INTERRUPTED = 2, 1, main.INTERRUPTED
_EXTRAS = dict.fromkeys(("Bio", "gemmi", "mdtraj", "obonet", "pyhmmer"), "bio") | {
    "distributed": "cluster"
}
_STAGES = {
    "covering": "Searching from each seed",
    "listing": "Listing more clauses",
    "choosing": "Choosing the theory",
    "recursion": "Trying recursion",
}

out = Console(soft_wrap=True, highlight=False)
err = Console(stderr=True, soft_wrap=True, highlight=False)


class ConsoleObserver(LoggingObserver):
    def __init__(self, status: Status) -> None:
        super().__init__()
        self._status = status

    def compiling(self) -> None:
        err.print(COMPILING)

    def show(self, diagnostic: Diagnostic) -> None:
        err.print(render(diagnostic))

    def folds_done(self, n_done: int, n_folds: int) -> None:
        self._status.update(f"Cross-validating. Folds done: {n_done}/{n_folds}")

    def stage(self, what: str, n_done: int = 0, n_all: int = 0) -> None:
        self._status.update(Text(f"{what}: {n_done:,}/{n_all:,}" if n_all else what))

    def level_done(self, length: int, n_queries: int) -> None:
        self._status.update(f"Mining. Queries of up to length {length}: {n_queries:,}")

    def progress(self, stage: str, rules: "list[RuleResult]", covered: int, positives: int) -> None:
        line = f"{_STAGES[stage]}. Rules: {len(rules)}, covering {covered:,}/{positives:,}"
        newest = f"\n{rules[-1].text}" if rules else ""
        self._status.update(Text.assemble(line, (newest, "dim")))


def show(found: Any, views: Any, *, as_json: bool) -> None:
    """`views` is the module of `report` that has its `render` and `to_json`."""
    if as_json:
        print(views.to_json(found))
    else:
        out.print(views.render(found))


@contextlib.contextmanager
def live_progress() -> Iterator[Observer]:
    status = err.status("Loading")
    with status if err.is_terminal else contextlib.nullcontext():
        yield ConsoleObserver(status)


@contextlib.contextmanager
def exit_on_failure(*, debug: bool) -> Iterator[None]:
    """Turn any failure into a message and an exit status."""
    try:
        yield
        sys.stdout.flush()  # its disk may be full
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    except (typer.Exit, BrokenPipeError):
        raise
    except Exception as error:
        if debug:
            raise
        if main.interrupts and not isinstance(error, IlpError):
            raise typer.Exit(INTERRUPTED) from None  # as from an import that was cut short
        err.print(render(_diagnosis(error)))
        raise typer.Exit(BAD_INPUT if isinstance(error, InputError) else FAILED) from None


def _diagnosis(error: Exception) -> Diagnostic:
    if isinstance(error, IlpError):
        return error.diagnostic
    if isinstance(error, ModuleNotFoundError) and (extra := _EXTRAS.get(str(error.name))):
        fix = f"install ilpbridge with its `{extra}` extra, as in `pip install '.[{extra}]'`"
        return Diagnostic("error", "missing-extra", f"this needs the package `{error.name}`", fix)
    if isinstance(error, MemoryError):
        fix = "use a smaller task, or raise any limit such as `ulimit -v`"
        return Diagnostic("error", "out-of-memory", "there is not enough memory", fix)
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        fix = "make room for the output, or set `TMPDIR` to a disk with more"
        return Diagnostic("error", "no-room", f"cannot write: {str(error.strerror).lower()}", fix)
    fix = "this is a fault in ilpbridge; `--debug` shows where, for a bug report"
    return Diagnostic("error", "internal", f"{type(error).__name__}: {error}", fix)
