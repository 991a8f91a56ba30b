"""What kind of values a column holds, and what rules may do with them."""

from collections.abc import Sequence
from dataclasses import replace

from ilpbridge.diagnostics import Diagnostic, InputError, Notify
from ilpbridge.task.tables.dates import is_dates, read_dates
from ilpbridge.task.tables.links import is_own_identifier
from ilpbridge.task.tables.names import UNNAMED, is_identifier
from ilpbridge.task.tables.numbers import Number, first_text, is_numeric, read_numbers
from ilpbridge.task.tables.schema import Column
from ilpbridge.task.tables.table import Attribute, Table
from ilpbridge.task.tables.text import choose_spellings, is_integer, respell

_LEAST_ROWS_TO_JUDGE = 10
_MOST_LISTED = 200
_MOST_DISTINCT_SHARE = 0.9


def describe_column(
    table: Table, name: str, decimal: str | None, notify: Notify, *, is_ignored: bool
) -> Column:
    """All but its names."""
    cells = table.columns[name]
    if not cells.values or is_own_identifier(table, name):
        return Column(name, "text", "none")
    if name.startswith(UNNAMED):
        message = f"{name} is not used in rules"
        notify(Diagnostic("note", "unused-column", message, "name it to use it", table.place()))
        return Column(name, "text", "none")
    kind, declared, _ = table.attributes.get(name, Attribute(""))
    if kind == "hierarchical":  # sets of classes, which no rule could take apart
        return Column(name, "text", "none")
    if kind == "nominal" and not is_identifier(name):
        return _nominal(name, declared)
    if not is_identifier(name) and (kind == "numeric" if kind else is_numeric(cells)):
        return _measured(table, name, read_numbers(table, name, decimal), notify, "numbers")
    if not is_identifier(name) and is_dates(cells):
        try:
            days, order = read_dates(table, name, None)
            return replace(_measured(table, name, days, notify, "dates"), date_order=order)
        except InputError:
            if not is_ignored:
                raise
    n_filled = int(cells.counts.sum())
    if n_filled >= _LEAST_ROWS_TO_JUDGE and len(cells.values) > _MOST_DISTINCT_SHARE * n_filled:
        message = (
            f"the column `{name}` is text that hardly repeats, such as `{cells.values[0]}`,"
            " so it is not used in rules"
        )
        fix = "if it holds measurements, write them as plain numbers" * cells.values[0][0].isdigit()
        notify(Diagnostic("note", "unused-column", message, fix, table.place()))
        return Column(name, "text", "none")
    spellings = choose_spellings(cells)
    seen: dict[str, str] = {}
    values = respell(cells.values, spellings)
    for text, spelled in zip(cells.values, values, strict=True):
        if (first := seen.setdefault(spelled, text)) != text:
            message = f"`{first}` and `{text}` in the column `{name}` are taken as one value"
            place = table.place(cells.first_row(text))
            notify(
                Diagnostic("note", "merged-values", message, "if they differ, rename one", place)
            )
            break
    listed = sorted(set(values)) if len(values) <= _MOST_LISTED else None
    return Column(name, "text", "constant", spellings=spellings, seen=listed)


def _nominal(name: str, values: tuple[str, ...]) -> Column:
    """Whole numbers are mostly counts or grades, so rules may also compare them."""
    if len(values) > 2 and all(map(is_integer, values)):
        return Column(name, "number", "threshold", is_named=True, spellings=[])
    seen = sorted(values) if len(values) <= _MOST_LISTED else None
    return Column(name, "text", "constant", seen=seen)


def _measured(
    table: Table, name: str, numbers: Sequence[Number | None], notify: Notify, what: str
) -> Column:
    cells = table.columns[name]
    if text := first_text(cells, numbers):
        message = (
            f"the column `{name}` holds {what}, but `{text}` is text, which no threshold covers"
        )
        fix = "if it is a slip, correct it or leave the cell empty"
        notify(
            Diagnostic("warning", "mixed-column", message, fix, table.place(cells.first_row(text)))
        )
    distinct = {number for number in numbers if number is not None}
    return Column(
        name,
        "number",
        "constant" if distinct <= {0, 1} else "threshold",
        is_float=any(number % 1 for number in distinct),
        text_predicate=name if text else None,
        spellings=[],
    )
