"""`ilpbridge predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import err, live_progress
from ilpbridge.commands.options import (
    AsJson,
    EngineChoice,
    ReadingOptions,
    TaskPath,
    TheoryPath,
)
from ilpbridge.files import check_writable, write_output


def predict(
    theory: TheoryPath,
    task: TaskPath,
    reading: ReadingOptions,
    examples: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Label these, not the task's own examples.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.csv", help="Save as CSV, or as `OUT.json`."),
    ] = None,
    engine: EngineChoice = "auto",
    as_json: AsJson = False,
) -> None:
    """Label examples with a saved theory, as CSV or JSON."""
    from ilpbridge.api import Session
    from ilpbridge.report.tables import predictions_json, to_csv

    if output:
        check_writable(output)
    with live_progress() as observer:
        keywords = reading.keywords() | {"observer": observer}
        with Session(task, theory=theory, examples=examples, **keywords) as session:
            found = session.predict(engine=engine)
            inputs = [theory, *session.inputs]
    is_json = as_json or (output is not None and output.suffix.lower() == ".json")
    text = f"{predictions_json(found)}\n" if is_json else to_csv(found.columns())
    if output:
        write_output(output, text, inputs)
    if as_json or not output:
        sys.stdout.write(text)
    err.print(f"Predicted {found.summary()}.", markup=False)
