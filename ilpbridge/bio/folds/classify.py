"""A fold for each new domain: first its likely classes, and then the rules of their folds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.assess.tabular import Tabular
from ilpbridge.bio.folds.domains import Domain
from ilpbridge.bio.folds.elements import find_elements, measure_domains
from ilpbridge.bio.folds.likeness import likeness
from ilpbridge.bio.folds.one_fold import FoldResult
from ilpbridge.bio.folds.strips import Strip
from ilpbridge.bio.secondary import Chain

LEAST_CHANCE_OF_CLASS = 0.2
_NEIGHBOURS = 25
_VOTERS = 10
_MOST_COMPARED, _AT_ONCE = 20_000, 200


class Verdict(NamedTuple):
    """`fold` is the best supported of those whose rules accept the domain, and `others` the rest.

    `rule` is the one that decided, from 1.
    """

    strip: Strip
    scop_class: str | None = None
    fold: FoldResult | None = None
    support: float | None = None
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
            "support": [each.support for each in found],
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

    known = _thinned(labelled)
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
    new: Sequence[Chain],
    chances: Sequence[dict[str, float]],
    folds: Sequence[FoldResult],
    labelled: Sequence[Domain],
) -> Classified:
    verdicts, supports = [], _supports(new, folds, labelled)
    for chain, own in zip(new, chances, strict=True):
        accepting = [each for each in folds if chain.name in each.matches]
        support = supports[chain.name]
        accepting.sort(key=lambda each: -support[each.fold])
        names = tuple(each.fold for each in accepting)
        if not accepting or not support[names[0]]:
            verdicts.append(Verdict(Strip.of(chain), max(own, key=own.__getitem__), others=names))
            continue
        best, share = accepting[0], round(support[names[0]], 4)
        rule, strip = best.matches[chain.name]
        strip = strip or Strip.of(chain)
        verdicts.append(Verdict(strip, best.fold[0], best, share, rule + 1 or None, names[1:]))
    return Classified(verdicts)


def _supports(
    new: Sequence[Chain], folds: Sequence[FoldResult], labelled: Sequence[Domain]
) -> dict[str, dict[str, float]]:
    """For each accepted domain, each fold's share of the labelled ones that align best with it.

    Rules that were learned from as many negatives as positives accept many domains of other
    folds, so this decides among them.
    """
    found: dict[str, dict[str, float]] = {each.name: defaultdict(float) for each in new}
    accepted = [x for x in new if any(x.name in each.matches for each in folds)]
    known, weights = _thinned(labelled), 1 / np.arange(1, 1 + _VOTERS)
    for start in range(0, len(accepted), _AT_ONCE):
        some = accepted[start : start + _AT_ONCE]
        scores = likeness([each.chain for each in known], some)
        for chain, nearest in zip(some, np.argsort(-scores, axis=0, kind="stable").T, strict=True):
            for voter, weight in zip(nearest, (weights / weights.sum()).tolist(), strict=False):
                found[chain.name][known[voter].fold] += weight
    return found


def _thinned(labelled: Sequence[Domain]) -> Sequence[Domain]:
    return labelled[:: 1 + len(labelled) // _MOST_COMPARED]
