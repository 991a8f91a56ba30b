"""`ilpbridge function`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import live_progress, out
from ilpbridge.commands.options import (
    AsJson,
    Assignments,
    Jobs,
    ReportPath,
    Seed,
    WriteTask,
    assignment,
)
from ilpbridge.commands.proteins import (
    AnnotationFiles,
    HitFiles,
    Searcher,
    SearcherChoice,
    StructureFiles,
)
from ilpbridge.commands.several import files_option
from ilpbridge.diagnostics import InputError
from ilpbridge.files import check_outputs, write_output


class Aspect(StrEnum):
    FUNCTION = "function"
    PROCESS = "process"
    COMPONENT = "component"


class Split(StrEnum):
    GENE = "gene"
    CLUSTER = "cluster"


def function(
    proteome: Annotated[Path, typer.Argument(help="A genome's proteins, as FASTA.")],
    classes: Annotated[
        list[Path], files_option("FunCat, OBO and GAF files, `tb_functions.pl`, or `gene,class`.")
    ],
    database: Annotated[list[Path] | None, files_option("Other proteins to search.")] = None,
    annotations: AnnotationFiles = None,
    searcher: SearcherChoice = Searcher.JACKHMMER,
    most_hits: Annotated[int, typer.Option(metavar="N", help="Of a gene in each search.")] = 20,
    hits: HitFiles = None,
    structures: StructureFiles = None,
    aspect: Annotated[Aspect, typer.Option(help="Which part of GO.")] = Aspect.FUNCTION,
    levels: Annotated[int, typer.Option(metavar="N", help="Most levels of classes.")] = 4,
    split: Annotated[
        Split, typer.Option(help="`cluster` holds out whole families of genes.")
    ] = Split.GENE,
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
    report: ReportPath = None,
    write_task: WriteTask = None,
    assignments: Assignments = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Give up then; finished searches are kept."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Predict genes' functional classes, by rules over their sequences and homologues."""
    from ilpbridge import api
    from ilpbridge.report import function as shown

    check_outputs(output, report)
    if score and (output or report or write_task):
        problem = "`--score` only prints its table, and writes no file"
        raise InputError("option", problem, "leave out `-o`, `--report` and `--write-task`")
    if score:
        with live_progress() as observer:
            later = api.score_function(
                score, proteome, classes, aspect=aspect.value, observer=observer
            )
        if as_json:
            print(shown.hindsight_json(later))
        else:
            out.print(shown.hindsight(later))
        return
    with live_progress() as observer:
        found = api.function(
            proteome,
            classes,
            database=database,
            annotations=annotations,
            hits=hits,
            structures=structures,
            searcher=searcher.value,
            most_hits=most_hits,
            aspect=aspect.value,
            levels=levels,
            split=split.value,
            min_accuracy=min_accuracy,
            shuffle=shuffle,
            settings=dict(map(assignment, assignments or [])),
            seed=seed,
            jobs=jobs,
            timeout=timeout,
            write_task=write_task,
            report=report,
            observer=observer,
        )
    if as_json:
        print(shown.to_json(found))
    else:
        out.print(shown.render(found))
    if output:
        write_output(output, shown.as_file(found, output.suffix), found.recipe.inputs)
