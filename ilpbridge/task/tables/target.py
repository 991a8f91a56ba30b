"""Which column is to be learned, and what its classes are."""

from dataclasses import dataclass

import numpy as np

from ilpbridge.diagnostics import Diagnostic, InputError, Notify
from ilpbridge.task.tables.names import listed, matching, suggestion
from ilpbridge.task.tables.numbers import is_numeric, parse
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.table import Attribute, Cells, Table, cell_text, tidy
from ilpbridge.task.tables.text import commonest_spellings, is_integer
from ilpbridge.task.targets import CLASS_MARK, MAX_NUMERIC_CLASSES, taken_as_numbers

MAX_CLASSES = 100
OTHERS = ("other", "not other")  # names for all classes but the positive one
_YES = frozenset(
    (
        "yes",
        "y",
        "true",
        "t",
        "1",
        "pos",
        "positive",
        "+",
        "present",
        "ja",
        "oui",
        "sí",
        "wahr",
        "vrai",
    )
)
_NO = frozenset(
    (
        "no",
        "n",
        "false",
        "f",
        "0",
        "-1",
        "neg",
        "negative",
        "-",
        "absent",
        "nein",
        "non",
        "falsch",
        "faux",
    )
)
_DECLARED_KINDS = {"nominal": "class", "numeric": "number", "hierarchical": "hierarchy"}
_DASHES = frozenset("-–—.")


@dataclass(frozen=True, slots=True)
class Classes:
    """If `is_binary`, `names` are the negative and the positive class. Other kinds have none."""

    names: list[str]
    is_binary: bool
    is_positive_only: bool = False
    kind: str = "class"


def _all_columns(tables: list[Table]) -> list[str]:
    if len(tables) == 1:
        return list(tables[0].columns)
    return [f"{table.name}.{name}" for table in tables for name in table.columns]


def find_columns(wanted: str, tables: list[Table]) -> list[tuple[Table, str]]:
    """Those that `COLUMN` or `TABLE.COLUMN` names. It is an error if there are none."""
    for table in tables:
        for dot in (at for at, each in enumerate(wanted) if each == "."):
            owner = [table.name, *([table.path.name] if table.path else [])]
            if matching(wanted[:dot], owner) and (
                own := matching(wanted[dot + 1 :], table.columns)
            ):
                return [(table, name) for name in own]
    found = [(table, name) for table in tables for name in matching(wanted, table.columns)]
    if not found:
        fix = suggestion(wanted, _all_columns(tables), "columns")
        place = tables[0].place() if len(tables) == 1 else None
        raise InputError("no-column", f"there is no column `{wanted}`", fix, place)
    return found


def declared_target(table: Table, notify: Notify) -> str:
    """Of an ARFF file: its hierarchy, its `class` or else, as for Weka, its last attribute."""
    names = [name for name, each in table.attributes.items() if each.kind == "hierarchical"]
    if names := names or matching("class", table.columns):
        return names[-1]
    *_, last = table.columns
    message, fix = f"the last attribute, `{last}`, is learned", "name another with `--target`"
    notify(Diagnostic("note", "default-target", message, fix, table.place()))
    return last


def find_target(wanted: str | None, tables: list[Table]) -> tuple[Table, str | None]:
    """The table and its column, or no column if the table's rows are themselves the examples."""
    if wanted is None:
        fix = f"name it with `--target`; the columns are {listed(_all_columns(tables))}"
        place = tables[0].place() if len(tables) == 1 else None
        raise InputError("no-target", "which column is to be learned?", fix, place)
    whole = [table for table in tables if matching(wanted, [table.name])]
    if whole and len(tables) > 1 and not any(matching(wanted, each.columns) for each in tables):
        return whole[0], None
    found = find_columns(wanted, tables)
    if len(found) > 1:
        fix = "name one of " + listed(f"{table.name}.{name}" for table, name in found)
        raise InputError("no-target", f"there are several columns named `{wanted}`", fix)
    return found[0]


def _as_number(text: str) -> str:
    """`1.0`, `1,0` and `+1` are the class `1`."""
    numbers = {parse(text, mark) for mark in ".,"} - {None}
    return cell_text(numbers.pop()) if len(numbers) == 1 and not text.isalnum() else text


def truth(text: str) -> bool | None:
    return True if text.lower() in _YES else False if text.lower() in _NO else None


def is_yes(text: str) -> bool:
    return truth(text) is True


def read_labels(cells: Cells, classes: list[str] | None = None) -> Cells:
    """With one spelling for each class: that in `classes`, or else the commonest."""
    has_signs = "+" in cells.values or "-" in (classes or ())
    cells = cells.renamed(
        [None if text in _DASHES and not has_signs else _as_number(text) for text in cells.values]
    )
    spellings = commonest_spellings(cells) | {name.lower(): name for name in classes or ()}
    known = set(classes or ())
    cells = cells.renamed([v if v in known else spellings.get(v.lower(), v) for v in cells.values])
    truths = [truth(text) for text in cells.values]
    # Other words for yes and no merge, but -1, 0 and 1 are three classes.
    if None in truths or {"0", "-1"} <= set(cells.values):
        return cells
    ranked = [text for _, text in sorted(zip(cells.counts.tolist(), cells.values, strict=True))]
    names = {truth(text): text for text in (*ranked, *(classes or ()))}
    return cells.renamed([names[truth] for truth in truths])


def _order(name: str) -> tuple[bool, int, str, str]:
    return not is_integer(name), int(name) if is_integer(name) else 0, name.lower(), name


def find_classes(table: Table, column: str, options: TableOptions, notify: Notify) -> Classes:
    cells, positive, kind = table.columns[column], options.positive, options.kind
    attribute = table.attributes.get(column, Attribute("string"))
    if attribute.kind == "nominal":  # with the classes that only other files have
        declared = list(attribute.values)
        labels = read_labels(Cells(np.arange(len(declared)), declared), declared)
    else:
        labels = read_labels(cells)
    names = sorted(labels.values, key=_order)
    if not names or not cells.values:
        problem = f"the column `{column}` is empty"
        raise InputError("no-examples", problem, "fill in the known labels", table.place())
    if kind is None and positive is None:
        if attribute.kind in _DECLARED_KINDS:
            kind = _DECLARED_KINDS[attribute.kind]
        elif any(CLASS_MARK in name for name in names):
            kind = "hierarchy"
        elif len(names) > MAX_NUMERIC_CLASSES and is_numeric(cells):
            notify(taken_as_numbers(len(names)))
            kind = "number"
    if kind not in (None, "class"):
        if positive is not None:
            problem = f"`--positive` picks one class, but the target is a {kind}"
            raise InputError("usage", problem, "leave out one of the two")
        return Classes([], is_binary=False, kind=str(kind))
    if positive is not None:
        wanted = _as_number(tidy(cell_text(positive)))
        same = [name for name in names if truth(name) == truth(wanted) is not None]
        same = [name for name in names if name.lower() == wanted.lower()] or same
        if not same:
            problem = f"the column `{column}` never holds `{positive}`"
            fix = suggestion(wanted, names, "values")
            raise InputError("no-examples", problem, fix, table.place())
        return _binary(wanted if wanted in same else same[0], names)
    if len(names) == 1 or sorted(map(str, map(truth, names))) == ["False", "True"]:
        return _binary(next(filter(is_yes, names), names[0]), names)
    if len(names) > MAX_CLASSES:
        problem = f"the column `{column}` has {len(names):,} classes, and the most is {MAX_CLASSES}"
        fix = "merge some, pick one with `--positive`, or add `--set tree_type=hierarchy`"
        raise InputError("too-many-classes", problem, fix, table.place())
    return Classes(names, is_binary=False)


def _binary(positive: str, names: list[str]) -> Classes:
    rest = [name for name in names if name != positive]
    other = next(name for name in OTHERS if name != positive)
    return Classes([rest[0] if len(rest) == 1 else other, positive], True, not rest)
