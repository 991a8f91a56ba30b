"""`ilpbridge explain`."""

from typing import Annotated

import typer

from ilpbridge.commands.console import live_progress, show
from ilpbridge.commands.options import AsJson, ReadingOptions, TaskPath, TheoryPath


def explain(
    theory: TheoryPath,
    task: TaskPath,
    example: Annotated[
        str, typer.Argument(help="An atom, such as 'active(d1)', or a row's identifier.")
    ],
    reading: ReadingOptions,
    as_json: AsJson = False,
) -> None:
    """Show the proof of an example, or the literal at which each rule fails."""
    from ilpbridge.api import Session
    from ilpbridge.report import explanation

    with live_progress() as observer:
        keywords = reading.keywords() | {"observer": observer}
        with Session(task, theory=theory, **keywords) as session:
            found = session.explain(example)
    show(found, explanation, as_json=as_json)
