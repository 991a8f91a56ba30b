"""A table's cells as Prolog facts."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import Diagnostic, InputError, Notify
from ilpbridge.logic.terms import encode
from ilpbridge.task.tables.dates import read_dates
from ilpbridge.task.tables.links import key_fault
from ilpbridge.task.tables.names import matching, suggestion
from ilpbridge.task.tables.numbers import first_text, is_unmeasured, read_numbers
from ilpbridge.task.tables.schema import Column, Schema, TableSchema
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import truth
from ilpbridge.task.tables.text import Keys, constant, respell

Texts = NDArray[Any]  # for each row, Prolog text or None


def comment(text: str) -> str:
    return "% " + " ".join(text.split()) + "\n"


def find_tables(tables: list[Table], schema: Schema) -> dict[str, Table]:
    """By their names in the schema. That of the examples may have any name that is left over."""
    by_name = {table.name: table for table in tables}
    found = {x.name: by_name[name] for x in schema.tables for name in matching(x.name, by_name)[:1]}
    others = [table for table in tables if table not in found.values()]
    return {schema.table: others[0]} | found if len(others) == 1 else found


class Facts:
    """Reads tables as a schema says, whether or not it was inferred from them.

    If only some predicates are `needed`, the other columns and tables may be missing.
    """

    def __init__(
        self,
        tables: dict[str, Table],
        schema: Schema,
        decimal: str | None,
        notify: Notify,
        needed: Container[str] | None,
    ) -> None:
        self._schema, self._decimal, self._notify = schema, decimal or schema.decimal, notify
        self._described = {each.name: each for each in schema.tables}
        self.tables, self._needed = tables, needed
        for each in schema.tables:
            if each.name not in tables and self._needs(each):
                problem = f"there is no table `{each.name}`, which the theory needs"
                fix = "give a folder or workbook that has it"
                if each in schema.lookups:
                    fix += ", or give the old tables as the task and the new with `--examples`"
                raise InputError("no-table", problem, fix)

    def _needs(self, part: TableSchema | Column) -> bool:
        if isinstance(part, Column):
            names = [part.predicate, part.text_predicate]
        elif part is self._schema.main or any(map(self._needs, part.columns)):
            return True
        else:
            names = [part.predicate, part.type if self._schema.is_positive_only else None]
        return self._needed is None or any(name in self._needed for name in names if name)

    def header(self, described: TableSchema, name: str) -> str:
        """The column's name as this table writes it."""
        table = self.tables[described.name]
        if found := matching(name, table.columns):
            return found[0]
        problem = f"there is no column `{name}`, which the theory needs"
        fix = "add it, with empty cells if need be; " + suggestion(name, table.columns, "columns")
        raise InputError("no-column", problem, fix, table.place())

    def keys(self, described: TableSchema) -> list[str]:
        """Each row's identifier, as written."""
        table = self.tables[described.name]
        if described.key is None:
            return [f"{described.type}{number}" for number in range(1, table.n_rows + 1)]
        name = self.header(described, described.key)
        if fault := key_fault(table, name):
            raise fault
        return table.columns[name].values

    def rows(self, described: TableSchema) -> Texts:
        if described.name not in self.tables:
            return np.empty(0, dtype=object)
        if described.parent is None:
            return np.array([constant(key) for key in self.keys(described)], dtype=object)
        return self._references(described, str(described.key), described.parent)

    def _references(self, described: TableSchema, name: str, parent: str) -> Texts:
        table, name = self.tables[described.name], self.header(described, name)
        cells = table.columns[name]
        keys = self.keys(self._described[parent]) if parent in self.tables else cells.values
        found = Keys(keys).find(cells.values)
        if None in found:
            stray = cells.values[found.index(None)]
            more = f", nor are {found.count(None) - 1:,} more" * (found.count(None) > 1)
            message = f"`{stray}` in the column `{name}` is not in the table `{parent}`{more}"
            fix, place = "correct it, or add its row there", table.place(cells.first_row(stray))
            self._notify(Diagnostic("warning", "dangling-link", message, fix, place))
        return cells.spread([constant(k or v) for k, v in zip(found, cells.values, strict=True)])

    def values(self, described: TableSchema, column: Column) -> Iterator[tuple[str, Texts]]:
        """Each predicate that the column gives, with its values."""
        table = self.tables.get(described.name, Table("", {}, 0))
        is_needed = column.use != "none" and self._needs(column)
        is_argument = self._schema.target is None and described is self._schema.main
        if not (is_needed or is_argument or matching(column.name, table.columns)):
            for name in filter(None, (column.predicate, column.text_predicate)):
                yield name, np.full(table.n_rows, None, dtype=object)
            return
        if column.parent is not None:
            yield column.predicate, self._references(described, column.name, column.parent)
            return
        name = self.header(described, column.name)
        cells = table.columns[name]
        if column.kind == "text":
            texts = self._known(table, name, column)
            yield column.predicate, cells.spread([constant(text) for text in texts])
            return
        numbers = (
            read_dates(table, name, column.date_order)[0]
            if column.date_order
            else read_numbers(table, name, self._decimal)
        )
        is_float = column.is_float
        written = [
            None if n is None else repr(float(n) if is_float or n % 1 else int(n)) for n in numbers
        ]
        yield column.predicate, cells.spread(written)
        if column.text_predicate:
            others = [
                constant(text.lower()) if number is None and not is_unmeasured(text) else None
                for text, number in zip(cells.values, numbers, strict=True)
            ]
            yield column.text_predicate, cells.spread(others)
        elif text := first_text(cells, numbers):
            what = "date" if column.date_order else "number"
            problem = f"`{text}` is not a {what}, but `{name}` was learned from as {what}s"
            fix = f"write a {what}, or leave the cell empty"
            raise InputError("mixed-column", problem, fix, table.place(cells.first_row(text)))

    def _known(self, table: Table, name: str, column: Column) -> list[str]:
        """A text column's values as they were learned from, also other words for yes and no."""
        cells, seen = table.columns[name], column.seen
        texts = respell(cells.values, column.spellings)
        if seen is None or column.use == "none":
            return texts
        words = {truth(text): text for text in seen}
        if None not in words:
            texts = [text if text in seen else words.get(truth(text), text) for text in texts]
        if new := [raw for raw, text in zip(cells.values, texts, strict=True) if text not in seen]:
            more = f", nor were {len(new) - 1:,} more" * (len(new) > 1)
            message = f"`{new[0]}` was not in the column `{name}` that was learned from{more}"
            fix, place = suggestion(new[0], seen, "values"), table.place(cells.first_row(new[0]))
            self._notify(Diagnostic("warning", "new-value", message, fix, place))
        return texts

    def of_table(self, described: TableSchema, rows: Texts) -> Iterator[str]:
        """Sections of a Prolog file."""
        is_typed = self._schema.is_positive_only and described.parent is None
        for name in filter(None, (described.predicate, described.type if is_typed else None)):
            yield "\n" + comment(f"The rows of {described.name}") + _section(name, rows)
        for column in described.columns:
            for name, values in self.values(described, column):
                pair = (values, rows) if column.is_reversed else (rows, values)
                yield "\n" + comment(f"{described.name}: {column.name}") + _section(name, *pair)


def atoms(name: str, *arguments: Texts) -> list[str]:
    """One for each row that has all its arguments."""
    whole = np.logical_and.reduce([each.astype(bool) for each in arguments])
    start, rows = (
        f"{encode(name)}(",
        zip(*(each[whole].tolist() for each in arguments), strict=True),
    )
    return [f"{start}{', '.join(row)})" for row in rows]


def clauses(texts: list[str]) -> str:
    return ".\n".join([*texts, ""])


def _section(name: str, *arguments: Texts) -> str:
    return clauses(atoms(name, *arguments)) or f":- dynamic({encode(name)}/{len(arguments)}).\n"
