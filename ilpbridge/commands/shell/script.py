"""Running commands from a file or a pipe. The first error ends the run."""

import io
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import typer
from rich.text import Text

from ilpbridge.assess.draft import TYPED
from ilpbridge.commands.console import BAD_INPUT, err
from ilpbridge.commands.shell.state import Shell
from ilpbridge.commands.shell.statements import Statement, diagnosis, execute, statements
from ilpbridge.diagnostics import Diagnostic, IlpError, Place
from ilpbridge.files import read_text
from ilpbridge.report.diagnostics import render


def script_lines(path: Path | None) -> Iterable[str]:
    """Without a path, standard input is read as it comes."""
    if path is None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
        return sys.stdin or ()
    return read_text(path, "script", "give a text file of commands").split("\n")


def run_script(shell: Shell, lines: Iterable[str], path: Path) -> None:
    for statement in statements(lines):
        err.print(Text(f"> {statement.text.strip()}", "dim"))
        try:
            execute(shell, statement)
        except IlpError as error:
            for each in _placed(diagnosis(shell, statement, error), statement, path):
                err.print(render(each))
            raise typer.Exit(BAD_INPUT) from None
        if shell.is_done:
            return


def _placed(diagnostic: Diagnostic, statement: Statement, path: Path) -> list[Diagnostic]:
    place, here = diagnostic.place, Place(path, statement.line)
    if place is None:
        return [replace(diagnostic, place=here)]
    if place.path == TYPED:
        line = statement.line + min(max(place.line - 1, 0), statement.text.count("\n"))
        return [replace(diagnostic, place=Place(path, line, place.column))]
    return [diagnostic, Diagnostic("error", "script", f"`{statement.name}` failed", place=here)]
