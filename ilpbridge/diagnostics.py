"""Messages for the user: what is wrong, where, and how to fix it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Level = Literal["error", "warning", "note"]
# Messages name options as the command line does. Those left out here have no keyword.
_OPTION = re.compile(
    r"`--(?!(?:json|rules|table|from|(?:dom)?tblout)\b)([a-z][a-z-]*)(?: ([^` ]+|'[^`]*'))?`"
)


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
        """For Python's exceptions and log, so with keywords in place of options."""
        where = f"{self.place}: " if self.place else ""
        fix = f"\nhelp: {self.help}" if self.help else ""
        return f"{where}{self.level}[{self.code}]: {_OPTION.sub(_keyword, self.message + fix)}"


def _keyword(option: re.Match[str]) -> str:
    name, value = option[1].replace("-", "_"), option[2]
    if name == "set" and value:
        setting, _, own = value.partition("=")
        return f"`settings={{{setting!r}: {_python(own)}}}`"
    return f"`{name}={_python(value)}`" if value else f"`{name}`"


def _python(value: str) -> str:
    """Numbers, placeholders and quoted texts are written alike."""
    return value if re.fullmatch(r"\d[\d.]*|[A-Z][A-Z.]*|'.*'", value) else repr(value)


Notify = Callable[[Diagnostic], None]


def keeping(notices: list[Diagnostic], notify: Notify) -> Notify:
    """Adds each notice that is new to the list, and passes it on."""

    def keep(notice: Diagnostic) -> None:
        if notice not in notices:
            notices.append(notice)
            notify(notice)

    return keep


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few as a message quotes them, and how many more there are."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(f"`{name}`" for name in names[:most]) + more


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
