"""`ilpbridge regulation`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ilpbridge.commands.options import (
    Assignments,
    settings_of,
)
from ilpbridge.commands.several import files_option
from ilpbridge.commands.study import (
    StudyOptions,
)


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
    method: Annotated[
        Literal["tree", "ensemble"], typer.Option(help="One tree, or boosted trees.")
    ] = "tree",
    predict: Annotated[
        Literal["direction", "level", "value"],
        typer.Option(help="Up against down, all three levels, or the log ratio."),
    ] = "direction",
    threshold: Annotated[
        float, typer.Option(metavar="RATIO", help="The log ratio from which a gene is up.")
    ] = 1.2,
    hold_out: Annotated[
        Literal["conditions", "treatments", "genes"], typer.Option(help="What to test on.")
    ] = "conditions",
    every: Annotated[int, typer.Option(metavar="N", help="Hold out one in this many.")] = 5,
    first: Annotated[int, typer.Option(metavar="N", help="The first to be held out.")] = 1,
    ablation: Annotated[bool, typer.Option(help="Also learn from fewer of the sources.")] = True,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="THEORY.pl", help="Save the model; or .json."),
    ] = None,
    assignments: Assignments = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop then, with the best models so far."),
    ] = None,
    *,
    shared: StudyOptions,
) -> None:
    """Learn when genes are up or down, from binding sites and the levels of regulators."""
    from ilpbridge import api
    from ilpbridge.report import regulation as views

    study = partial(
        api.regulation,
        expression,
        regulators=regulators,
        sites=sites,
        interactions=interactions,
        categories=categories,
        names=names,
        conditions=conditions,
        method=method,
        predict=predict,
        threshold=threshold,
        hold_out=hold_out,
        every=every,
        first=first,
        ablation=ablation,
        settings=settings_of(assignments),
        timeout=timeout,
    )
    shared.run(study, views, output)
