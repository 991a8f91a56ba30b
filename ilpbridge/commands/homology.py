"""`ilpbridge homology`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.several import files_option
from ilpbridge.commands.study import (
    AnnotationFiles,
    HitFiles,
    Searcher,
    StructureFiles,
    StudyOptions,
)


def homology(
    queries: Annotated[Path, typer.Argument(help="The proteins to find homologues of, as FASTA.")],
    database: Annotated[list[Path], files_option("The proteins to search, as FASTA.")],
    annotations: AnnotationFiles = None,
    map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Domains' names, with their accessions.")
    ] = None,
    truth: Annotated[list[Path] | None, files_option("SCOP classes, to score against.")] = None,
    searcher: Searcher = "jackhmmer",
    hits: HitFiles = None,
    structures: StructureFiles = None,
    ontology: Annotated[
        Path | None, typer.Option(metavar="GO.obo", help="Name GO terms in the English.")
    ] = None,
    rounds: Annotated[int, typer.Option(metavar="N", help="Most rounds of the search.")] = 3,
    sure: Annotated[float, typer.Option(metavar="E", help="Hits up to it are sure.")] = 0.0005,
    twilight: Annotated[float, typer.Option(metavar="E", help="The twilight zone's end.")] = 10,
    weight: Annotated[
        float | None, typer.Option(metavar="W", help="Of the rules against the E-value.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.csv", help="Also .json, or the rules as .pl."),
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop searching then; a later run goes on."),
    ] = None,
    *,
    shared: StudyOptions,
) -> None:
    """Find remote homologues: re-rank a search's doubtful hits by rules from its sure ones."""
    from ilpbridge import api
    from ilpbridge.report import homology as views

    study = partial(
        api.homology,
        queries,
        database,
        annotations,
        map=map,
        truth=truth,
        hits=hits,
        structures=structures,
        ontology=ontology,
        searcher=searcher,
        rounds=rounds,
        sure=sure,
        twilight=twilight,
        weight=weight,
        timeout=timeout,
    )
    shared.run(study, views, output)
