"""`ilpbridge check`."""

from typing import Annotated

import typer

from ilpbridge.commands.console import FAILED, show
from ilpbridge.commands.options import AsJson, ReadingOptions, TaskPath


def check(
    task: TaskPath,
    reading: ReadingOptions,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 1 if there is a warning.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find faults in a task's background, modes and examples."""
    from ilpbridge.api import Observer, Session
    from ilpbridge.report import findings

    keywords = reading.keywords() | {"observer": Observer()}  # notices are among the findings
    with Session(task, **keywords) as session:
        found = session.check()
    show(found, findings, as_json=as_json)
    if strict and findings.n_warnings(found):
        raise typer.Exit(FAILED)
