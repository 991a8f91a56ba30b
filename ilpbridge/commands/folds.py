"""`ilpbridge folds`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.options import (
    Assignments,
    Method,
    settings_of,
)
from ilpbridge.commands.several import files_option
from ilpbridge.commands.study import (
    StudyOptions,
)
from ilpbridge.diagnostics import InputError


def folds(
    domains: Annotated[
        list[Path],
        typer.Argument(
            help="Tables with DSSP strings, `ss.txt`, or DSSP, PDB or mmCIF files or folders."
        ),
    ],
    labels: Annotated[
        list[Path] | None, files_option("SCOP's `dir.cla` and `dir.des`, or ASTRAL's FASTA.")
    ] = None,
    fold: Annotated[
        list[str] | None,
        typer.Option(metavar="SCCS", help="A fold to learn, such as `a.1`. May be repeated."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="The N largest folds of each of classes a to d. By default, 5."
        ),
    ] = None,
    classify: Annotated[
        list[Path] | None, files_option("New structures, each to be given a fold.")
    ] = None,
    method: Annotated[Method, typer.Option(help="What to learn.")] = "rules",
    splits: Annotated[
        int, typer.Option(metavar="K", min=2, help="Parts of each cross-validation.")
    ] = 10,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT.csv",
            help="New structures' folds, or else held-out predictions. Or rules, as .pl.",
        ),
    ] = None,
    assignments: Assignments = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0, help="Shared among the searches.")
    ] = None,
    *,
    shared: StudyOptions,
) -> None:
    """Learn which helices and strands make a protein fold, and classify new structures."""
    from ilpbridge import api
    from ilpbridge.report import folds as views

    is_one_fold = len(fold or ()) == 1 and not top
    if output and output.suffix.lower() == ".pl" and method != "rules" and not is_one_fold:
        problem = f"a file can hold only one fold's `--method {method}`"
        raise InputError("option", problem, "give one `--fold`, or save to `.json`")
    study = partial(
        api.folds,
        domains,
        labels=labels,
        fold=fold,
        top=top,
        classify=classify,
        method=method,
        splits=splits,
        settings=settings_of(assignments),
        timeout=timeout,
    )
    shared.run(study, views, output)
