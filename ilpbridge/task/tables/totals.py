"""Rows that only speak of the other rows, and so are no examples: totals and units."""

import math
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ilpbridge.task.tables.numbers import is_number, is_numeric, parse
from ilpbridge.task.tables.table import BLANK, Cells

TOTAL_LABEL = re.compile(
    r"^(?:(?:sub-?)?totals?\b.*|.* total|sum|count|average|mean|summe|gesamt):?$",
    re.IGNORECASE | re.MULTILINE,
)
_LEAST_ROWS_TO_ADD = 3


def find_totals(columns: list[Cells], is_row: NDArray[np.bool_]) -> list[int]:
    """The records that hold only numbers, after a word such as `Total` or without one.

    A row may be named so by chance. So all of that name must also lack a cell that the others
    have, or add up. Without the word a row must do both, and come last.
    """
    is_named = np.zeros_like(is_row)
    for cells in columns:
        if words := set(TOTAL_LABEL.findall("\n".join(cells.values))):
            is_named |= np.array([*(text in words for text in cells.values), False])[cells.codes]
    is_plain = is_row & ~is_named
    if is_plain.sum() < 2:
        return []
    last = int(np.flatnonzero(is_plain)[-1])
    is_plain[last] = False
    full = [cells for cells in columns if (cells.codes[is_plain] != BLANK).all()]
    is_bare = bool(full) and full[0].codes[last] == BLANK
    is_bare = (
        is_bare and all(map(is_number, _texts(columns, last))) and _adds_up(columns, last, is_plain)
    )
    is_plain[last] = not is_bare
    found = [last] if is_bare else []
    named, alike = np.flatnonzero(is_named & is_row).tolist(), dict[str, list[int]]()
    for row in named:
        alike.setdefault(next(_texts(columns, row)), []).append(row)

    def is_total(row: int) -> bool:
        _, *rest = _texts(columns, row)
        if not rest or not all(map(is_number, rest)):
            return False
        has_gap = any(cells.codes[row] == BLANK for cells in full)
        return has_gap or (row == named[-1] and _adds_up(columns, row, is_plain))

    for first, rows in alike.items():
        if TOTAL_LABEL.match(first) and all(map(is_total, rows)):
            found += rows
    return sorted(found)


def has_units(columns: list[Cells], is_row: NDArray[np.bool_]) -> bool:
    """Whether the first record has only words above numbers, and a gap that no row has."""
    below = is_row & (np.arange(len(is_row)) > 0)
    if below.sum() < _LEAST_ROWS_TO_ADD or not is_row[0] or any(map(is_number, _texts(columns, 0))):
        return False
    has_gap = any(x.codes[0] == BLANK and (x.codes[below] != BLANK).all() for x in columns)
    return has_gap and all(is_numeric(x.only(below)) for x in columns if x.codes[0] != BLANK)


def _texts(columns: list[Cells], row: int) -> Iterator[str]:
    return (cells.values[cells.codes[row]] for cells in columns if cells.codes[row] != BLANK)


def _adds_up(columns: list[Cells], row: int, others: NDArray[np.bool_]) -> bool:
    """Whether any of its numbers is the sum of its column, to within rounding."""
    for cells in (each for each in columns if each.codes[row] != BLANK):
        for mark in ".,":
            if total := parse(cells.values[cells.codes[row]], mark):
                numbers = np.array([*(parse(text, mark) or 0 for text in cells.values), 0], float)
                parts = numbers[cells.codes[others]]
                is_sum = math.isclose(parts.sum(), total, rel_tol=1e-3)
                if is_sum and np.count_nonzero(parts) >= _LEAST_ROWS_TO_ADD:
                    return True
    return False
