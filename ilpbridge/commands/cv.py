"""`ilpbridge cv`."""

from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import live_progress, out
from ilpbridge.commands.options import (
    AsJson,
    Jobs,
    LearningOptions,
    ReadingOptions,
    ReportPath,
    TaskPath,
)
from ilpbridge.files import check_outputs, write_output


def cv(
    task: TaskPath,
    learning: LearningOptions,
    reading: ReadingOptions,
    folds: Annotated[
        str,
        typer.Option(
            metavar="K|FOLDER",
            help="How many, or a folder of `foldK.f` and `foldK.n`, or of `testK.txt`.",
        ),
    ] = "10",
    group: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Hold out whole groups: by a column, a type or a predicate."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.csv", help="Save the held-out predictions."),
    ] = None,
    report: ReportPath = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well learned rules predict examples that were held out."""
    from ilpbridge.api import Session
    from ilpbridge.report import validation
    from ilpbridge.report.tables import to_csv

    check_outputs(output, report)
    chosen = int(folds) if folds.lstrip("-").isdecimal() else Path(folds)
    with (
        live_progress() as observer,
        Session(task, **reading.keywords() | {"observer": observer}) as session,
    ):
        found = session.cross_validate(chosen, group=group, jobs=jobs, **learning.keywords())
    if as_json:
        print(validation.to_json(found))
    else:
        out.print(validation.render(found))
    if output:
        columns = found.held_out.columns() | {"fold": (found.fold_of + 1).tolist()}
        write_output(output, to_csv(columns), found.recipe.inputs)
    if report:
        session.report(report, found)
