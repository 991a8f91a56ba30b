"""The rows of the target's table as examples."""

import numpy as np

from ilpbridge.diagnostics import InputError
from ilpbridge.logic.terms import encode
from ilpbridge.task.tables.facts import Facts, Texts, atoms
from ilpbridge.task.tables.names import matching, suggestion
from ilpbridge.task.tables.numbers import first_text, read_numbers
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.schema import Schema
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import OTHERS, read_labels
from ilpbridge.task.tables.text import constant
from ilpbridge.task.targets import UNKNOWN, split_classes


def row_labels(facts: Facts, schema: Schema, options: TableOptions) -> Texts:
    """Each row's class; or, as Prolog text, its number or its list of classes."""
    table = facts.tables[schema.table]
    for name in matching(str(schema.target), table.columns):
        cells = table.columns[name]
        if schema.kind == "number":
            return cells.spread(_numbers(table, name, options.decimal or schema.decimal))
        if schema.kind == "hierarchy":
            lists = map(split_classes, cells.values)
            return cells.spread([encode(each) if each else None for each in lists])
        labels = read_labels(cells, schema.classes)
        if schema.is_binary and schema.classes[0] in OTHERS:
            rest, positive = schema.classes
            return labels.spread([name if name == positive else rest for name in labels.values])
        for stray in (each for each in labels.values if each not in schema.classes):
            problem = f"`{stray}` is not one of the classes that were learned"
            fix = "correct it, or empty the cell; " + suggestion(stray, schema.classes, "classes")
            raise InputError("classes", problem, fix, table.place(labels.first_row(stray)))
        return labels.spread(labels.values)
    return np.full(table.n_rows, None, dtype=object)


def _numbers(table: Table, name: str, decimal: str | None) -> list[str | None]:
    cells, numbers = table.columns[name], read_numbers(table, name, decimal)
    if text := first_text(cells, numbers):
        problem = f"`{text}` is not a number, but the column `{name}` is to be predicted as one"
        fix = "write a number, or leave the cell empty"
        raise InputError("mixed-column", problem, fix, table.place(cells.first_row(text)))
    return [None if number is None else repr(number) for number in numbers]


def relation_rows(facts: Facts, schema: Schema) -> tuple[list[str], list[Texts]]:
    """The keys and arguments of a table whose rows are the examples."""
    main, table = schema.main, facts.tables[schema.table]
    arguments, written = [], []
    for column in main.columns:
        arguments.append(next(facts.values(main, column))[1])
        if not (is_filled := arguments[-1].astype(bool)).all():
            problem = f"this example of `{encode(schema.predicate)}` has no `{column.name}`"
            fix = "fill in the cell, or remove the row"
            raise InputError("bad-example", problem, fix, table.place(int(is_filled.argmin())))
        cells = table.columns[facts.header(main, column.name)]
        written.append(cells.spread(cells.values))
    return [", ".join(row) for row in zip(*written, strict=True)], arguments


def example_atoms(
    schema: Schema, arguments: list[Texts], labels: Texts, *, keeps_unknown: bool
) -> dict[str, list[str]]:
    """For each file's suffix, its atoms."""
    if schema.kind != "class":
        values = np.where(labels.astype(bool), labels, UNKNOWN) if keeps_unknown else labels
        return {".f": atoms(schema.predicate, *arguments, values)}
    if not schema.is_binary:
        terms = {name: constant(name) for name in schema.classes}
        classes = np.array([terms.get(label) for label in labels.tolist()], dtype=object)
        return {".f": atoms(schema.predicate, *arguments, classes)}
    is_positive = labels == schema.classes[1]
    rows = {".f": is_positive, ".n": labels.astype(bool) & ~is_positive}
    return {
        suffix: atoms(schema.predicate, *(each[chosen] for each in arguments))
        for suffix, chosen in rows.items()
        if suffix == ".f" or chosen.any()
    }
