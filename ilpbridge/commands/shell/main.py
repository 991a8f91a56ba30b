"""`ilpbridge shell`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.options import LearningOptions, ReadingOptions


def shell(
    task: Annotated[
        Path, typer.Argument(help="A task, as for `learn`; or a session that `save` wrote.")
    ],
    learning: LearningOptions,
    reading: ReadingOptions,
    script: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Run these commands. Piped input is run likewise."),
    ] = None,
) -> None:
    """Build a theory step by step: look at examples, try clauses, search, edit and undo."""
    from ilpbridge.commands.shell.script import run_script, script_lines
    from ilpbridge.commands.shell.state import open_shell

    is_interactive = script is None and sys.stdin is not None and sys.stdin.isatty()
    lines = script_lines(script)
    state = open_shell(task, reading.keywords(), learning.keywords(), is_interactive=is_interactive)
    with state.session:
        if is_interactive:
            from ilpbridge.commands.shell.prompt import converse

            converse(state)
        else:
            run_script(state, lines, script or Path("<stdin>"))
