"""Files and DataFrames as tables of tidy text."""

import io
import itertools
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import read_text
from ilpbridge.task.tables.arff import read_arff
from ilpbridge.task.tables.layout import Layout, check_records, check_size, find_layout, records
from ilpbridge.task.tables.names import UNNAMED, fold
from ilpbridge.task.tables.options import WORKBOOK_SUFFIXES, is_arff, table_files, unzipped
from ilpbridge.task.tables.table import BLANK, Cells, Table, cell_text, tidy
from ilpbridge.task.tables.totals import find_totals, has_units
from ilpbridge.task.tables.workbook import SEPARATOR, sheet_texts

Source: TypeAlias = Path | pd.DataFrame | Mapping[str, pd.DataFrame]

_MISSING = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?")
)


def read_tables(source: Source, notify: Notify) -> list[Table]:
    if isinstance(source, pd.DataFrame):
        tables = [_from_frame("table", source)]
    elif isinstance(source, Mapping):
        tables = [_from_frame(str(name), frame) for name, frame in source.items()]
    else:
        tables = _in_folder(source, notify) if source.is_dir() else _in_file(source, notify)
    if not tables:
        raise InputError(
            "no-task", "there are no tables", "give CSV files, workbooks or DataFrames"
        )
    seen: dict[str, Table] = {}
    for table in tables:
        if seen.setdefault(fold(table.name), table) is not table:
            problem = f"two tables are named `{table.name}`"
            raise InputError("bad-table", problem, "rename or remove one", table.place())
    return tables


def _in_folder(folder: Path, notify: Notify) -> list[Table]:
    for paths in table_files(folder):
        tables = (table for path in paths for table in _in_file(path, notify))
        if found := [each for each in tables if not _are_predictions(each)]:
            return found
    return []


def _in_file(path: Path, notify: Notify) -> list[Table]:
    """A workbook's only sheet has the name of the file."""
    path = path.absolute()
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return [read_table(path, notify)]
    texts, tables = sheet_texts(path), []
    for name, text in texts.items():
        table = parse_table(text, path.with_name(f"{path.name}[{name}]"), notify, SEPARATOR)
        tables.append(replace(table, name=name if len(texts) > 1 else path.stem, workbook=path))
    return tables


def _are_predictions(table: Table) -> bool:
    """Those saved beside the tables hold the labels, which must not become facts."""
    return [*table.columns][:2] == ["example", "predicted"] and "actual" in table.columns


def _tidied(cells: Cells) -> Cells:
    return cells.renamed([None if v in _MISSING else v for v in map(tidy, cells.values)])


def _named(names: list[str], columns: list[Cells], place: Place | None) -> dict[str, Cells]:
    named: dict[str, Cells] = {}
    seen: dict[str, int] = {}
    for number, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        if name or cells.values:
            name = name or f"{UNNAMED}{number}"
            if (first := seen.setdefault(name, number)) != number:
                problem = f"columns {first} and {number} are both named `{name}`"
                raise InputError("bad-table", problem, "rename or remove one", place)
            named[name] = cells
    return named


def _from_frame(name: str, frame: Any) -> Table:
    if not isinstance(frame, pd.DataFrame):
        problem = f"the table `{name}` is a {type(frame).__name__}"
        raise InputError("bad-table", problem, "give a DataFrame for each name")
    if any(each is not None and each not in frame.columns for each in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for label, series in frame.items():
        try:
            codes, values = pd.factorize(series)
        except TypeError:
            problem = f"the column `{label}` holds lists or other collections"
            fix = "give each item a row of its own, in a related table"
            raise InputError("bad-table", problem, fix) from None
        texts = [cell_text(value) for value in values.tolist()]
        columns.append(_tidied(Cells(codes, texts, pd.api.types.is_numeric_dtype(series))))
    if frame.columns.empty:
        raise InputError("bad-table", f"the table `{name}` is empty", "give it rows and columns")
    return Table(name, _named([tidy(str(each)) for each in frame], columns, None), len(frame))


def table_text(path: Path, what: str = "table") -> str:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        problem, fix = "this is a workbook, not a text file", "save each sheet as `CSV UTF-8`"
        raise InputError("bad-table", problem, fix, Place(path))
    text = read_text(path, what, "check the path, and save the file as `CSV UTF-8`")
    if "\0" in text:
        raise InputError(
            "encoding", "this file is not UTF-8", "save it as `CSV UTF-8`", Place(path)
        )
    return text


def _parse(body: str, separator: str, width: int) -> list[Cells]:
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        frame = pd.read_csv(
            io.StringIO(body),
            sep=separator,
            names=range(width),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    found = (pd.factorize(series.to_numpy()[1:]) for _, series in frame.items())
    return [Cells(codes, values.tolist()) for codes, values in found]


def _read_columns(text: str, layout: Layout, path: Path) -> list[Cells]:
    """pandas reads quickly, and the slower check runs only if there may be a fault to place."""
    body = text.split("\n", layout.header_line - 1)[-1]
    n_lines = body.count("\n") + (not body.endswith("\n"))
    try:
        check_size(n_lines, layout.width, path)
        columns = _parse(body, layout.separator, layout.width)
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        check_size(n_lines, width := check_records(text, layout, path), path)
        columns = _parse(body, layout.separator, width)
    spans_lines = len(columns[0].codes) + 1 < n_lines
    columns = [_tidied(cells) for cells in columns]
    if spans_lines or any(cells.values for cells in columns[len(layout.header) :]):
        check_records(text, layout, path)
    return columns[: len(layout.header)]


def _data_rows(names: list[str], columns: list[Cells]) -> tuple[Any, int | None]:
    """Which records are rows, and the first of any notes that an empty line sets off below."""
    filled = np.sum([cells.codes != BLANK for cells in columns], axis=0)
    is_header = np.ones(len(filled), dtype=np.bool_)
    for name, cells in zip(names, columns, strict=True):
        if name and is_header.any():
            is_header &= cells.codes == (cells.values.index(name) if name in cells.values else -2)
    is_row = (filled > 0) & ~is_header
    end = int(np.flatnonzero(filled > 1).max(initial=-1)) + 1
    if (
        sum(map(bool, names)) > 2
        and 0 < end < len(filled)
        and not filled[end]
        and is_row[end:].any()
    ):
        note = end + int(np.argmax(is_row[end:]))
        is_row[end:] = False
        return is_row, note
    return is_row, None


def read_table(path: Path, notify: Notify) -> Table:
    text = table_text(path)
    if is_arff(path):
        return read_arff(text, path)
    return parse_table(text, path, notify)


def parse_table(
    text: str, path: Path, notify: Notify, separator: str = "", *, has_replicates: bool = False
) -> Table:
    """If it `has_replicates`, columns may share a name, and the second of `A` is called `A (2)`."""
    if re.match(r"\s*```", text):  # pasted with its fences, of which the first is as a title
        text = text.rstrip().removesuffix("```")
    layout = find_layout(text, path, separator)
    header = Place(path, layout.header_line)
    names, columns = [tidy(name) for name in layout.header], _read_columns(text, layout, path)
    is_row, note = _data_rows(names, columns)

    def line_of(record: int) -> int:
        lines = (line for line, _ in records(text, layout.separator, path) if line > header.line)
        return next(itertools.islice(lines, record, None), 0)

    def skipped(message: str, line: int) -> None:
        notify(Diagnostic("note", "skipped-lines", message, "", Place(path, line)))

    if layout.has_title:
        skipped("this line is taken as the header, and the text above it is skipped", header.line)
    if note is not None:
        message = "the text from here on is taken as a note below the table, and is skipped"
        skipped(message, line_of(note))
    if has_units(columns, is_row):
        is_row[0] = False
        skipped("this row is taken as the columns' units, and is skipped", line_of(0))
    if totals := find_totals(columns, is_row):
        is_row[totals] = False
        more = f", as are {len(totals) - 1:,} more" * (len(totals) > 1)
        skipped(f"this row is taken as a total, and is skipped{more}", line_of(totals[0]))
    for name in {*filter(None, names)} if has_replicates else ():
        places = [place for place, own in enumerate(names) if own == name]
        for number, place in enumerate(places[1:], 2):
            names[place] = f"{name} ({number})"
    if not is_row.all():
        columns = [cells.only(is_row) for cells in columns]
    kept = np.flatnonzero(is_row)
    return Table(
        unzipped(path).stem,
        _named(names, columns, header),
        len(kept),
        path,
        layout.separator,
        lambda row: line_of(int(kept[row])),
    )
