"""Homology Induction's hits: in the terminal, as JSON and as files."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from ilpbridge.bio.homology.result import Homology, Query
from ilpbridge.report.as_json import message_fields, score_fields
from ilpbridge.report.tables import records, to_csv
from ilpbridge.report.terminal import grid, rule_text
from ilpbridge.report.words import count

RANKINGS = {"search": "Search alone", "all": "All facts", "sequence": "Sequence facts"}
HEADINGS = ("AUROC", "Shipped weight", "Accuracy", "χ² test, p")
_MOST_QUERIES, _MOST_HITS = 10, 5


def figures(found: Homology) -> dict[str, list[str]]:
    """For each ranking, a cell under each of `HEADINGS`."""
    return {
        RANKINGS[name]: [
            f"{each.auroc:.3f}",
            "" if name == "search" else f"{each.shipped_auroc:.3f}",
            f"{each.confusion.accuracy:.1%}",
            "" if name == "search" else f"{each.chi_square(found.scored['search']):.2g}",
        ]
        for name, each in found.scored.items()
    }


def about_figures(found: Homology) -> str:
    table = found.scored["search"].confusion
    return (
        f"On {count(table.total, 'twilight pair')} of known class, {table.tp + table.fn:,} of them"
        " true. A query's weight and threshold come from other superfamilies' pairs or, if those"
        " are few, are the shipped ones. The χ² test compares the accuracy with the search's."
    )


def about_query(query: Query, n_promoted: int) -> str:
    if query.status == "no-hits":
        return "no hits but itself" if query.n_sure + query.n_twilight else "no hits"
    counts = f"{count(query.n_sure, 'sure hit')}, {query.n_twilight:,} in the twilight zone"
    if query.status == "no-rules":
        return f"{counts}; no rule, so the search's order stands"
    return f"{counts}, {n_promoted:,} promoted"


def about_hit(row: dict[str, Any]) -> str:
    return (
        f"E-value {row['evalue']:.2g}, score {row['score']:.2f},"
        f" rank {row['search_rank']:,} → {row['rank']:,}{', accepted' * row['accepted']}"
    )


def render(found: Homology) -> Group:
    return Group(*_sections(found))


def _sections(found: Homology) -> Iterator[RenderableType]:
    is_cut = len(found.queries) > _MOST_QUERIES
    for query, rows in list(found.promoted())[:_MOST_QUERIES]:
        yield Text.assemble((query.name, "bold"), f": {about_query(query, len(rows))}\n")
        is_cut |= len(rows) > _MOST_HITS
        for _, alike in groupby(rows[:_MOST_HITS], key=lambda row: row["rule"].text):
            for row in alike:
                yield Text.assemble("% ", (row["target"], "bold"), f": {about_hit(row)}")
            yield rule_text(row["rule"])
    yield Text(f"{found.summary()}.", "bold")
    if is_cut:
        yield Text("Only the first are shown; `-o hits.csv` saves all.", "dim")
    if found.scored:
        table = grid(["Ranking", *HEADINGS], ([x, *own] for x, own in figures(found).items()))
        yield from (Text(), table, Text(about_figures(found)))
    yield Text(times(found), "dim")


def times(found: Homology) -> str:
    form = "Read in {load:.1f} s, searched in {search:.1f} s, learned in {learn:.1f} s."
    return form.format(**found.seconds)


def _columns(found: Homology) -> dict[str, list[Any]]:
    frame = found.to_frame().round({"score": 3, "sequence_score": 3})
    return {
        str(k): v
        for k, v in frame.astype(object).where(frame.notna(), None).to_dict("list").items()
    }


def to_json(found: Homology) -> str:
    queries: dict[str, dict[str, Any]] = {
        each.name: {"query": each.name, "status": each.status, "sure": [], "twilight": []}
        for each in found.queries
    }
    for row in records(_columns(found)):
        own, zone = queries[row.pop("query")], row.pop("zone")
        if zone != "no hits":
            own[zone].append(row if zone == "twilight" else row["target"])
    scored = found.scored.items()
    fields: dict[str, Any] = {}
    if scored:
        fields = {
            "auroc": found.auroc,
            "shipped_auroc": {name: each.shipped_auroc for name, each in scored},
            "shipped_accuracy": {name: each.shipped_accuracy for name, each in scored},
            "accuracy": {name: each.confusion.accuracy for name, each in scored},
            "chi_square": {n: x.chi_square(found.scored["search"]) for n, x in list(scored)[1:]},
            "confusion": {name: score_fields(each.confusion) for name, each in scored},
            "roc": {name: each.roc() for name, each in scored},
            "settings": {name: each.setting._asdict() for name, each in scored},
        }
    fields |= {
        "queries": list(queries.values()),
        "messages": message_fields(found.notices),
        "seconds": {name: round(value, 4) for name, value in found.seconds.items()},
    }
    return json.dumps(fields, ensure_ascii=False)


def as_file(found: Homology, suffix: str) -> str:
    if suffix.lower() == ".json":
        return f"{to_json(found)}\n"
    return found.theory if suffix.lower() == ".pl" else to_csv(_columns(found))
