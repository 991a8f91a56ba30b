"""All that the study's files say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ilpbridge.bio.ontology import Annotation, read_annotation
from ilpbridge.bio.regulation.expression import Expression, read_expression
from ilpbridge.bio.regulation.genes import NO_GENE, Genes, Match, filled_columns
from ilpbridge.bio.regulation.sites import read_sites
from ilpbridge.diagnostics import InputError, Notify, Place, some
from ilpbridge.stats.splits import Numbers

_REPLICATE = re.compile(r" \(\d+\)$")


class Files(NamedTuple):
    expression: Path
    regulators: Path
    sites: Sequence[Path]
    interactions: Sequence[Path] = ()
    categories: Sequence[Path] = ()
    names: Path | None = None
    conditions: Path | None = None


@dataclass(frozen=True, eq=False)
class Inputs:
    """Genes are rows of the matrix. `interactions` has each pair of them both ways round."""

    expression: Expression
    regulators: Numbers
    sites: pd.DataFrame
    interactions: Numbers | None
    categories: Annotation | None
    treatments: list[str] | None


def read_inputs(files: Files, notify: Notify) -> Inputs:
    expression = read_expression(files.expression, notify)
    genes = expression.genes
    if files.names:
        genes.read_names(files.names)
    regulators = _regulators(files.regulators, genes)
    sites = read_sites(files.sites, genes, notify)
    pairs = [_pairs(path, genes) for path in files.interactions]
    return Inputs(
        expression,
        regulators,
        sites,
        np.unique(np.vstack(pairs), axis=0) if pairs else None,
        _categories(files.categories, genes, notify) if files.categories else None,
        _treatments(files.conditions, expression.conditions) if files.conditions else None,
    )


def _regulators(path: Path, genes: Genes) -> Numbers:
    """From the column that names the most genes, or from all of one line."""
    table = filled_columns(path, "list of regulators")
    if len(table) > 1:
        table = table[[int((genes.numbers(table) != NO_GENE).sum(axis=0).argmax())]]
    found = genes.match(path, genes.below_heading(table, 1))
    return np.unique(found[found != NO_GENE])


def _pairs(path: Path, genes: Genes) -> Numbers:
    """From the first two columns that name genes."""
    table = filled_columns(path, "table of interactions")
    if table.shape[1] < 2:
        problem, fix = "this file has one column", "give two genes in each row"
        raise InputError("bad-interactions", problem, fix, Place(path))
    counts = (genes.numbers(table) != NO_GENE).sum(axis=0)
    columns = np.flatnonzero(2 * counts >= counts.max())[:2].tolist()
    table = genes.below_heading(table[columns if len(columns) == 2 else [0, 1]], 2)
    if len(lacking := table.index[(table == "").any(axis=1)]):
        problem, fix = "this row lacks one of its two genes", "complete it, or download again"
        raise InputError("bad-interactions", problem, fix, Place(path, lacking[0]))
    pairs = genes.match(path, table)
    pairs = pairs[(pairs != NO_GENE).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
    return np.vstack([pairs, pairs[:, ::-1]])


def _categories(paths: Sequence[Path], genes: Genes, notify: Notify) -> Annotation:
    found = read_annotation(paths, genes.synonyms, notify)
    largest = max(paths, key=lambda path: path.stat().st_size if _may_list_genes(path) else 0)
    genes.note(Match(largest, found.n_matched, found.unmatched))
    return found


def _may_list_genes(path: Path) -> bool:
    return ".obo" not in path.suffixes and "scheme" not in path.name


def _treatments(path: Path, conditions: list[str]) -> list[str]:
    """From the columns `condition` and `treatment`, or else the first two."""
    table = filled_columns(path, "table of conditions")
    headed = {name.lower(): column for column, name in enumerate(table.iloc[0])}
    wanted = [headed.get("condition", 0), headed.get("treatment", 1)]
    table = table.reindex(columns=wanted, fill_value="")
    known = {name.casefold(): treatment for name, treatment in table.to_numpy()}
    found = [
        known.get(n.casefold()) or known.get(_REPLICATE.sub("", n).casefold()) for n in conditions
    ]
    if lacking := [name for name, own in zip(conditions, found, strict=True) if not own]:
        problem = f"this file gives no treatment for {some(lacking)}"
        fix = "give each condition of the matrix a row, with its name and then its treatment"
        raise InputError("no-match", problem, fix, Place(path))
    return [str(each).casefold() for each in found]
