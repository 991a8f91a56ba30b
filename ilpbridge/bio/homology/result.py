"""What Homology Induction found."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import RuleResult
from ilpbridge.bio.homology.ranking import PREFIXES
from ilpbridge.bio.homology.task import theory_text
from ilpbridge.bio.homology.weights import Scored
from ilpbridge.diagnostics import Diagnostic


class Query(NamedTuple):
    """`rules` are those from database entries, and then those from sequence.

    It has `no-hits` if it finds nothing but itself. With `no-rules` the search's order stands.
    """

    name: str
    status: Literal["ranked", "no-rules", "no-hits"]
    n_sure: int
    n_twilight: int
    rules: list[RuleResult]


@dataclass(frozen=True, slots=True)
class Homology:
    """`twilight` is as `rerank` gives it. `scored` has each ranking, if the truth is known."""

    queries: list[Query]
    sure: pd.DataFrame
    twilight: pd.DataFrame
    scored: dict[str, Scored]
    seconds: dict[str, float]
    notices: list[Diagnostic] = field(default_factory=list)
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def auroc(self) -> dict[str, float]:
        return {name: each.auroc for name, each in self.scored.items()}

    @property
    def theory(self) -> str:
        return theory_text([rule for query in self.queries for rule in query.rules])

    def summary(self) -> str:
        n_promoted = self.twilight["rule"].notna().sum()
        n_queries = f"{len(self.queries):,} quer{'y' if len(self.queries) == 1 else 'ies'}"
        return (
            f"{n_queries}; sure hits: {len(self.sure):,}; in the twilight zone:"
            f" {len(self.twilight):,}, of which the rules promote {n_promoted:,}"
        )

    def __repr__(self) -> str:
        return f"<Homology: {self.summary()}>"

    def ranked(self) -> pd.DataFrame:
        """The twilight hits in their new order. Ranks count from a query's first sure hit."""
        frame = self.twilight.copy()
        before = frame["query"].map({each.name: each.n_sure for each in self.queries})
        for prefix in PREFIXES.values():
            scores = frame.groupby("query", sort=False)[f"{prefix}score"]
            frame[f"{prefix}rank"] = (before + scores.rank("first", ascending=False)).astype(int)
        return frame.iloc[np.lexsort((frame["rank"], pd.factorize(frame["query"])[0]))]

    def promoted(self) -> Iterator[tuple[Query, list[dict[Any, Any]]]]:
        """Each query, with the rows of `ranked` that a rule promotes."""
        ranked = self.ranked()
        rows: dict[str, list[dict[Any, Any]]] = {each.name: [] for each in self.queries}
        for row in ranked[ranked["rule"].notna()].to_dict("records"):
            rows[row["query"]].append(row)
        return ((each, rows[each.name]) for each in self.queries)

    def to_frame(self) -> pd.DataFrame:
        """A row for each hit, best first, and one for a query that has none."""
        twilight = self.ranked().assign(zone="twilight")
        for prefix in ("", "sequence_"):
            rules = twilight[f"{prefix}rule"]
            twilight[f"{prefix}english"] = [rule and rule.english for rule in rules]
            twilight[f"{prefix}rule"] = [rule and rule.text for rule in rules]
        ranks = self.sure.groupby("query", sort=False).cumcount() + 1
        sure = self.sure.assign(zone="sure", accepted=True, sequence_accepted=True)
        sure = sure.assign(**{f"{prefix}rank": ranks for prefix in PREFIXES.values()})
        lonely = [each.name for each in self.queries if not each.n_sure + each.n_twilight]
        frame = pd.concat([sure, twilight, pd.DataFrame({"query": lonely, "zone": "no hits"})])
        places = frame["query"].map({each.name: n for n, each in enumerate(self.queries)})
        names = [name for name in _COLUMNS if name != "truth" or twilight["truth"].notna().any()]
        frame = frame.iloc[np.argsort(places.to_numpy(), kind="stable")][names]
        return frame.astype({name: _COLUMNS[name] for name in names}).reset_index(drop=True)


_COLUMNS = {
    "query": "object",
    "target": "object",
    "zone": "object",
    "evalue": "float64",
    "search_rank": "Int64",
    **{
        prefix + name: kind
        for prefix in ("", "sequence_")
        for name, kind in (
            ("rank", "Int64"),
            ("score", "float64"),
            ("accepted", "boolean"),
            ("rule", "object"),
            ("english", "object"),
        )
    },
    "truth": "boolean",
}
