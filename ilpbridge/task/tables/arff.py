"""Weka's ARFF files as tables, with the `hierarchical` attribute that Clus adds.

scipy and liac-arff read neither that attribute nor all of Weka's own rows and types.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.task.tables.names import suggestion
from ilpbridge.task.tables.options import unzipped
from ilpbridge.task.tables.table import Attribute, Cells, Table, cell_text, tidy
from ilpbridge.task.targets import LEVEL_MARK, UNKNOWN, build_hierarchy, split_classes

MAX_CELLS = 30_000_000
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w+)(.*)", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(.)")
_KINDS = {
    **dict.fromkeys(("numeric", "real", "integer"), "numeric"),
    **dict.fromkeys(("string", "date", "key"), "string"),
    "hierarchical": "hierarchical",
    "{": "nominal",
}
_ROOT = "root"  # what Clus calls the top of a DAG, which is no class

Lines = Iterator[tuple[Place, str]]


def read_arff(text: str, path: Path) -> Table:
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((Place(path, n), line) for n, line in stripped if line.strip(",") and line[0] != "%")
    attributes = _header(lines, path)
    data = list(lines)
    if len(data) * len(attributes) > MAX_CELLS:
        problem = f"{len(data):,} rows of {len(attributes):,} attributes are too many"
        fix = f"keep their product under {MAX_CELLS:,}, by leaving out some of either"
        raise InputError("table-too-large", problem, fix, Place(path))
    zeros = [_zero(each) for each in attributes.values()]
    rows = np.empty((len(data), len(zeros)), dtype=object)
    for number, (place, line) in enumerate(data):
        rows[number] = _sparse(line, zeros, place) if line[0] == "{" else _dense(line, zeros, place)
    places = [place for place, _ in data]
    columns = {}
    for (name, attribute), written in zip(attributes.items(), rows.T, strict=True):
        codes, values = pd.factorize(written)
        cells = Cells(codes, values.tolist(), attribute.kind == "numeric")
        if attribute.kind == "numeric":
            columns[name] = _numbers(name, cells, places)
            continue
        columns[name] = cells = cells.renamed(list(map(_value, cells.values)))
        if attribute.kind == "hierarchical":
            attributes[name] = attribute = _with_classes(attribute, cells)
        _check_declared(name, attribute, cells, places)
    stem = unzipped(path).stem
    return Table(stem, columns, len(rows), path, ",", lambda row: places[row].line, attributes)


def _fault(problem: str, fix: str, place: Place) -> InputError:
    return InputError("bad-arff", problem, fix, place)


def _header(lines: Lines, path: Path) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for place, line in lines:
        keyword = line.split(None, 1)[0].lower()
        if keyword == "@data" and attributes:
            return attributes
        if found := _ATTRIBUTE.match(line):
            name = _value(found[1]) or found[1]
            if name in attributes:  # which Clus allows
                name += f" (column {1 + len(attributes)})"
            attributes[name] = _attribute(found[2].lower(), found[3], place)
        elif keyword != "@relation":
            fix = "write `@attribute NAME TYPE` for each column, and then `@data`"
            raise _fault("this line declares no attribute", fix, place)
    raise _fault("there is no `@data` line", "put one between the header and the rows", Place(path))


def _attribute(word: str, rest: str, place: Place) -> Attribute:
    if (kind := _KINDS.get(word)) is None:
        fix = "the types are `numeric`, `{a,b}`, `string`, `date` and `hierarchical`"
        fix += "; quote a name that has spaces"
        raise _fault(f"`{word}` is not a type that can be read", fix, place)
    if kind == "nominal":
        tokens = _tokens(rest)
        if tokens[-1:] != ["}"]:
            raise _fault("this list of values does not end", "close it with `}`", place)
        inside = rest.partition("}")[0]
        listed = inside.split(",") if "," in inside and _is_plain(inside) else tokens[:-1]
    else:
        listed = _tokens(rest) if kind == "hierarchical" else []
    return Attribute(kind, tuple(dict.fromkeys(filter(None, map(_value, listed)))))


def _is_plain(text: str) -> bool:
    return not any(mark in text for mark in "'\"%{")


def _tokens(text: str) -> list[str]:
    """As for Weka, white space separates them as a comma does."""
    return [each for each in _TOKEN.findall(text) if each[0] != "%"]


def _value(token: str) -> str | None:
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] in "'\"":
        return tidy(_ESCAPE.sub(lambda m: " " if m[1] in "tnr" else m[1], token[1:-1])) or None
    return None if token in ("", UNKNOWN) else tidy(token)


def _zero(attribute: Attribute) -> str:
    """What a sparse row means by leaving the attribute out."""
    if attribute.kind == "nominal" and attribute.values:
        return "'" + attribute.values[0].replace("\\", "\\\\") + "'"
    return "0" if attribute.kind == "numeric" else UNKNOWN


def _dense(line: str, zeros: list[str], place: Place) -> list[str]:
    cells = line.split(",")
    if not _is_plain(line) or len(cells) == 1:
        cells = _tokens(line)
    elif not any(cells[len(zeros) :]):  # commas at the end
        del cells[len(zeros) :]
    _refuse_weight(cells, place)
    if len(cells) != len(zeros):
        problem = f"this row has {len(cells):,} values, for {len(zeros):,} attributes"
        raise _fault(problem, "separate them by commas, and write `?` for one not known", place)
    return cells


def _sparse(line: str, zeros: list[str], place: Place) -> list[str]:
    tokens, cells = _tokens(line)[1:], zeros.copy()
    _refuse_weight(tokens, place)
    indices = tokens[:-1:2]
    is_whole = tokens[-1:] == ["}"] and len(tokens) % 2 and all(map(str.isdecimal, indices))
    if not is_whole or max(map(float, indices), default=0) >= len(cells):
        fix = f"write `{{INDEX VALUE, INDEX VALUE}}`, with indices from 0 to {len(cells) - 1}"
        raise _fault("cannot read this sparse row", fix, place)
    for index, value in zip(indices, tokens[1::2], strict=True):
        cells[int(float(index))] = value
    return cells


def _refuse_weight(tokens: list[str], place: Place) -> None:
    if tokens[-3::2] == ["{", "}"]:
        raise _fault("this row has a weight", "remove it, or repeat the row instead", place)


def _numbers(name: str, cells: Cells, places: list[Place]) -> Cells:
    texts: list[str | None] = []
    for written in cells.values:
        text = written.strip(" \t'\"")
        try:
            number = math.nan if text in ("", UNKNOWN) else float(text)
        except ValueError:
            number = math.inf
        if math.isinf(number):
            problem = f"`{text}` is not a number, but the attribute `{name}` is numeric"
            raise _fault(problem, "correct it, or write `?`", places[cells.first_row(written)])
        # A long identifier would lose its last digits as a float.
        is_long = abs(number) >= 1e15 and text.isdecimal()
        texts.append(text if is_long else None if math.isnan(number) else cell_text(number))
    return cells.renamed(texts)


def _with_classes(attribute: Attribute, cells: Cells) -> Attribute:
    """A DAG lists `parent/child` and its rows have bare names. A tree has paths in both."""
    steps = [each.split(LEVEL_MARK) for each in attribute.values]
    is_dag = {*map(len, steps)} == {2} and not any(LEVEL_MARK in each for each in cells.values)
    if not is_dag:
        return Attribute(attribute.kind, build_hierarchy(attribute.values, None).names)
    links = tuple((child, parent) for parent, child in steps if parent != _ROOT)
    return Attribute(attribute.kind, tuple({x: None for pair in steps for x in pair}), links)


def _check_declared(name: str, attribute: Attribute, cells: Cells, places: list[Place]) -> None:
    declared = set(attribute.values)
    for text in cells.values if declared else ():
        for value in split_classes(text) if attribute.kind == "hierarchical" else [text]:
            if value not in declared:
                fix = "correct or declare it; " + suggestion(value, attribute.values, "values")
                problem = f"the attribute `{name}` does not declare `{value}`"
                raise _fault(problem, fix, places[cells.first_row(text)])
