"""`ilpbridge check`."""

from typing import Annotated

import typer

from ilpbridge.commands.console import FAILED, out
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
    from ilpbridge.report.findings import n_warnings, render, to_json

    keywords = reading.keywords() | {"observer": Observer()}  # notices are among the findings
    with Session(task, **keywords) as session:
        findings = session.check()
    if as_json:
        print(to_json(findings))
    else:
        out.print(render(findings))
    if strict and n_warnings(findings):
        raise typer.Exit(FAILED)
