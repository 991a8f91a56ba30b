"""All that is inferred about some tables, so that new ones can be converted the same way."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ilpbridge.diagnostics import InputError

VERSION = 1


@dataclass(frozen=True, slots=True)
class Column:
    """A column that gives the facts `predicate(Row, Value)`, where the value is of `type`.

    A link's values are keys of the table `parent`; if `is_reversed`, they come first,
    and if `is_named`, they are few enough for rules to name.
    A number column gives its other text to `text_predicate`. `spellings` is for `text.respell`.
    `use` says what rules may do with a value: name it, compare it, follow it, or nothing.
    `seen` lists a text column's values, if they are few. Numbers with a `date_order` are dates.
    """

    name: str
    kind: Literal["text", "number", "link"]
    use: Literal["constant", "threshold", "follow", "none"]
    predicate: str = ""
    type: str = ""
    parent: str | None = None
    is_reversed: bool = False
    is_named: bool = False
    is_float: bool = False
    text_predicate: str | None = None
    spellings: list[str] | None = None
    seen: list[str] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


@dataclass(frozen=True, slots=True)
class TableSchema:
    """Rows are things of `type`, named by the column `key` or else numbered.

    If the key refers to a `parent` table, the rows say more about that table's things; and if
    it is not unique, several may. `predicate` holds of each key, in a table that is only a list.
    """

    name: str
    type: str
    key: str | None
    parent: str | None
    is_unique: bool
    predicate: str | None
    columns: list[Column]


@dataclass(frozen=True, slots=True)
class Schema:
    """`predicate` is learned, from the column `target` of `table` or else from all of its rows.

    A binary task's `classes` are the negative and the positive one. `depth` counts the links from
    that table to the farthest one. `kind` is as in `Examples`. A DAG that the file declares has
    `links`, each a class and a parent, which are the facts of `link_predicate`.
    """

    table: str
    target: str | None
    predicate: str
    classes: list[str]
    is_binary: bool
    is_positive_only: bool
    tables: list[TableSchema]
    depth: int
    decimal: str | None
    background: list[str]
    kind: str = "class"
    links: Sequence[Sequence[str]] = ()
    link_predicate: str = ""
    version: int = VERSION

    @property
    def main(self) -> TableSchema:
        return next(each for each in self.tables if each.name == self.table)

    @property
    def described(self) -> list[TableSchema]:
        """The tables that give facts."""
        return self.tables[1:] if self.target is None else self.tables

    @property
    def lookups(self) -> list[TableSchema]:
        """The tables that say nothing of the examples, but of things that they refer to."""
        own = {self.table, self.main.parent or self.table}
        for _ in self.tables:
            for table in self.tables:
                if own & {table.parent, *(column.parent for column in table.columns)}:
                    own.add(table.name)
        return [table for table in self.tables if table.name not in own]

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields | {"check": _checksum(fields)}


def _checksum(fields: dict[str, Any]) -> int:
    """The fields refer to each other in too many ways for damage to be found otherwise."""
    return zlib.crc32(json.dumps(fields, sort_keys=True).encode())


def from_json(saved: dict[str, Any]) -> Schema:
    fix = "learn the theory again with this version of ilpbridge"
    if saved.get("version") != VERSION:
        problem = f"the tables' description has format {saved.get('version')}, not {VERSION}"
        raise InputError("bad-schema", problem, fix)
    fields = {name: value for name, value in saved.items() if name != "check"}
    if saved.get("check") != _checksum(fields):
        raise InputError("bad-schema", "the tables' description is damaged", fix)
    tables = [
        TableSchema(**{**table, "columns": [Column(**each) for each in table["columns"]]})
        for table in saved["tables"]
    ]
    return Schema(**{**fields, "tables": tables})
