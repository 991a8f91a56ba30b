"""Messages for the user: what is wrong, where, and how to fix it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Place:
    """A spot in a file. Line or column 0 means the whole file or line."""

    path: Path
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


@dataclass(frozen=True, slots=True)
class Diagnostic:
    level: Level
    code: str
    message: str
    help: str = ""
    place: Place | None = None

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        fix = f"\nhelp: {self.help}" if self.help else ""
        return f"{where}{self.level}[{self.code}]: {self.message}{fix}"


Notify = Callable[[Diagnostic], None]


def keeping(notices: list[Diagnostic], notify: Notify) -> Notify:
    """Adds each notice that is new to the list, and passes it on."""

    def keep(notice: Diagnostic) -> None:
        if notice not in notices:
            notices.append(notice)
            notify(notice)

    return keep


class IlpError(Exception):
    """A failure that the user can act on, so it needs no traceback."""

    def __init__(self, code: str, message: str, help: str = "", place: Place | None = None) -> None:
        super().__init__(code, message, help, place)
        self.diagnostic = Diagnostic("error", code, message, help, place)

    def __str__(self) -> str:
        return str(self.diagnostic)


class InputError(IlpError):
    """The task or the options are at fault."""


class SolverError(IlpError):
    """SWI-Prolog is missing, or has died."""
