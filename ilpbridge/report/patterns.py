"""Frequent queries and association rules: in the terminal, as JSON and as files."""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from ilpbridge.assess.patterns import Associations, Patterns
from ilpbridge.assess.truth import TruthTable
from ilpbridge.report.as_json import message_fields
from ilpbridge.report.tables import records, to_csv
from ilpbridge.report.words import count

MOST_SHOWN = 100


def levels(found: Patterns) -> dict[int, int]:
    """How many queries have each length."""
    return dict(enumerate(np.bincount(found.lengths, minlength=1).tolist()[1:], 1))


def claim(found: Patterns) -> str:
    kind = "frequent" if found.kind == "all" else found.kind
    if found.limits:
        return f"Limits on {', '.join(found.limits)} may have hidden some {kind} queries."
    if found.is_exhausted:
        return f"These are all the {kind} queries that the modes allow."
    if not found.max_length:
        return "The search stopped before the first level was finished."
    length = count(found.max_length, "literal")
    ending = (
        "`--max-length` allows longer ones" if found.status == "complete" else "it then stopped"
    )
    return f"The search found all the {kind} queries of up to {length}; {ending}."


def render(found: Patterns, rules: Associations | None) -> Group:
    return Group(*_sections(found, rules))


def _sections(found: Patterns, rules: Associations | None) -> Iterator[RenderableType]:
    yield Text(f"{found.summary()}\n", "bold")
    if not found and found.max_length:
        yield Text("A lower `--min-frequency` may find some.\n")
    for row in records(found.head(MOST_SHOWN).columns()):
        by_class = ", ".join(f"{row[f'count {name}']:,} {name}" for name in found.class_counts)
        counts = f"% {row['frequency']:.1%}: {count(row['count'], 'example')}"
        yield Text.assemble(
            (f"% {row['english']}\n" if row.get("english") else "", "cyan"),
            (f"{counts} ({by_class})\n" if by_class else f"{counts}\n", "green"),
            f"{row['query']}\n",
        )
    if len(found) > MOST_SHOWN:
        yield Text(f"These are the first {MOST_SHOWN}; `-o queries.csv` saves all.\n", "dim")
    if rules is not None:
        yield Text(f"{rules.summary()}\n", "bold")
        for row in records(rules.head(MOST_SHOWN).columns()):
            lift = f", lift {row['lift']:.2f}" if row["lift"] else ""
            measures = f"% confidence {row['confidence']:.1%}, frequency {row['frequency']:.1%}"
            yield Text.assemble((f"{measures}{lift}\n", "green"), f"{row['if']} => {row['then']}\n")
        if len(rules) > MOST_SHOWN:
            yield Text(f"These are the first {MOST_SHOWN}; `--rules rules.csv` saves all.\n", "dim")
    if found:
        by_length = ", ".join(f"{n:,} of length {length}" for length, n in levels(found).items())
        yield Text(f"Queries: {by_length}.")
    yield Text.assemble((f"Status: {found.status}. ", "bold"), claim(found))
    yield Text(f"Loaded in {found.load_seconds:.2f} s, mined in {found.mine_seconds:.2f} s.", "dim")


def to_json(found: Patterns, rules: Associations | None) -> str:
    fields: dict[str, Any] = {
        "patterns": records(found.columns()),
        **({} if rules is None else {"associations": records(rules.columns())}),
        "examples": len(found.cases.names),
        "min_frequency": found.min_frequency,
        "max_length": found.max_length,
        "exhausted": found.is_exhausted,
        "status": found.status,
        "limits": found.limits,
        "messages": message_fields(found.notices),
        "seconds": {"load": round(found.load_seconds, 4), "mine": round(found.mine_seconds, 4)},
    }
    return json.dumps(fields, ensure_ascii=False)


def as_file(found: Patterns, rules: Associations | None, suffix: str) -> str:
    if suffix.lower() == ".json":
        return f"{to_json(found, rules)}\n"
    return found.theory.text if suffix.lower() == ".pl" else to_csv(found.columns())


def table_file(table: TruthTable, suffix: str) -> str | bytes:
    """CSV, or what `scipy.sparse.load_npz` reads, with the names of its rows and columns."""
    if suffix.lower() != ".npz":
        return to_csv(table.columns())
    from scipy import sparse  # slow to import

    file = io.BytesIO()
    sparse.save_npz(file, table.to_sparse(), compressed=False)
    file.seek(0)
    arrays, file = dict(np.load(file)), io.BytesIO()
    np.savez_compressed(file, **arrays, examples=table.examples, queries=table.queries)
    return file.getvalue()
