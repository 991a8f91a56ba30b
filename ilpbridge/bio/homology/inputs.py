"""The files of a study, read and matched with each other."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ilpbridge.bio.class_files import read_contents
from ilpbridge.bio.columns import read_columns
from ilpbridge.bio.fasta import Record, read_fasta, short_name
from ilpbridge.bio.proteins.annotations import Annotations, read_annotations
from ilpbridge.bio.proteins.base import FactBase
from ilpbridge.bio.proteins.structures import read_structures
from ilpbridge.bio.scop import read_scop
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place


class Files(NamedTuple):
    queries: Path
    database: Sequence[Path]
    annotations: Sequence[Path] = ()
    map: Path | None = None
    truth: Sequence[Path] = ()
    hits: Sequence[Path] = ()
    structures: Sequence[Path] = ()
    ontology: Path | None = None


@dataclass(frozen=True, slots=True)
class Inputs:
    """`sccs` is by a name in lower case, and `titles` are those of GO terms."""

    queries: dict[str, Record]
    database: dict[str, Record]
    accessions: dict[str, str]
    base: FactBase
    sccs: dict[str, str]
    titles: dict[str, str]


def read_inputs(files: Files, notify: Notify) -> Inputs:
    if not files.database:
        raise InputError("option", "there is no database to search", "give `--database FASTA`")
    queries = read_fasta(files.queries, notify)
    sccs = read_scop(files.truth).sccs
    if files.truth and not any(name.lower() in sccs for name in queries):
        problem = f"no query has a class here; the first query is `{next(iter(queries))}`"
        fix = "name the queries as the classification does, or leave out `--truth`"
        raise InputError("unmatched-truth", problem, fix, Place(files.truth[0]))
    database = read_fasta(files.database, notify)
    annotations = read_annotations(files.annotations, notify)
    accessions = {name: name for name in database}
    if files.map and files.annotations:
        accessions |= _read_map(files.map, database, annotations, notify)
    annotations.check(accessions.values(), notify)
    sequences = {name: record.sequence for name, record in database.items()}
    base = FactBase(
        sequences, annotations, accessions, read_structures(files.structures, sequences)
    )
    titles = read_contents(files.ontology).titles if files.ontology else {}
    return Inputs(queries, database, accessions, base, sccs, titles)


def _read_map(
    path: Path, names: Collection[str], annotations: Annotations, notify: Notify
) -> dict[str, str]:
    """Its two columns are known by what they hold: the database's names, and accessions."""
    table = read_columns(path, "map of names to accessions").map(short_name)
    known = {name.lower(): name for name in names} | {name: name for name in names}
    named = table.map(lambda cell: known.get(cell) or known.get(cell.lower(), ""))
    n_named, n_annotated = (named != "").sum(), table.map(annotations.__contains__).sum()
    # Accessions are names in the database too, but they are their own entries.
    source = int(np.argmax(n_named - n_annotated / 2))
    others = n_annotated.drop(source)
    if not n_named[source] or not others.any():
        if n_named[source]:
            annotations.check(names, notify)  # which is likelier to be at fault
        lacking = "annotated accessions" if n_named[source] else "the database's names"
        fix = "give a line for each domain, with its name and its protein's accession"
        raise InputError("unmatched-map", f"no column here holds {lacking}", fix, Place(path))
    found: dict[str, str] = {}
    clashes = []
    for line, name, accession in zip(
        table.index, named[source], table[others.idxmax()], strict=True
    ):
        if name and accession and found.setdefault(name, accession) != accession:
            clashes.append((line, name))
    if clashes:
        line, name = clashes[0]
        more = f", as for {len(clashes) - 1:,} more lines" * (len(clashes) > 1)
        message = f"`{name}` already has the accession `{found[name]}`, which is kept{more}"
        notify(Diagnostic("warning", "duplicate-name", message, "", Place(path, line)))
    return found
