"""Where a file's table starts, what separates its cells, and on which lines its records lie."""

import csv
import io
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ilpbridge.diagnostics import InputError, Place

MAX_COLUMNS, MAX_CELLS = 100_000, 200_000_000
_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE = 200
_LEAST_HEADER_SHARE = 0.75  # of the cells that a typical row fills


@dataclass(frozen=True, slots=True)
class Layout:
    """The header is the record at `header_line`. `width` is that of the widest early record."""

    separator: str
    header_line: int
    header: list[str]
    width: int
    has_title: bool


def records(
    text: str, separator: str, path: Path, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each record with its first line."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for record in reader:
            if len(record) > MAX_COLUMNS:
                problem = f"this line has more than {MAX_COLUMNS:,} cells"
                raise InputError("table-too-large", problem, "keep fewer", Place(path, line))
            yield line, record
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            problem = "a quotation mark on this line is not closed where its cell ends"
            fix = 'close it, or write a mark inside a quoted cell twice, as in `"5"" disk"`'
            raise InputError("bad-table", problem, fix, Place(path, line)) from None


def check_size(n_rows: int, width: int, path: Path) -> None:
    if n_rows * width > MAX_CELLS:
        problem = f"{n_rows:,} rows of up to {width:,} cells make more than {MAX_CELLS:,}"
        fix = "keep fewer rows or columns, or mend a line that has too many separators"
        raise InputError("table-too-large", problem, fix, Place(path))


def _filled(record: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in record)


def _sample(text: str, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    found = (each for each in records(text, separator, path) if _filled(each[1]))
    return list(itertools.islice(found, _SAMPLE))


def _regularity(sample: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """A decimal comma splits the rows but not the header, so the true separator splits more."""
    widths = Counter(len(record) for _, record in sample if len(record) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return widths.total() + count, width


def find_layout(text: str, path: Path, known_separator: str = "") -> Layout:
    hint = _EXCEL_HINT.match(text)
    tried = hint[1] if hint else known_separator or _SEPARATORS
    samples = {each: _sample(text, each, path)[bool(hint) :] for each in tried}
    separator = max(samples, key=lambda each: _regularity(samples[each]))
    sample = samples[separator]
    if not sample:
        fix = "give a line of column names, then a line for each row"
        raise InputError("bad-table", "this file is empty", fix, Place(path))
    filled = [_filled(record) for _, record in sample]
    typical = statistics.median_high([count for count in filled if count > 1] or [1])
    # The first column often has no name, if it holds row names.
    line, header = next(
        (line, record)
        for (line, record), count in zip(sample, filled, strict=True)
        if count >= min(2, typical)
        and count + (not record[0].strip()) >= _LEAST_HEADER_SHARE * typical
    )
    width = max(len(record) for _, record in sample)
    return Layout(separator, line, header, width, has_title=line != sample[0][0])


def check_records(text: str, layout: Layout, path: Path) -> int:
    """Refuse the first record that is at fault. Returns the greatest width, if none is."""
    width = layout.width
    for line, record in records(text, layout.separator, path, strict=True):
        if line > layout.header_line and _filled(record[len(layout.header) :]):
            raise InputError(
                "bad-table",
                f"this row has {len(record)} cells, but the header on line {layout.header_line}"
                f" has {len(layout.header)}",
                f"put a cell that holds {layout.separator!r} in quotes, or name every column",
                Place(path, line),
            )
        width = max(width, len(record))
    return width
