"""The options of the commands that search for proteins and describe them."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.several import files_option


class Searcher(StrEnum):
    JACKHMMER = "jackhmmer"
    PSIBLAST = "psiblast"


SearcherChoice = Annotated[Searcher, typer.Option(help="`psiblast` needs BLAST+ on the PATH.")]
AnnotationFiles = Annotated[
    list[Path] | None, files_option("The database's entries: Swiss-Prot flat files or UniProt TSV.")
]
HitFiles = Annotated[
    list[Path] | None, files_option("Tables from BLAST, HMMER or MMseqs2, in place of a search.")
]
StructureFiles = Annotated[
    list[Path] | None, files_option("PSIPRED or DSSP files, in place of the built-in predictor.")
]
