"""Small tables that may have no header and any separator: lists of names, pairs and maps."""

import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.task.tables.layout import check_size, find_layout, records
from ilpbridge.task.tables.read import table_text
from ilpbridge.task.tables.table import tidy

_COMMENT = re.compile(r'^"?(?:[#!]|sep=|```).*', re.MULTILINE)
_SAMPLE = 200


def read_columns(path: Path, what: str, *, comments: bool = True) -> pd.DataFrame:
    """Tidy text, with `""` for a blank. Columns count from 0, and the index has each row's line.

    Cells are separated by tabs, commas, semicolons or bars, or else by spaces. Rows may differ in
    length. Empty rows are left out, and so are `comments`, which start with `#` or `!`. A title or
    a header is a row like any other, which the caller knows by its holding no identifier.
    """
    text = table_text(path, what)
    text = _COMMENT.sub("", text) if comments else text
    if not text.strip(" \n\t,;|"):
        raise InputError("bad-table", f"this {what} is empty", "check the path", Place(path))
    separator = find_layout(text, path).separator
    lines = list(itertools.islice(filter(str.strip, text.split("\n")), _SAMPLE))
    if 2 * sum(separator in line for line in lines) < len(lines):
        separator = " "
    numbers, rows = zip(*records(text, separator, path, strict=True), strict=True)
    widths = np.array(list(map(len, rows)))
    check_size(len(rows), int(widths.max()), path)
    codes, values = pd.factorize(np.array(list(itertools.chain(*rows)), dtype=object))
    cells = np.full((len(rows), widths.max()), "", dtype=object)
    is_given = np.arange(widths.max()) < widths[:, None]
    cells[is_given] = np.array(list(map(tidy, values)), dtype=object)[codes]
    is_filled = cells != ""
    frame = pd.DataFrame(cells, index=pd.Index(numbers, name="line"), dtype=object)
    width = 1 + np.flatnonzero(is_filled.any(axis=0)).max(initial=0)
    return frame.iloc[is_filled.any(axis=1), :width]
