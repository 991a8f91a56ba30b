"""`ilpbridge homology`."""

from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import live_progress, out
from ilpbridge.commands.options import AsJson, Jobs, ReportPath, Seed, WriteTask
from ilpbridge.commands.proteins import (
    AnnotationFiles,
    HitFiles,
    Searcher,
    SearcherChoice,
    StructureFiles,
)
from ilpbridge.commands.several import files_option
from ilpbridge.files import check_outputs, write_output


def homology(
    queries: Annotated[Path, typer.Argument(help="The proteins to find homologues of, as FASTA.")],
    database: Annotated[list[Path], files_option("The proteins to search, as FASTA.")],
    annotations: AnnotationFiles = None,
    map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Domains' names, with their accessions.")
    ] = None,
    truth: Annotated[list[Path] | None, files_option("SCOP classes, to score against.")] = None,
    searcher: SearcherChoice = Searcher.JACKHMMER,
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
    report: ReportPath = None,
    write_task: WriteTask = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop searching then; a later run goes on."),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Find remote homologues: re-rank a search's doubtful hits by rules from its sure ones."""
    from ilpbridge import api
    from ilpbridge.report.homology import as_file, render, to_json

    check_outputs(output, report)
    with live_progress() as observer:
        found = api.homology(
            queries,
            database,
            annotations,
            map=map,
            truth=truth,
            hits=hits,
            structures=structures,
            ontology=ontology,
            searcher=searcher.value,
            rounds=rounds,
            sure=sure,
            twilight=twilight,
            weight=weight,
            seed=seed,
            jobs=jobs,
            timeout=timeout,
            write_task=write_task,
            report=report,
            observer=observer,
        )
    if as_json:
        print(to_json(found))
    else:
        out.print(render(found))
    if output:
        write_output(output, as_file(found, output.suffix), found.recipe.inputs)
