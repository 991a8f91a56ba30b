"""From tables and the user's options to a schema.

Of the target column, only the set of its values is used, and whether another column copies it.
"""

from collections.abc import Iterable
from dataclasses import replace

from ilpbridge.diagnostics import Diagnostic, InputError, Notify
from ilpbridge.task.tables import links
from ilpbridge.task.tables.columns import describe_column
from ilpbridge.task.tables.copies import drop_copies
from ilpbridge.task.tables.links import Shape
from ilpbridge.task.tables.names import Namer, fold, is_identifier, singular, words
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.schema import Column, Schema, TableSchema
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import (
    Classes,
    find_classes,
    find_columns,
    find_target,
    is_yes,
)


def infer_schema(tables: list[Table], options: TableOptions, notify: Notify) -> Schema:
    main, target = find_target(options.target, tables)
    if target is None:
        classes = Classes(["false", "true"], is_binary=True, is_positive_only=True)
    else:
        classes = find_classes(main, target, options, notify)
    ignored = {column for name in options.ignore for column in find_columns(name, tables)}
    shapes = _shapes(tables, main, target, options.key, notify)
    if target is not None:
        drop_copies(shapes, main, target, {n for each, n in ignored if each is main}, notify)
    else:
        shapes[main] = _relation(main, shapes[main], ignored)
    distances = links.distances(shapes, main)
    for table in tables:
        if table not in distances:
            message = f"nothing links this table to `{main.name}`, so `{table.name}` is not used"
            fix = "give one table a column of distinct identifiers, and the other one of that name"
            notify(Diagnostic("warning", "unlinked-table", message, fix, table.place()))
    shapes = {table: shapes[table] for table in sorted(distances, key=distances.__getitem__)}
    ignored |= _cut_off(shapes, main, ignored)
    builder = _Builder(shapes, main, ignored, options.decimal, notify)
    if classes.is_positive_only:  # then each type has a predicate, which lists its rows
        for own in dict.fromkeys(builder.types.values()):
            builder.predicates.claim(own, 1)
    positive = classes.names[-1] if classes.is_binary else ""
    is_telling = classes.is_binary and not is_yes(positive) and len(fold(positive)) > 1
    name = positive if is_telling and positive[0].isalpha() else target or main.name
    arity = len(shapes[main].columns) if target is None else 1 if classes.is_binary else 2
    predicate = builder.predicates.claim(name, arity)
    declared = main.attributes.get(str(target))
    class_links = declared.links if declared and classes.kind == "hierarchy" else ()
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
        classes.kind,
        [list(link) for link in class_links],
        builder.predicates.claim("parent class", 2) if class_links else "",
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


def _relation(table: Table, shape: Shape, ignored: set[tuple[Table, str]]) -> Shape:
    """With only the columns that are to be the target's arguments."""
    used = [name for name in shape.columns if (table, name) not in ignored]
    used = [
        name for name in used if name in shape.links or not links.is_own_identifier(table, name)
    ]
    if not shape.links.keys() & used:
        problem = f"no column of `{table.name}` refers to another table, so it is no relation"
        raise InputError("no-target", problem, "name one of its columns instead", table.place())
    return Shape(used, None, {name: shape.links[name] for name in used if name in shape.links})


def _cut_off(
    shapes: dict[Table, Shape], main: Table, ignored: set[tuple[Table, str]]
) -> set[tuple[Table, str]]:
    """The columns of tables that only an ignored link leads to."""
    followed = {
        table: replace(
            own, links={n: to for n, to in own.links.items() if (table, n) not in ignored}
        )
        for table, own in shapes.items()
    }
    reached = links.distances(followed, main)
    return {(table, name) for table in shapes if table not in reached for name in table.columns}


def _thing(table: Table, tables: Iterable[Table]) -> str:
    """A row of `Orders 2024` is an order, unless there is also `Orders 2023`."""

    def bare(each: Table) -> str:
        return singular(" ".join(word for word in words(each.name) if not word.isdigit()))

    is_own = bare(table) and sum(bare(each) == bare(table) for each in tables) == 1
    return bare(table) if is_own else singular(table.name)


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
        self.predicates, self._type_names = Namer(), Namer(for_types=True)
        self.types: dict[Table, str] = {}
        for table in shapes:
            self._type(table)

    def _parent(self, table: Table) -> Table | None:
        shape = self._shapes[table]
        return shape.links.get(shape.key or "")

    def _type(self, table: Table) -> str:
        if parent := self._parent(table):
            return self._type(parent)
        if table not in self.types:
            name = _thing(table, self._shapes) if len(self._shapes) > 1 else "row"
            self.types[table] = self._type_names.claim(name, 1)
        return self.types[table]

    def describe(self, table: Table) -> TableSchema:
        shape, parent = self._shapes[table], self._parent(table)
        columns = [self._column(table, name) for name in shape.columns if name != shape.key]
        is_list = parent is not None and table is not self._main and not columns
        is_list &= (table, str(shape.key)) not in self._ignored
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
            column = describe_column(table, name, self._decimal, notify, is_ignored=is_ignored)
            predicate = self.predicates.claim(name, 2, owner)
            text = column.text_predicate and self.predicates.claim(f"{predicate} text", 2)
            lacks_date = column.date_order and "date" not in words(name)  # English goes by the type
            own_type = self._type_names.claim(f"{name} date" if lacks_date else name, 1, owner)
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
