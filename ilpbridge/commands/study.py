"""What the commands of the four studies share: options, and the way from a call to its output."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ilpbridge.commands.console import live_progress, show
from ilpbridge.commands.options import AsJson, Jobs, ReportPath, Seed
from ilpbridge.commands.several import files_option
from ilpbridge.files import check_outputs, write_output

Searcher = Annotated[
    Literal["jackhmmer", "psiblast", "diamond"],
    typer.Option(help="All but `jackhmmer` must be on the PATH."),
]
AnnotationFiles = Annotated[
    list[Path] | None, files_option("The database's entries: Swiss-Prot flat files or UniProt TSV.")
]
HitFiles = Annotated[
    list[Path] | None, files_option("Tables from BLAST, HMMER or MMseqs2, in place of a search.")
]
StructureFiles = Annotated[
    list[Path] | None, files_option("PSIPRED or DSSP files, in place of the built-in predictor.")
]


@dataclass(frozen=True, slots=True)
class StudyOptions:
    report: ReportPath = None
    write_task: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also write the task, for other commands.")
    ] = None
    seed: Seed = 0
    jobs: Jobs = None
    as_json: AsJson = False

    def run(self, study: Callable[..., Any], views: Any, output: Path | None) -> None:
        """`study` is its function with its own arguments, and `views` its module in `report`."""
        check_outputs(output, self.report)
        with live_progress() as observer:
            found = study(
                report=self.report,
                write_task=self.write_task,
                seed=self.seed,
                jobs=self.jobs,
                observer=observer,
            )
        show(found, views, as_json=self.as_json)
        if output:
            write_output(output, views.as_file(found, output.suffix), found.recipe.inputs)
