"""The files of a study of gene function, read and matched with each other."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ilpbridge.bio.class_files import ASPECTS
from ilpbridge.bio.fasta import Record, read_fasta
from ilpbridge.bio.ontology import Annotation, read_annotation
from ilpbridge.bio.proteins.annotations import Annotations, read_annotations
from ilpbridge.bio.proteins.structures import read_structures
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place, some

LEAST_GENES, MOST_GENES = 18, 100_000  # two with a class for each fold of each third; in all
_TAGGED_NAME = re.compile(r"(?:\bGN=|\[(?:gene|locus_tag)=|\bgene:|\bSGDID:)([^\s\],]+)")


class Files(NamedTuple):
    proteome: Path
    classes: Sequence[Path]
    database: Sequence[Path] = ()
    annotations: Sequence[Path] = ()
    hits: Sequence[Path] = ()
    structures: Sequence[Path] = ()


@dataclass(frozen=True, slots=True)
class Inputs:
    genes: dict[str, Record]
    classes: Annotation
    database: dict[str, Record]
    annotations: Annotations
    structures: Mapping[str, str]


def read_inputs(files: Files, aspect: str, notify: Notify) -> Inputs:
    if bool(files.database) != bool(files.annotations):
        problem = "`--database` and `--annotations` are of use only together"
        fix = "give the database's sequences with the one, and its entries with the other"
        raise InputError("option", problem, fix)
    genes = read_fasta(files.proteome, notify)
    if len(genes) > MOST_GENES:
        problem = f"a proteome may have at most {MOST_GENES:,} proteins"
        fix = "keep one protein for each gene"
        raise InputError("too-many-genes", problem, fix, Place(files.proteome))
    classes = read_classes(files, genes, aspect, notify)
    if (n_known := int(classes.members.any(axis=1).sum())) < LEAST_GENES:
        problem = f"{n_known} genes have a class, and at least {LEAST_GENES} are needed"
        fix = "give the whole proteome and its classes; with GO, check `--aspect`"
        raise InputError("too-few-genes", problem, fix, Place(files.classes[0]))
    if lost := classes.unmatched:
        message = f"genes with classes but no sequence are left out: {some(lost)}"
        notify(Diagnostic("note", "unmatched-genes", message))
    annotations = read_annotations(files.annotations, notify)
    database = read_fasta(files.database, notify)
    annotations.check(database, notify)
    sequences = {name: record.sequence for name, record in genes.items()}
    return Inputs(
        genes, classes, database, annotations, read_structures(files.structures, sequences)
    )


def read_classes(
    files: Files, genes: Mapping[str, Record], aspect: str, notify: Notify
) -> Annotation:
    aspects = {name.partition("_")[2]: name for name in ASPECTS.values()}
    if aspect not in aspects:
        problem = f"GO has no aspect `{aspect}`"
        raise InputError("option", problem, f"choose from {', '.join(aspects)}")
    if not files.classes:
        raise InputError("option", "there are no classes to learn", "give `--classes FILE`")
    names = [
        [each.name, each.word, *each.word.split("|")[1:], *_TAGGED_NAME.findall(each.title)]
        for each in genes.values()
    ]
    return read_annotation(files.classes, names, notify, aspects[aspect], files.proteome)
