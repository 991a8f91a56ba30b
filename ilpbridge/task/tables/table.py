"""A table in memory. A column keeps each distinct text once, so each is interpreted once."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.diagnostics import Place

BLANK = -1


def tidy(text: str) -> str:
    """Without stray spaces, and with each accent in one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def cell_text(value: object) -> str:
    """A value from Python as a file would hold it. A blank makes pandas turn 1 into 1.0."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    return str(value)


class Attribute(NamedTuple):
    """What an ARFF file declares of a column: `numeric`, `nominal`, `string` or `hierarchical`.

    `values` are those allowed. A DAG has `links`, each a class and one of its parents.
    """

    kind: str
    values: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Cells:
    """`codes` gives each row's place in `values`, or `BLANK`.

    `is_typed` says that the texts were made from numbers, so their decimal mark is a point.
    """

    codes: NDArray[np.intp]
    values: list[str]
    is_typed: bool = False

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes[self.codes != BLANK], minlength=len(self.values))

    @property
    def is_unique(self) -> bool:
        """Whether every row has a value of its own."""
        return len(self.values) == len(self.codes)

    def first_row(self, value: str | None) -> int:
        return int(np.argmax(self.codes == (BLANK if value is None else self.values.index(value))))

    def spread(self, for_values: Sequence[str | None]) -> NDArray[Any]:
        """From an item for each value to one for each row, with None for a blank."""
        return np.array([*for_values, None], dtype=object)[self.codes]

    def renamed(self, names: Sequence[str | None]) -> "Cells":
        """Values with the same new name merge, and those named None become blank."""
        if names == self.values:
            return self
        codes, values = pd.factorize(np.array([*names, None], dtype=object))
        return Cells(codes[self.codes], values.tolist(), self.is_typed)

    def only(self, rows: NDArray[np.bool_]) -> "Cells":
        codes = self.codes[rows]
        kept = Cells(codes, self.values, self.is_typed)
        return kept.renamed(
            [v if n else None for v, n in zip(self.values, kept.counts, strict=True)]
        )


@dataclass(frozen=True, eq=False)
class Table:
    """`line` gives a row's line in the file. A DataFrame has no `path` and no `separator`.

    A sheet's `path` only names it in messages, and its file is the `workbook`.
    """

    name: str
    columns: dict[str, Cells]
    n_rows: int
    path: Path | None = None
    separator: str = ""
    line: Callable[[int], int] = lambda row: 0
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    workbook: Path | None = None

    def place(self, row: int | None = None) -> Place | None:
        return Place(self.path, 0 if row is None else self.line(row)) if self.path else None

    def where(self, row: int) -> str:
        return f"line {self.line(row)}" if self.path else f"row {row + 1}"
