"""`ilpbridge cv`."""

from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import live_progress, show
from ilpbridge.commands.options import (
    AsJson,
    Jobs,
    LearningOptions,
    ReadingOptions,
    ReportPath,
    TaskPath,
    folds_of,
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
            help="How many, or a folder of `NAME1.f`, `NAME1.n` and so on, or of `testK.txt`.",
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
    from ilpbridge.jobs import expecting_jobs

    check_outputs(output, report)
    chosen = folds_of(folds)
    with expecting_jobs(jobs, "ilpbridge.assess.cross_validate:warm_up"):
        from ilpbridge.api import Session
        from ilpbridge.report import validation
        from ilpbridge.report.tables import to_csv

        with (
            live_progress() as observer,
            Session(task, **reading.keywords() | {"observer": observer}) as session,
        ):
            found = session.cross_validate(chosen, group=group, jobs=jobs, **learning.keywords())
    show(found, validation, as_json=as_json)
    if output:
        columns = found.held_out.columns() | {"fold": (found.fold_of + 1).tolist()}
        write_output(output, to_csv(columns), found.recipe.inputs)
    if report:
        session.report(report, found)
