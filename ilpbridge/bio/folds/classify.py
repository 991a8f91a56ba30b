"""A fold for each new domain: first its likely classes, and then the rules of their folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.assess.tabular import Tabular
from ilpbridge.bio.folds.domains import Domain
from ilpbridge.bio.folds.elements import find_elements, measure_domains
from ilpbridge.bio.folds.one_fold import FoldResult
from ilpbridge.bio.folds.strips import Strip
from ilpbridge.bio.secondary import Chain

LEAST_CHANCE_OF_CLASS = 0.2
_NEIGHBOURS = 25
_MOST_COMPARED = 20_000


class Verdict(NamedTuple):
    """`fold` is the likeliest of those whose rules accept the domain, and `others` the rest.

    `rule` is the one that decided, from 1.
    """

    strip: Strip
    scop_class: str | None = None
    fold: FoldResult | None = None
    probability: float | None = None
    rule: int | None = None
    others: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Classified(Tabular):
    verdicts: list[Verdict]

    def columns(self) -> dict[str, Sequence[Any]]:
        found = self.verdicts
        return {
            "domain": [each.strip.domain for each in found],
            "residues": [each.strip.n_residues for each in found],
            "elements": ["".join(kind for kind, _, _ in each.strip.elements) for each in found],
            "class": [each.scop_class for each in found],
            "fold": [each.fold and each.fold.fold for each in found],
            "name": [each.fold and each.fold.name for each in found],
            "probability": [each.probability for each in found],
            "rule": [each.rule for each in found],
            "also": [" ".join(each.others) for each in found],
        }

    def summary(self) -> str:
        n_placed = sum(each.fold is not None for each in self.verdicts)
        return f"a fold for {n_placed:,} of {len(self.verdicts):,} domains"


def class_chances(labelled: Sequence[Domain], new: Sequence[Chain]) -> list[dict[str, float]]:
    """By new domain and class: the class's share of the nearest in size and content.

    A fold's rules only tell it from its own class, so they are not asked about the others.
    """
    if not new:
        return []
    from sklearn.neighbors import KNeighborsClassifier

    known = labelled[:: 1 + len(labelled) // _MOST_COMPARED]
    classes = [each.fold[0] for each in known]
    nearest = KNeighborsClassifier(min(_NEIGHBOURS, 1 + int(len(known) ** 0.5) // 2))
    nearest.fit(_content([each.chain for each in known]), classes)
    names, shares = nearest.classes_.tolist(), nearest.predict_proba(_content(new)).tolist()
    return [dict(zip(names, row, strict=True)) for row in shares]


def _content(chains: Sequence[Chain]) -> np.ndarray:
    """On scales where a step of 1 matters about as much in each."""
    own = measure_domains(chains, find_elements(chains))
    alternation = own.strand_helix_strand / (own.strands + 1)
    columns = [
        own.helix_percent / 10,
        own.strand_percent / 7,
        5 * alternation,
        2 * np.log(own.residues),
    ]
    return np.column_stack(columns)


def classify(
    new: Sequence[Chain], chances: Sequence[dict[str, float]], folds: Sequence[FoldResult]
) -> Classified:
    verdicts = []
    for chain, own in zip(new, chances, strict=True):
        accepting = [
            (own[each.fold[0]] * match.probability, each, match)
            for each in folds
            if (match := each.matches.get(chain.name))
        ]
        if not accepting:
            verdicts.append(Verdict(Strip.of(chain), max(own, key=own.__getitem__)))
            continue
        (chance, best, match), *rest = sorted(accepting, key=lambda each: -each[0])
        rule, others = match.rule + 1 or None, tuple(each.fold for _, each, _ in rest)
        strip = match.strip or Strip.of(chain)
        verdicts.append(Verdict(strip, best.fold[0], best, round(float(chance), 4), rule, others))
    return Classified(verdicts)
