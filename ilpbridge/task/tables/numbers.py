"""Numbers as spreadsheets write them: with either decimal mark, grouped digits, `%` or currency."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from weakref import WeakKeyDictionary

from ilpbridge.diagnostics import InputError
from ilpbridge.task.tables.table import Cells, Table

Number = int | float

_PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_WITH_POINT = re.compile(
    r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[, '’][0-9]{3}){1,9}|[0-9]{1,30})(?:\.[0-9]*)?|\.[0-9]+)"
    r"(?:[eE][+-]?[0-9]{1,3})?"
)
_UNIT = re.compile(r"^(-?)[$€£¥] ?| ?[%$€£¥]$")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_GROUPING = str.maketrans("", "", ", '’")
_PADDED = re.compile(r"^0[0-9]+$", re.MULTILINE)
_WELL = re.compile(r"^[0-9]+[Ee][0-9]+$", re.MULTILINE)
_NOT_MEASURED = frozenset(
    (*"-–—.", "--", "na", "n.a.", "n/a", "nan", "nd", "n.d.", "none", "null", "missing", "unknown")
)
_LEAST_SHARE = 0.7
_SHARED_MARKS = WeakKeyDictionary[Table, str | None]()
_MARK_NAMES = {".": "point", ",": "comma"}


def parse(text: str, mark: str) -> Number | None:
    if mark == ",":
        text = text.translate(_SWAP_MARKS)
    if plain := _PLAIN.fullmatch(text):
        return float(text) if plain[1] else int(text)
    text = _UNIT.sub(r"\1", text.replace("−", "-"))
    if not _WITH_POINT.fullmatch(text):
        return None
    text = text.translate(_DROP_GROUPING)
    number = int(text) if text.lstrip("+-").isdigit() else float(text)
    return number if math.isfinite(number) else None


def is_unmeasured(text: str) -> bool:
    """Whether this stands for a blank, among numbers."""
    return text.lower() in _NOT_MEASURED


def is_numeric(cells: Cells) -> bool:
    """Whether most cells are numbers, and they are not codes such as `007` or the well `1E5`."""
    joined = "\n".join(cells.values)
    if _PADDED.search(joined) or (_WELL.search(joined) and not re.search("[.,]", joined)):
        return False
    return is_mostly(cells, is_number)


def is_number(text: str) -> bool:
    return parse(text, ".") is not None or parse(text, ",") is not None


def is_mostly(cells: Cells, is_value: Callable[[str], bool]) -> bool:
    """Of the cells that are not just ways to say that there is no value."""
    counts = cells.counts.tolist()
    total, others = sum(counts), 0
    for text, count in zip(cells.values, counts, strict=True):
        if is_unmeasured(text):
            total -= count
        elif not is_value(text):
            others += count
        if others > (1 - _LEAST_SHARE) * total:
            return False
    return total > others


def _marked(cells: Cells) -> Iterable[str]:
    return (text for text in cells.values if "." in text or "," in text)


def _evident_mark(cells: Cells) -> str | None:
    for text in _marked(cells):
        if len(marks := [mark for mark in ".," if parse(text, mark) is not None]) == 1:
            return marks[0]
    return None


def _shared_mark(table: Table) -> str | None:
    """That of all the table's columns that show one."""
    if table not in _SHARED_MARKS:
        marks = {_evident_mark(each) for each in table.columns.values() if is_numeric(each)} - {
            None
        }
        _SHARED_MARKS[table] = marks.pop() if len(marks) == 1 else None
    return _SHARED_MARKS[table]


def _decimal_mark(table: Table, name: str, given: str | None) -> str:
    """The column's own numbers decide; then the user, the other columns and the separator."""
    cells = table.columns[name]
    if mark := "." if cells.is_typed else _evident_mark(cells) or given:
        return mark
    doubtful = next((text for text in _marked(cells) if parse(text, ".") is not None), None)
    if doubtful is None:
        return "."
    if mark := _shared_mark(table):
        return mark
    if "." in doubtful and table.separator != ";":
        return "."
    raise InputError(
        "ambiguous-number",
        f"`{doubtful}` in the column `{name}` may be {parse(doubtful, '.')}"
        f" or {parse(doubtful, ',')}",
        "say which mark is the decimal one, with `--decimal .` or `--decimal ,`",
        table.place(cells.first_row(doubtful)),
    )


def read_numbers(table: Table, name: str, decimal: str | None) -> list[Number | None]:
    """For each distinct value of the column, the number that it is, if any."""
    cells, mark = table.columns[name], _decimal_mark(table, name, decimal)
    numbers = [parse(text, mark) for text in cells.values]
    other = mark.translate(_SWAP_MARKS)
    for text, number in zip(cells.values, numbers, strict=True):
        if number is None and parse(text, other) is not None:
            raise InputError(
                "ambiguous-number",
                f"`{text}` does not fit column `{name}`, with its decimal {_MARK_NAMES[mark]}",
                "use one decimal mark throughout the column",
                table.place(cells.first_row(text)),
            )
    return numbers


def first_text(cells: Cells, numbers: Sequence[Number | None]) -> str | None:
    """The first value that is neither a number nor a way to say that there is none."""
    pairs = zip(cells.values, numbers, strict=True)
    return next((text for text, n in pairs if n is None and not is_unmeasured(text)), None)
