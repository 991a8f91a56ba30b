"""Dates as numbers such as 20240229, which keep their order and can still be read."""

import math
import re
from typing import Literal

import numpy as np
import pandas as pd

from ilpbridge.diagnostics import InputError
from ilpbridge.task.tables.numbers import is_mostly
from ilpbridge.task.tables.table import Cells, Table

Order = Literal["dmy", "mdy", "ymd"]

_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# A year of two digits needs slashes or a month's name, or `1.2.10` would be a date.
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|(?:\d\d?[- ]{_NAME}|{_NAME} \d\d?),?[- ](?:\d{{4}}|\d\d))"
    r"(?:(?:T|,? )\d\d?:\d\d.*)?",
    re.IGNORECASE | re.ASCII,
)
_SURE_FORMS = ("%Y-%m-%d", "%d-%b-%Y", "%b-%d-%Y")
_LAST_SHORT_YEAR, _FIRST_SHORT_YEAR = 29, 69  # between them, Excel and POSIX differ on the century
_FIX = "write the column's dates as in `2024-02-29`, or leave it out with `--ignore`"


def is_dates(cells: Cells) -> bool:
    return is_mostly(cells, lambda text: bool(_DATE.fullmatch(text)))


def _plain(table: Table, name: str, text: str) -> str | None:
    """Its three fields between dashes, with a month's name cut short and the year in full."""
    if not (date := _DATE.fullmatch(text)):
        return None
    fields = [each[:3] if each.isalpha() else each for each in re.split(r"\W+", date[1])]
    if len(fields[0]) < 4 and len(fields[2]) < 4:
        if _LAST_SHORT_YEAR < (year := int(fields[2])) < _FIRST_SHORT_YEAR:
            raise _fault(table, name, text, f"may be in {1900 + year} or {2000 + year}")
        fields[2] = str(year + (2000 if year <= _LAST_SHORT_YEAR else 1900))
    return "-".join(fields)


def _fault(table: Table, name: str, text: str, what: str) -> InputError:
    place = table.place(table.columns[name].first_row(text))
    return InputError("ambiguous-date", f"`{text}` in the column `{name}` {what}", _FIX, place)


def _parsed(plain: list[str | None], forms: tuple[str, ...]) -> list[int | None]:
    texts = pd.Index(plain, dtype=object)
    days = (pd.to_datetime(texts, format=form, errors="coerce") for form in forms)
    numbers = np.fmax.reduce([10_000.0 * x.year + 100 * x.month + x.day for x in days])
    return [None if math.isnan(each) else int(each) for each in numbers.tolist()]


def read_dates(table: Table, name: str, known: Order | None) -> tuple[list[int | None], Order]:
    """For each distinct value, the day that it is, if any; and whether days or months lead.

    The column's own dates decide that, and then the `known` order. With points, days lead.
    """
    values = table.columns[name].values
    plain = [_plain(table, name, text) for text in values]
    dmy, mdy = (_parsed(plain, (*_SURE_FORMS, form)) for form in ("%d-%m-%Y", "%m-%d-%Y"))
    if dmy == mdy:
        return dmy, "ymd"
    rows = list(zip(values, dmy, mdy, strict=True))
    only_dmy = [text for text, one, other in rows if one and (not other or "." in text[:3])]
    only_mdy = [text for text, one, other in rows if other and not one]
    if only_dmy and only_mdy:
        raise _fault(table, name, only_mdy[0], f"has its month first, unlike `{only_dmy[0]}`")
    order = "dmy" if only_dmy else "mdy" if only_mdy else known
    if order not in ("dmy", "mdy"):
        text = next(text for text, one, other in rows if one != other)
        raise _fault(table, name, text, "may have its day or its month first")
    return dmy if order == "dmy" else mdy, order
