"""Validation tables, whose rows go below those of the training tables."""

from dataclasses import dataclass, replace

import numpy as np

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.task.tables.links import key_fault
from ilpbridge.task.tables.names import fold, is_identifier, matching, suggestion
from ilpbridge.task.tables.table import BLANK, Cells, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class _Stacked(Table):
    """Its rows are those `above`, and then the `kept` ones from `below`."""

    above: Table
    below: Table
    kept: list[int]

    def _origin(self, row: int) -> tuple[Table, int]:
        past = row - self.above.n_rows
        return (self.above, row) if past < 0 else (self.below, self.kept[past])

    def place(self, row: int | None = None) -> Place | None:
        return self.above.place() if row is None else Table.place(*self._origin(row))

    def where(self, row: int) -> str:
        table, own = self._origin(row)
        return table.where(own) + " of the validation table" * (table is self.below)


def with_validation(tables: list[Table], main: Table, valid: list[Table]) -> list[Table]:
    """A lone validation table has rows for `main`. Other tables gain the rows that they lack."""
    by_name = {table.name: table for table in valid}
    partners = {own: by_name[name] for own in tables for name in matching(own.name, by_name)[:1]}
    if len(valid) == 1:
        partners = {main: valid[0]}
    if main not in partners:
        problem = f"the validation tables have none named `{main.name}`"
        raise InputError("no-table", problem, "name them as the training tables are named")
    found = []
    for table in tables:
        shared = {fold(name) for other in tables if other is not table for name in other.columns}
        below = partners.get(table)
        found.append(_stacked(table, below, shared, is_main=table is main) if below else table)
    return found


def _stacked(above: Table, below: Table, shared: set[str], *, is_main: bool) -> Table:
    """`shared` names the columns of the other tables, which may refer to these rows."""
    columns = {name: _joined(own, _column(below, name)) for name, own in above.columns.items()}
    is_kept = np.ones(above.n_rows + below.n_rows, dtype=np.bool_)
    if not is_main:
        rows = list(zip(*(each.codes.tolist() for each in columns.values()), strict=True))
        known = set(rows[: above.n_rows])
        is_kept[above.n_rows :] = [row not in known for row in rows[above.n_rows :]]
        columns = {name: cells.only(is_kept) for name, cells in columns.items()}
    kept = np.flatnonzero(is_kept[above.n_rows :]).tolist()
    fields = (above.name, columns, int(is_kept.sum()), above.path, above.separator)
    both = _Stacked(
        *fields,
        attributes=above.attributes,
        workbook=above.workbook,
        above=above,
        below=below,
        kept=kept,
    )
    for name, own in above.columns.items() if shared else ():
        is_key = own.is_unique and _column(below, name).is_unique
        is_named = is_identifier(name) or fold(name) in shared
        if is_key and is_named and (fault := key_fault(both, name)):
            raise fault
    return both


def _column(table: Table, name: str) -> Cells:
    if found := matching(name, table.columns):
        return table.columns[found[0]]
    problem = f"the validation table has no column `{name}`"
    fix = "give it the training table's columns; " + suggestion(name, table.columns, "columns")
    raise InputError("no-column", problem, fix, table.place())


def _joined(first: Cells, second: Cells) -> Cells:
    places = {text: place for place, text in enumerate(dict.fromkeys(first.values + second.values))}
    moved = np.array([*map(places.__getitem__, second.values), BLANK], dtype=np.intp)
    both = Cells(np.append(first.codes, moved[second.codes]), list(places))
    return replace(both, is_typed=first.is_typed and second.is_typed)
