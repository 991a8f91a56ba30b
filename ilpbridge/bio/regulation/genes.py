"""Matching the names in other files to the rows of an expression matrix."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ilpbridge.bio.columns import read_columns
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place, some
from ilpbridge.stats.splits import Numbers

NO_GENE = -1
_SGD_ID = re.compile(r"(SGD:)?S\d{9}", re.IGNORECASE)
_SGD_COLUMNS = [3, 4, 5]  # the systematic name, the standard name and the aliases
_HEADINGS = re.compile(
    r"(target|regulated|interactor|source)?[ _]?"
    r"(gene|orf|protein|regulator|(transcription[ _])?factor|tf|site|motif|name|id|uid|node)?"
    r"s?[ _]?(name|id|[ab12])?",
    re.IGNORECASE,
)


class Match(NamedTuple):
    """How many of a file's distinct names are genes of the matrix, and which are not."""

    path: Path
    n_matched: int
    unmatched: tuple[str, ...]


def filled_columns(path: Path, what: str) -> pd.DataFrame:
    table = read_columns(path, what)
    table = table.loc[:, (table != "").any()]
    return table.set_axis(range(table.shape[1]), axis=1)


class Genes:
    """The matrix's `ids`, with a standard name for each or `""`. `matches` has each file's."""

    def __init__(self, ids: Sequence[str], names: Sequence[str], notify: Notify) -> None:
        self.ids, self.names, self._notify = list(ids), list(names), notify
        self.matches: list[Match] = []
        self._numbers = {name.casefold(): gene for gene, name in enumerate(ids)}
        self._add(zip(names, range(len(ids)), strict=True))

    def _add(self, pairs: Iterable[tuple[str, int]]) -> None:
        """A name that is taken keeps its gene, and one that two genes share names neither."""
        distinct = dict.fromkeys((name.casefold(), gene) for name, gene in pairs if name)
        counts = Counter(name for name, _ in distinct)
        for name, gene in distinct:
            self._numbers.setdefault(name, gene if counts[name] == 1 else NO_GENE)

    def read_names(self, path: Path) -> None:
        """From SGD's table of features, or any table that has one gene's names in each row."""
        table = read_columns(path, "table of names")
        if table.shape[1] > max(_SGD_COLUMNS) and table[0].str.fullmatch(_SGD_ID).mean() > 0.5:
            table = table[_SGD_COLUMNS]
        cells = table.to_numpy()
        found = self.numbers(cells[:, :2])
        genes = np.where(found[:, 0] != NO_GENE, found[:, 0], found[:, -1])
        if (genes == NO_GENE).all():
            raise self._no_match(path, [name for name in cells[:, 0] if name])
        rows = list(zip(cells.tolist(), genes.tolist(), strict=True))
        # Another gene's standard name must not be taken for an alias of one in the matrix.
        self._add((name, gene) for row, gene in rows for name in row[:2])
        self._add((name, gene) for row, gene in rows for x in row[2:] for name in x.split("|"))
        for row, gene in rows:
            if gene != NO_GENE:
                others = [name for name in row[:2] if name.casefold() != self.ids[gene].casefold()]
                self.names[gene] = next(filter(None, others), self.names[gene])

    @property
    def synonyms(self) -> list[list[str]]:
        """All names of each gene, its identifier first."""
        found = [[name] for name in self.ids]
        for name, gene in list(self._numbers.items())[len(self.ids) :]:
            if gene != NO_GENE:
                found[gene].append(name)
        return found

    def numbers(self, names: ArrayLike) -> Numbers:
        """The row of each name, in any letter case, or `NO_GENE`."""
        cells = np.asarray(names, dtype=object)
        codes, distinct = pd.factorize(cells.ravel())
        found = [self._numbers.get(name.casefold(), NO_GENE) for name in distinct]
        return np.array(found, dtype=np.int64)[codes].reshape(cells.shape)

    def below_heading(self, table: pd.DataFrame, width: int) -> pd.DataFrame:
        """Without the title and the header, if its first `width` columns have any."""
        rows = table.iloc[:, :width].head(10).to_numpy()
        n_above = 0
        for place, row in enumerate(rows):
            if (self.numbers(row) != NO_GENE).any():
                break
            if all(map(_HEADINGS.fullmatch, row)) or " " in row[0] or not all(row):
                n_above = place + 1
        return table.iloc[n_above:]

    def match(self, path: Path, names: ArrayLike) -> Numbers:
        """As `numbers`, and notes those that are not found."""
        distinct = pd.unique(np.asarray(names, dtype=object).ravel())
        distinct = distinct[distinct != ""]
        is_known = self.numbers(distinct) != NO_GENE
        if not is_known.any():
            raise self._no_match(path, distinct.tolist())
        self.note(Match(path, int(is_known.sum()), tuple(distinct[~is_known])))
        return self.numbers(names)

    def note(self, match: Match) -> None:
        self.matches.append(match)
        if unmatched := match.unmatched:
            message = (
                f"names that are not in the expression matrix are left out: {len(unmatched):,}"
                f" of {len(unmatched) + match.n_matched:,} ({some(unmatched)})"
            )
            fix = "`--json` and the report list them; `--names` gives other names for the genes"
            self._notify(Diagnostic("note", "unmatched-genes", message, fix, Place(match.path)))

    def _no_match(self, path: Path, names: Sequence[str]) -> InputError:
        problem = (
            f"this file shares no gene with the expression matrix: it has {some(names) or 'none'},"
            f" and the matrix has {some(self.ids)}"
        )
        fix = "check that both are of one organism, or give a table of synonyms with `--names`"
        return InputError("no-match", problem, fix, Place(path))
