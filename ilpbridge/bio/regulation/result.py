"""What a regulation study found."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result
from ilpbridge.assess.tabular import Tabular
from ilpbridge.bio.regulation.genes import Match
from ilpbridge.bio.regulation.inputs import Inputs
from ilpbridge.bio.regulation.protocol import Protocol
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit

_KINDS = {
    "expression": "regulator",
    "hasTFBS": "site",
    "interacts": "partner",
    "category": "category",
}
# A predicate, and its first argument that is no variable, unless it has none.
_TEST = re.compile(r"(\w+)\((?:[A-Z_]\w*, )?(?:'((?:[^'\\]|\\.)*)'|([^A-Z_,()][^,()]*))")


class Step(NamedTuple):
    """A row of the ablation: the held-out accuracy, or R², with these sources."""

    sources: tuple[str, ...]
    accuracy: float


class Influence(NamedTuple):
    """A regulator, site, partner or category, and its tests' `share` of what all tests gain."""

    kind: str
    identifier: str
    name: str
    share: float


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Regulation(Tabular):
    """`result` is the model from all sources. The ablation starts with none, and ends with all.

    `names` has the standard name of each gene, and the title of each category, that has one.
    """

    result: Result
    protocol: Protocol
    ablation: list[Step]
    influences: list[Influence]
    matches: list[Match]
    names: dict[str, str]

    @property
    def recipe(self) -> Recipe:
        return self.result.recipe

    @property
    def held_out(self) -> Confusion | Fit:
        assert self.result.test
        return self.result.test

    @property
    def accuracy(self) -> float:
        return self.held_out.accuracy

    def columns(self) -> dict[str, Sequence[Any]]:
        return {name: [getattr(x, name) for x in self.influences] for name in Influence._fields}

    def summary(self) -> str:
        return f"{self.held_out.headline} on held-out {self.protocol.hold_out}"


def baseline(result: Result) -> float:
    """The held-out score of always predicting the commonest training level, or the mean."""
    train, test = result.train, result.test
    if isinstance(train, Confusion) and isinstance(test, Confusion):
        sizes = list(map(sum, train.counts))
        return sum(test.counts[sizes.index(max(sizes))]) / test.total
    return (test.baseline["r2"] if isinstance(test, Fit) else None) or 0.0


def names_in(inputs: Inputs) -> dict[str, str]:
    genes, categories = inputs.expression.genes, inputs.categories
    names = dict(zip(genes.ids, genes.names, strict=True))
    if categories:
        names |= zip(categories.hierarchy.names, categories.titles, strict=True)
    return {key: name for key, name in names.items() if name and name != key}


def influences(result: Result, names: dict[str, str]) -> list[Influence]:
    """The greatest first."""
    shares: dict[tuple[str, str], float] = defaultdict(float)
    model = result.model
    for query, share in zip(model.queries, model.importances, strict=False) if model else ():
        if test := _TEST.match(query.literals[1]):
            shares[_KINDS[test[1]], test[3] or re.sub(r"\\(.)", r"\1", test[2])] += share
    found = [Influence(k, key, names.get(key, ""), round(x, 6)) for (k, key), x in shares.items()]
    return sorted(found, key=lambda each: -each.share)
