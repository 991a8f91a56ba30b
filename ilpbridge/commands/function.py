"""`ilpbridge function`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ilpbridge.commands.console import live_progress, out
from ilpbridge.commands.options import (
    Assignments,
    settings_of,
)
from ilpbridge.commands.several import files_option
from ilpbridge.commands.study import (
    AnnotationFiles,
    HitFiles,
    Searcher,
    StructureFiles,
    StudyOptions,
)
from ilpbridge.diagnostics import InputError


def function(
    proteome: Annotated[Path, typer.Argument(help="A genome's proteins, as FASTA.")],
    classes: Annotated[
        list[Path], files_option("FunCat, OBO and GAF files, `tb_functions.pl`, or `gene,class`.")
    ],
    database: Annotated[list[Path] | None, files_option("Other proteins to search.")] = None,
    annotations: AnnotationFiles = None,
    searcher: Searcher = "jackhmmer",
    most_hits: Annotated[int, typer.Option(metavar="N", help="Of a gene in each search.")] = 20,
    hits: HitFiles = None,
    structures: StructureFiles = None,
    aspect: Annotated[
        Literal["function", "process", "component"], typer.Option(help="Which part of GO.")
    ] = "function",
    levels: Annotated[int, typer.Option(metavar="N", help="Most levels of classes.")] = 4,
    split: Annotated[
        Literal["gene", "cluster"],
        typer.Option(help="`cluster` holds out whole families of genes."),
    ] = "gene",
    min_accuracy: Annotated[
        float, typer.Option(metavar="P", help="Least estimated accuracy of a prediction.")
    ] = 0.6,
    shuffle: Annotated[
        bool, typer.Option("--shuffle", help="Deal the classes at random, as a control.")
    ] = False,
    score: Annotated[
        Path | None,
        typer.Option(metavar="OLD.csv", help="Only score saved predictions against the classes."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT.csv",
            help="Save the predictions; or .json, or rules .pl.",
        ),
    ] = None,
    assignments: Assignments = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Give up then; finished searches are kept."),
    ] = None,
    *,
    shared: StudyOptions,
) -> None:
    """Predict genes' functional classes, by rules over their sequences and homologues."""
    from ilpbridge import api
    from ilpbridge.report import function as views

    if score and (output or shared.report or shared.write_task):
        problem = "`--score` only prints its table, and writes no file"
        raise InputError("option", problem, "leave out `-o`, `--report` and `--write-task`")
    if score:
        with live_progress() as observer:
            later = api.score_function(score, proteome, classes, aspect=aspect, observer=observer)
        if shared.as_json:
            print(views.hindsight_json(later))
        else:
            out.print(views.hindsight(later))
        return
    study = partial(
        api.function,
        proteome,
        classes,
        database=database,
        annotations=annotations,
        hits=hits,
        structures=structures,
        searcher=searcher,
        most_hits=most_hits,
        aspect=aspect,
        levels=levels,
        split=split,
        min_accuracy=min_accuracy,
        shuffle=shuffle,
        settings=settings_of(assignments),
        timeout=timeout,
    )
    shared.run(study, views, output)
