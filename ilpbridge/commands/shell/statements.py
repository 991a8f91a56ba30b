"""From lines of input to commands, and from a command's failure to a message."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ilpbridge.assess.draft import by_rule
from ilpbridge.commands.shell.arguments import UsageError
from ilpbridge.commands.shell.state import Shell
from ilpbridge.commands.shell.table import COMMANDS, find
from ilpbridge.diagnostics import Diagnostic, IlpError
from ilpbridge.logic.source import is_closed

_NAME = re.compile(r"\s*(?:(\?-)|([A-Za-z]+)(?:\.?\s*\Z|(?=\s)))")
_NO_CLAUSE = re.compile(r"\s*(\d+\s*)?(--editor\s*)?")


class Statement(NamedTuple):
    """In `argument` the name is blanked out, so that an error's column is that in `text`."""

    text: str
    line: int = 1

    @property
    def _word(self) -> re.Match[str] | None:
        """None for a bare clause, whose head may be an operator's term."""
        found = _NAME.match(self.text)
        return (
            found if found and (found[1] or found[2] in COMMANDS or ":-" not in self.text) else None
        )

    @property
    def name(self) -> str:
        found = self._word
        return found[1] or found[2] if found else "test"

    @property
    def argument(self) -> str:
        found = self._word
        return " " * found.end() + self.text[found.end() :] if found else self.text

    @property
    def is_whole(self) -> bool:
        """Prolog goes on to a full stop or an empty line."""
        command, (_, newline, last) = COMMANDS.get(self.name), self.text.rpartition("\n")
        if command is None or command.takes != "prolog" or (newline and not last.strip()):
            return True
        return bool(_NO_CLAUSE.fullmatch(self.argument)) or is_closed(self.argument)


def statements(lines: Iterable[str]) -> Iterator[Statement]:
    """Lines that start with `%` or `#` are comments."""
    pending = None
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip("\r\n")
        if pending:
            pending = pending._replace(text=f"{pending.text}\n{line}")
        elif line.strip() and line.lstrip()[0] not in "%#":
            pending = Statement(line, number)
        if pending and pending.is_whole:
            yield pending
            pending = None
    if pending:
        yield pending


def execute(shell: Shell, statement: Statement) -> None:
    command = find(statement.name)
    shell.before_command()
    if statement.name not in ("reload", "background", "set"):
        shell.warn_of_changed_files()
    command.run(shell, statement.argument)


def diagnosis(shell: Shell, statement: Statement, error: IlpError) -> Diagnostic:
    if isinstance(error, UsageError):
        return replace(error.diagnostic, help=f"write `{find(statement.name).usage}`")
    return by_rule(error.diagnostic, shell.session.theory)
