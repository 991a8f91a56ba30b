"""Which column identifies a table's rows, and which columns refer to other rows."""

from dataclasses import dataclass

import numpy as np

from ilpbridge.diagnostics import Diagnostic, InputError, Notify
from ilpbridge.task.tables.dates import is_dates
from ilpbridge.task.tables.names import fold, is_identifier, singular, words
from ilpbridge.task.tables.numbers import is_numeric
from ilpbridge.task.tables.table import BLANK, Table
from ilpbridge.task.tables.text import Keys, is_integer

_LEAST_SHARE_IF_NAMED = 0.5  # of a column's values, that must be keys for it to be a link
_LEAST_SHARE = 0.8
_SAMPLE = 1000
_LEAST_COUNTED_ROWS = 8  # fewer may count up by chance
_COUNTERS = frozenset(
    ("unnamed", "n", "no", "nr", "number", "index", "row", "case", "sample", "patient", "subject")
)
_RELATIVES = frozenset(("parent", "mother", "father", "sire", "dam", "manager", "next", "previous"))


@dataclass(frozen=True, slots=True)
class Shape:
    """`columns` are those that may give facts. `links` maps some to the tables they refer to."""

    columns: list[str]
    key: str | None
    links: dict[str, Table]


def key_fault(table: Table, name: str) -> InputError | None:
    """Why this column cannot identify the rows, if it cannot."""
    cells = table.columns[name]
    fix = "give each row an identifier of its own, or name another column with `--key`"
    if cells.is_unique:
        return None
    if (cells.codes == BLANK).any():
        problem = f"{table.where(row := cells.first_row(None))} has no `{name}`"
        return InputError("bad-key", problem, fix, table.place(row))
    code = int(np.argmax(cells.counts > 1))
    first, second = np.flatnonzero(cells.codes == code)[:2].tolist()
    problem = (
        f"`{name}` is `{cells.values[code]}` on {table.where(first)} and {table.where(second)}"
    )
    return InputError("bad-key", problem, fix, table.place(second))


def is_own_identifier(table: Table, name: str) -> bool:
    return fold(name) in ("id", f"{fold(singular(table.name))}id", f"{fold(table.name)}id")


def _counts_up(values: list[str]) -> bool:
    if len(values) < _LEAST_COUNTED_ROWS or not is_integer(values[0]):
        return False
    return all(text == str(number) for number, text in enumerate(values, int(values[0])))


def find_key(table: Table, columns: list[str], tables: list[Table], notify: Notify) -> str | None:
    """A column of distinct values that is named like an identifier, or comes first."""
    elsewhere = {fold(name) for each in tables if each is not table for name in each.columns}
    namesake = {fold(singular(table.name))} & elsewhere
    for name in (own for own in columns if is_own_identifier(table, own) or fold(own) in namesake):
        if (error := key_fault(table, name)) is None:
            return name
        fault = error.diagnostic
        if len(tables) == 1:
            message = f"{fault.message}, so that column does not identify the rows"
            fix = f"if such rows are of one subject, cross-validate with `--group '{name}'`"
            notify(Diagnostic("warning", fault.code, message, fix, fault.place))
        elif fold(name) != "id" or len(table.columns[name].values) > _LEAST_SHARE * table.n_rows:
            raise error
    unique = [name for name in columns if table.columns[name].is_unique]
    for name in unique:
        cells = table.columns[name]
        if is_identifier(name) or (name == columns[0] and not is_numeric(cells)):
            return name
        is_named = name == columns[0] and fold(name) in (fold(singular(table.name)), *elsewhere)
        if is_named and all(map(is_integer, cells.values)):
            return name
    if columns and columns[0] in unique and _counts_up(table.columns[columns[0]].values):
        if _COUNTERS.intersection(words(columns[0])) or not words(columns[0]):
            return columns[0]
        message = f"the column `{columns[0]}` counts the rows, and rules may use it as a number"
        fix = f"if it only identifies them, say `--key '{columns[0]}'`"
        notify(Diagnostic("note", "row-counter", message, fix, table.place()))
    texts = (name for name in unique if not is_numeric(table.columns[name]))
    texts = (name for name in texts if fold(name) in elsewhere or not is_dates(table.columns[name]))
    is_long = table.n_rows >= _LEAST_COUNTED_ROWS
    return next((name for name in texts if is_long or fold(name) in elsewhere), None)


def _evidence(
    table: Table, name: str, parent: Table, key: str, keys: Keys
) -> tuple[int, float] | None:
    """How strongly a column's name and values say that it refers to `parent`, if they do."""
    values = table.columns[name].values
    values = values[:: 1 + len(values) // _SAMPLE]
    if not values:
        return None
    is_same = fold(name) == fold(key)
    stems = {singular(parent.name), "_".join(words(key)).removesuffix("_id")} - {"id", ""}
    own = f"_{'_'.join(words(name)).rstrip('0123456789')}_"
    is_named = (is_same and fold(key) != "id") or any(f"_{stem}_" in own for stem in stems)
    strength = 3 if is_named else 2
    if keys.are_integers:  # small counts are among such keys by chance
        extra = set(words(own)).difference(*map(words, stems))
        is_named &= is_identifier(name) or all(len(word) <= 2 for word in extra) or is_same
        is_relative = parent is table and bool(_RELATIVES & set(words(name)))
        if not (is_named or is_relative):
            if not is_identifier(name) or (is_own_identifier(table, name) and not is_same):
                return None
            if parent is table:
                return None
            strength = int(is_same)
    share = 1 - keys.find(values).count(None) / len(values)
    return (
        (strength, share)
        if share >= (_LEAST_SHARE_IF_NAMED if is_named else _LEAST_SHARE)
        else None
    )


def find_links(shapes: dict[Table, Shape], main: Table) -> None:
    """Fill in each shape's links. A key refers only to a table of higher rank, so none loop."""
    order = list(shapes)
    keys = {table: Keys(table.columns[own.key].values) for table, own in shapes.items() if own.key}

    def rank(table: Table) -> tuple[int, ...]:
        return table.n_rows, table is main, len(table.columns), -order.index(table)

    guesses: dict[Table, dict[str, Table]] = {table: {} for table in shapes}
    for table, shape in shapes.items():
        for name in shape.columns:
            found = [
                (evidence, rank(parent), parent)
                for parent, other in shapes.items()
                if other.key and (name != shape.key or rank(parent) > rank(table))
                if (evidence := _evidence(table, name, parent, other.key, keys[parent]))
            ]
            if found:
                (strength, _), _, parent = max(found, key=lambda each: each[:2])
                if strength > 1:
                    shape.links[name] = parent
                elif strength or (len(found) == 1 and table is not main):
                    guesses[table][name] = parent
    for table, shape in shapes.items():  # weak evidence counts only where there is no other
        is_linked = shape.links or any(table in other.links.values() for other in shapes.values())
        if not is_linked:
            shape.links.update(guesses[table])


def distances(shapes: dict[Table, Shape], main: Table) -> dict[Table, int]:
    """For each table that links connect to `main`, how many literals lead to its rows."""
    found = {main: 0}
    for _ in shapes:
        for table, shape in shapes.items():
            for name, parent in shape.links.items():
                step = name != shape.key
                for near, far in ((table, parent), (parent, table)):
                    if near in found:
                        found[far] = min(found.get(far, len(shapes)), found[near] + step)
    return found
