"""Hits from the tables that BLAST, DIAMOND, MMseqs2 and HMMER write."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ilpbridge.bio.fasta import Record, short_name
from ilpbridge.bio.search.hits import HIT, as_frame, best_first
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import open_text

_FIX = "give BLAST's `-outfmt 6` or `7`, MMseqs2's `.m8`, or HMMER's `--tblout` or `--domtblout`"
# The columns of the query, target, E-value, bits, identity, and the query's start and end.
_Layout = tuple[int | None, ...]
_BLAST: _Layout = (0, 1, 10, 11, 2, 6, 7)
_HMMER: _Layout = (2, 0, 4, 5, None, None, None)
_HMMER_DOMAINS: _Layout = (3, 0, 6, 7, None, 15, 16)
_HEADINGS = (
    r"query( (acc(\.ver|\.)?|id))?|qseqid|qacc(ver)?",
    r"(subject|target)( (acc(\.ver|\.)?|id))?|sseqid|sacc(ver)?",
    r"e[-_ ]?value",
    r"bits|bit ?score",
    r"% identity|[pf]ident",
    r"q\.? ?start",
    r"q\.? ?end",
)
_Row = tuple[str, str, float, float, float, int, int]


def read_hits(
    paths: Sequence[Path],
    queries: Mapping[str, Record],
    database: Mapping[str, Record],
    notify: Notify,
) -> pd.DataFrame:
    """As `find_hits` gives them. Of a pair's rows the first counts, which is its first round's."""
    query_places, target_places = _places(queries), _places(database)
    found = defaultdict(list)
    for path in paths:
        strays: dict[str, tuple[str, int]] = {}
        n_kept = 0
        with open_text(path, "table of hits", _FIX) as file:
            rows = list(_rows(file, path))
        scale = 100 if any(row[4] > 1 for _, row in rows) else 1  # MMseqs2 gives shares
        for line, (query, target, evalue, bits, identity, *ends) in rows:
            own = query_places.get(query, query_places.get(short_name(query)))
            other = target_places.get(target, target_places.get(short_name(target)))
            if own is None:
                strays.setdefault("queries", (query, line))
            elif other is None:
                strays.setdefault("database", (target, line))
            else:
                n_kept += 1
                found[own].append((other, evalue, bits, identity / scale, *ends))
        for where, (name, line) in sorted(strays.items()):
            problem = f"`{name}` is not in the {where}"
            fix = "give the FASTA files that the search was run on"
            if not n_kept:
                raise InputError("unknown-hits", problem, fix, Place(path, line))
            problem += f"; in all, {len(rows) - n_kept:,} of {len(rows):,} rows are skipped"
            notify(Diagnostic("warning", "unknown-hits", problem, fix, Place(path, line)))
    hits = [best_first(np.array(found[place], HIT), None) for place in range(len(queries))]
    return as_frame(list(queries), hits, list(database))


def _places(records: Mapping[str, Record]) -> dict[str, int]:
    by_word = {record.word: place for place, record in enumerate(records.values())}
    return by_word | {name: place for place, name in enumerate(records)}


def _rows(lines: Iterable[str], path: Path) -> Iterator[tuple[int, _Row]]:
    layout: _Layout | None = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("# Fields:"):
            layout = _named_layout(line.removeprefix("# Fields:").split(","))
        if line.startswith(("#", "Search has CONVERGED")) or not (cells := _cells(line))[0]:
            continue
        if "value" in line.lower() and (named := _named_layout(cells)):
            layout = named
            continue
        try:
            yield number, _row(cells, layout or _plain_layout(cells))
        except (ValueError, IndexError, OverflowError):
            problem = "this line is not a hit with a query, a target and an E-value"
            raise InputError("bad-hits", problem, _FIX, Place(path, number)) from None


def _cells(line: str) -> list[str]:
    """HMMER's columns are padded with spaces, and its last is free text."""
    first = line.partition(" ")[0]
    separator = next((each for each in "\t;," if each in first), None)
    return [cell.strip(' "') for cell in line.split(separator)] or [""]


def _named_layout(headings: Sequence[str]) -> _Layout | None:
    names = [heading.strip().lower() for heading in headings]
    layout = tuple(
        next((column for column, name in enumerate(names) if re.fullmatch(pattern, name)), None)
        for pattern in _HEADINGS
    )
    return None if None in layout[:3] else layout


def _plain_layout(cells: Sequence[str]) -> _Layout:
    """HMMER gives the query's accession or `-` where the others have a number."""
    if len(cells) >= 22 and not cells[4][:1].isdigit():
        return _HMMER_DOMAINS
    return _HMMER if len(cells) >= 18 and not cells[3].isdigit() else _BLAST


def _row(cells: Sequence[str], layout: _Layout) -> _Row:
    query, target, *numbers = ("nan" if column is None else cells[column] for column in layout)
    evalue, bits, identity, *ends = (float(each.replace(",", ".")) for each in numbers)
    start, end = (0 if math.isnan(each) else int(each) for each in ends)
    if not evalue >= 0 or any(abs(each) >= 2**31 for each in (bits, identity, start, end)):
        raise ValueError
    return query, target, evalue, bits, identity, start, end
