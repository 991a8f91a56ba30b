"""`ilpbridge regulation`."""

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
from ilpbridge.commands.several import files_option
from ilpbridge.files import check_outputs, write_output


class Method(StrEnum):
    TREE = "tree"
    ENSEMBLE = "ensemble"


class Predict(StrEnum):
    DIRECTION = "direction"
    LEVEL = "level"
    VALUE = "value"


class HoldOut(StrEnum):
    CONDITIONS = "conditions"
    TREATMENTS = "treatments"
    GENES = "genes"


def regulation(
    expression: Annotated[
        Path, typer.Argument(help="Log ratios by gene and condition: PCL, TSV or CSV.")
    ],
    regulators: Annotated[Path, typer.Option(metavar="FILE", help="A list of their names.")],
    sites: Annotated[
        list[Path],
        files_option("Tables of factors and their genes; or promoter FASTA and JASPAR matrices."),
    ],
    interactions: Annotated[list[Path] | None, files_option("Pairs of genes.")] = None,
    categories: Annotated[
        list[Path] | None, files_option("FunCat or GO classes, and their scheme or OBO file.")
    ] = None,
    names: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Genes' other names, as in SGD_features.tab."),
    ] = None,
    conditions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Each condition with its treatment.")
    ] = None,
    method: Annotated[Method, typer.Option(help="One tree, or boosted trees.")] = Method.TREE,
    predict: Annotated[
        Predict, typer.Option(help="Up against down, all three levels, or the log ratio.")
    ] = Predict.DIRECTION,
    threshold: Annotated[
        float, typer.Option(metavar="RATIO", help="The log ratio from which a gene is up.")
    ] = 1.2,
    hold_out: Annotated[HoldOut, typer.Option(help="What to test on.")] = HoldOut.CONDITIONS,
    every: Annotated[int, typer.Option(metavar="N", help="Hold out one in this many.")] = 5,
    first: Annotated[int, typer.Option(metavar="N", help="The first to be held out.")] = 1,
    ablation: Annotated[bool, typer.Option(help="Also learn from fewer of the sources.")] = True,
    write_task: WriteTask = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="THEORY.pl", help="Save the model.")
    ] = None,
    report: ReportPath = None,
    assignments: Assignments = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop then, with the best models so far."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Learn when genes are up or down, from binding sites and the levels of regulators."""
    from ilpbridge import api
    from ilpbridge.report.regulation import render, to_json

    check_outputs(output, report)
    with live_progress() as observer:
        found = api.regulation(
            expression,
            regulators=regulators,
            sites=sites,
            interactions=interactions,
            categories=categories,
            names=names,
            conditions=conditions,
            method=method.value,
            predict=predict.value,
            threshold=threshold,
            hold_out=hold_out.value,
            every=every,
            first=first,
            ablation=ablation,
            write_task=write_task,
            report=report,
            settings=dict(map(assignment, assignments or [])),
            seed=seed,
            jobs=jobs,
            timeout=timeout,
            observer=observer,
        )
    if as_json:
        print(to_json(found))
    else:
        out.print(render(found))
    if output:
        write_output(output, found.result.theory.text, found.result.recipe.inputs)
