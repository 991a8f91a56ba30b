"""From tables and the user's options to a schema.

Of the target column, only the set of its values is used, and whether another column copies it.
"""

from dataclasses import replace

import numpy as np

from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.task.tables import links
from ilpbridge.task.tables.columns import describe_column
from ilpbridge.task.tables.links import Shape
from ilpbridge.task.tables.names import Namer, fold, is_identifier, singular, words
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.read import Notify
from ilpbridge.task.tables.schema import Column, Schema, TableSchema
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import (
    Classes,
    find_classes,
    find_columns,
    find_target,
    is_yes,
    read_labels,
)
from ilpbridge.task.tables.text import find_keys


def infer_schema(tables: list[Table], options: TableOptions, notify: Notify) -> Schema:
    main, target = find_target(options.target, tables)
    if target is None:
        classes = Classes(["false", "true"], is_binary=True, is_positive_only=True)
    else:
        classes = find_classes(main, target, options.positive)
    shapes = _shapes(tables, main, target, options.key, notify)
    if target is not None:
        _drop_copies(shapes, main, target, notify)
    elif not shapes[main].links:
        problem = f"no column of `{main.name}` refers to another table, so it is no relation"
        raise InputError("no-target", problem, "name one of its columns instead", main.place())
    distances = links.distances(shapes, main)
    for table in tables:
        if table not in distances:
            message = f"nothing links this table to `{main.name}`, so `{table.name}` is not used"
            fix = (
                f"give it a column that holds the identifiers of `{main.name}`, under the same name"
            )
            notify(Diagnostic("warning", "unlinked-table", message, fix, table.place()))
    shapes = {table: shapes[table] for table in sorted(distances, key=distances.__getitem__)}
    ignored = {column for name in options.ignore for column in find_columns(name, tables)}
    builder = _Builder(shapes, main, ignored, options.decimal, notify)
    positive = classes.names[-1]
    is_telling = classes.is_binary and not is_yes(positive) and len(fold(positive)) > 1
    name = positive if is_telling and positive[0].isalpha() else target or main.name
    arity = len(shapes[main].columns) if target is None else 1 if classes.is_binary else 2
    predicate = builder.predicates.claim(name, arity)
    return Schema(
        main.name,
        target,
        predicate,
        classes.names,
        classes.is_binary,
        classes.is_positive_only,
        [builder.describe(table) for table in shapes],
        max(distances.values()) - (target is None),
        options.decimal,
        [],
    )


def _shapes(
    tables: list[Table], main: Table, target: str | None, key: str | None, notify: Notify
) -> dict[Table, Shape]:
    given: dict[Table, str] = {}
    if key is not None:
        found = dict(find_columns(key, tables))
        given = {main: found[main]} if main in found else found
        if (main, target) in given.items():
            problem = f"`{key}` cannot be both the key and the target"
            raise InputError("bad-key", problem, "name another column with `--key`")
    shapes = {}
    for table in tables:
        columns = [name for name in table.columns if (table, name) != (main, target)]
        if table in given and (fault := links.key_fault(table, given[table])):
            raise fault
        own = given.get(table) or links.find_key(table, columns, tables, notify)
        shapes[table] = Shape(columns, None if table is main and not target else own, {})
    links.find_links(shapes, main)
    for table, shape in shapes.items():
        # A row with a link and one value is a fact about what it links to, and needs no name.
        if table is not main and shape.key is None and shape.links and len(shape.columns) <= 2:
            shapes[table] = replace(shape, key=next(iter(shape.links)))
    return shapes


def _drop_copies(shapes: dict[Table, Shape], main: Table, target: str, notify: Notify) -> None:
    """A related table may repeat the labels, which would then reach every rule."""
    labels = read_labels(main.columns[target])
    own = labels.spread(labels.values)
    names = {fold(target), fold(f"{singular(main.name)} {target}")}
    for table, shape in shapes.items():
        pairs = _paired_rows(shapes, main, table)
        for name in [
            each for each in shape.columns if each != shape.key and each not in shape.links
        ]:
            if pairs is None or len(table.columns[name].values) > 4 * len(labels.values):
                continue
            cells = read_labels(table.columns[name], labels.values)
            here, there = own[pairs[0]], cells.spread(cells.values)[pairs[1]]
            both = here.astype(bool) & there.astype(bool)
            is_equal = len(set(here[both])) > 1 and bool((here == there)[both].all())
            if table is main and is_equal:
                message = f"the column `{name}` has the same values as `{target}`"
                fix = f"if it is a copy, leave it out with `--ignore '{name}'`"
                notify(Diagnostic("warning", "target-copy", message, fix, table.place()))
            elif table is not main and (
                is_equal or (fold(name) in names and set(cells.values) <= set(labels.values))
            ):
                shape.columns.remove(name)
                message = f"`{table.name}.{name}` repeats the target `{target}`, so it is left out"
                notify(Diagnostic("warning", "target-copy", message, "", table.place()))


def _paired_rows(
    shapes: dict[Table, Shape], main: Table, table: Table
) -> tuple[np.ndarray, np.ndarray] | None:
    """Row numbers of `main` and of `table` that a link joins, if one does."""
    if table is main:
        return np.arange(main.n_rows), np.arange(main.n_rows)
    key, joins = shapes[main].key, []
    for name, parent in shapes[table].links.items():
        if key and parent in (main, shapes[main].links.get(key)):
            joins.append((table, name, main, key))
    for name, parent in shapes[main].links.items():
        if parent is table:
            joins.append((main, name, table, str(shapes[table].key)))
    for child, name, parent, key in joins:
        cells, keys = child.columns[name], parent.columns[key].values
        rows = {text: row for row, text in enumerate(keys)}  # a key's values are in row order
        found = [-1 if text is None else rows[text] for text in find_keys(cells.values, keys)]
        parents = np.array([*found, -1])[cells.codes]
        children = np.flatnonzero(parents >= 0)
        return (children, parents[children]) if child is main else (parents[children], children)
    return None


class _Builder:
    """Names the tables' types and predicates."""

    def __init__(
        self,
        shapes: dict[Table, Shape],
        main: Table,
        ignored: set[tuple[Table, str]],
        decimal: str | None,
        notify: Notify,
    ) -> None:
        self._shapes, self._main, self._ignored = shapes, main, ignored
        self._decimal, self._notify = decimal, notify
        self.predicates, self._type_names = Namer(), Namer()
        self._types: dict[Table, str] = {}
        for table in shapes:
            self._type(table)

    def _parent(self, table: Table) -> Table | None:
        shape = self._shapes[table]
        return shape.links.get(shape.key or "")

    def _type(self, table: Table) -> str:
        if parent := self._parent(table):
            return self._type(parent)
        if table not in self._types:
            name = singular(table.name) if len(self._shapes) > 1 else "row"
            self._types[table] = self._type_names.claim(name, 1)
        return self._types[table]

    def describe(self, table: Table) -> TableSchema:
        shape, parent = self._shapes[table], self._parent(table)
        columns = [self._column(table, name) for name in shape.columns if name != shape.key]
        is_list = parent is not None and table is not self._main and not columns
        return TableSchema(
            table.name,
            self._type(table),
            shape.key,
            parent.name if parent else None,
            shape.key is None or (table.columns[shape.key].is_unique and not self._is_pairs(table)),
            self.predicates.claim(table.name, 1) if is_list else None,
            columns,
        )

    def _is_pairs(self, table: Table) -> bool:
        shape = self._shapes[table]
        return table is not self._main and len(shape.columns) == len(shape.links) == 2

    def _column(self, table: Table, name: str) -> Column:
        owner = self._type(table) if len(self._shapes) > 1 else ""
        if name in self._shapes[table].links:
            column = self._link(table, name, owner)
        else:
            is_ignored = (table, name) in self._ignored
            notify = (lambda _: None) if is_ignored else self._notify
            column = describe_column(table, name, self._decimal, notify)
            predicate = self.predicates.claim(name, 2, owner)
            text = column.text_predicate and self.predicates.claim(f"{predicate} text", 2)
            own_type = self._type_names.claim(name, 1, owner)
            column = replace(column, predicate=predicate, type=own_type, text_predicate=text)
        return replace(column, use="none") if (table, name) in self._ignored else column

    def _link(self, table: Table, name: str, owner: str) -> Column:
        shape = self._shapes[table]
        parent = shape.links[name]
        stem = " ".join(words(name)[: -1 if is_identifier(name) else None])
        plain = ("", fold(singular(parent.name)), fold(str(self._shapes[parent].key)))
        is_reversed = False
        if self._is_pairs(table):
            stem = table.name
        elif fold(stem) in plain or fold(name) in plain:
            is_reversed = self._type(parent) == self._type(self._main) != self._type(table)
            stem = f"has {self._type(table if is_reversed else parent)}"
        predicate = self.predicates.claim(stem, 2, owner)
        is_named = (
            self._type(parent) != self._type(self._main) and table.n_rows >= 3 * parent.n_rows
        )
        own_type = self._type(parent)
        return Column(
            name, "link", "follow", predicate, own_type, parent.name, is_reversed, is_named
        )
