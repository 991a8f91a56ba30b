"""A matrix of log ratios, from a PCL file or a table with a row for each gene."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.bio.regulation.genes import Genes
from ilpbridge.cover.jit import FloatRows
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place, some
from ilpbridge.task.tables.layout import records
from ilpbridge.task.tables.numbers import first_text, is_number, is_numeric, read_numbers
from ilpbridge.task.tables.read import parse_table, table_text
from ilpbridge.task.tables.table import Cells, Table
from ilpbridge.task.tables.totals import TOTAL_LABEL

_OTHER_COLUMNS = ("gid", "gweight", "gorder")  # of PCL and CDT files
_OTHER_ROWS = ("aid", "eweight", "eorder")
_GENE_NAME = re.compile(r"[A-Za-z][\w,'()-]*\d[\w'()-]*")


class Expression(NamedTuple):
    """`values` is by gene and condition, and NaN where there is none."""

    genes: Genes
    conditions: list[str]
    values: FloatRows


def read_expression(path: Path, notify: Notify) -> Expression:
    text = table_text(path, "expression matrix")
    table = parse_table(text, path, notify, has_replicates=True)
    _check_end(text, table, path)
    key, *others = [name for name in table.columns if name.lower() not in _OTHER_COLUMNS] or [""]
    ids = table.columns[key].spread(table.columns[key].values) if key else np.array([])
    is_gene = _gene_rows(ids, table, notify)
    cells = {name: table.columns[name].only(is_gene) for name in others}
    n_labels = next((n for n, name in enumerate(others) if is_numeric(cells[name])), len(others))
    if all(map(is_number, ids[is_gene])) and any(map(_is_decimal, ids[is_gene])):
        problem, fix = "the first column holds numbers, not genes", "put the genes first"
        raise InputError("bad-expression", problem, fix, Place(path))
    conditions = _conditions({name: cells[name] for name in others[n_labels:]}, path, notify)
    if len(conditions) < 2 or is_gene.sum() < 2:
        problem = "this is not a matrix of at least two genes by two conditions"
        fix = "give a PCL file, or a table with a gene in each row and a condition in each column"
        raise InputError("bad-expression", problem, fix, Place(path))
    if all(map(_is_decimal, conditions)):
        problem, fix = "this line has numbers where conditions are named", "add a header line"
        raise InputError("bad-expression", problem, fix, Place(path, 1))
    rows = np.flatnonzero(is_gene)
    genes = Table(
        table.name, cells, len(rows), path, table.separator, lambda n: table.line(rows[n])
    )
    values = np.column_stack([_column(genes, name) for name in conditions])
    if not (values < 0).any():
        problem = "no value is negative, so these are not log ratios"
        fix = "take logs, and subtract each gene's level in a reference condition"
        raise InputError("bad-expression", problem, fix, Place(path))
    titles = cells[others[0]].spread(cells[others[0]].values) if n_labels else ids[rows]
    return _merged(ids[rows].tolist(), titles.tolist(), conditions, values, Place(path), notify)


def _gene_rows(ids: np.ndarray, table: Table, notify: Notify) -> NDArray[np.bool_]:
    """No gene is named like a total, so such a row is one even if it does not add up."""
    is_summary = np.array([bool(TOTAL_LABEL.match(each or "")) for each in ids], bool)
    for row in np.flatnonzero(is_summary).tolist():
        message = f"the row `{ids[row]}` is taken as a summary, not a gene, and is skipped"
        notify(Diagnostic("note", "skipped-lines", message, "", table.place(row)))
    is_named = np.array([bool(each) and each.lower() not in _OTHER_ROWS for each in ids], bool)
    return is_named & ~is_summary


def _conditions(columns: dict[str, Cells], path: Path, notify: Notify) -> list[str]:
    """Those with a number. One without holds remarks, or nothing."""
    kept = [name for name, cells in columns.items() if any(map(is_number, cells.values))]
    if remarks := [name for name, cells in columns.items() if cells.values and name not in kept]:
        message = f"columns without a number are not conditions, and are skipped: {some(remarks)}"
        notify(Diagnostic("note", "skipped-columns", message, "", Place(path)))
    return kept


def _is_decimal(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d*[.,]\d+", text))


def _check_end(text: str, table: Table, path: Path) -> None:
    """A short row may lack just its blanks, but not if the file also stops in mid-line."""
    above, _, last = text.rpartition("\n")
    if last.strip() and above:
        ((_, cells),) = records(last, table.separator, path)
        ((_, before),) = records(above.rpartition("\n")[2] or "-", table.separator, path)
        if 1 < len(cells) < min(len(before), len(table.columns)):
            problem = f"the file ends inside this row, after {len(cells)} of {len(before)} cells"
            place = Place(path, text.count("\n") + 1)
            raise InputError("truncated-file", problem, "download or save it again", place)


def _column(table: Table, name: str) -> FloatRows:
    cells, numbers = table.columns[name], read_numbers(table, name, None)
    if (text := first_text(cells, numbers)) is not None:
        problem = f"`{text}`, in the condition `{name}`, is not a number"
        fix = "correct it, or leave the cell empty"
        raise InputError("bad-expression", problem, fix, table.place(cells.first_row(text)))
    return np.array([*numbers, None], dtype=np.float64)[cells.codes]


def _merged(
    ids: list[str],
    titles: list[str | None],
    conditions: list[str],
    values: FloatRows,
    place: Place,
    notify: Notify,
) -> Expression:
    """One row for each gene, or a regulator's second row would be predicted from its first."""
    codes, _ = pd.factorize(np.array([each.casefold() for each in ids], dtype=object))
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    if repeated := [ids[each] for each in firsts[counts > 1]]:
        message = f"genes that have several rows get their mean: {some(repeated)}"
        notify(Diagnostic("note", "repeated-genes", message, "", place))
        values = pd.DataFrame(values).groupby(codes).mean().round(10).to_numpy()
    names = [_name(ids[each], titles[each] or "") for each in firsts]
    return Expression(Genes([ids[each] for each in firsts], names, notify), conditions, values)


def _name(identifier: str, title: str) -> str:
    """`TFC3` of `TFC3` or of `YAL001C TFC3 TRANSCRIPTION ...`, but no word of a description."""
    words = [each for each in title.replace("|", " ").split() if each.lower() != identifier.lower()]
    return words[0] if words and (words == [title] or _GENE_NAME.fullmatch(words[0])) else ""
