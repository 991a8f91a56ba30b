"""Measures of held-out predictions, each with a 95% confidence interval."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.ranking import areas

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def proportion(share: float, n: float) -> Estimate:
    """With Wilson's score interval."""
    pull = _Z**2 / n
    spread = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * spread) / (1 + pull) for sign in (-1, 1))
    return Estimate(share, max(0.0, min(low, share)), min(1.0, max(high, share)))


def design_effect(values: NDArray[Any], groups: NDArray[np.int64] | None) -> float:
    """How many times the variance of a mean grows, if the values of a group are alike.

    Values that never vary cannot tell, so each group is then taken as one trial.
    """
    if groups is None:
        return 1.0
    numbers = np.unique(groups, return_inverse=True)[1]
    gaps, n_groups = values - values.mean(), int(numbers.max()) + 1
    if n_groups == 1 or not gaps.any():
        return len(values) / n_groups
    between = (np.bincount(numbers, gaps) ** 2).sum() * n_groups / (n_groups - 1)
    return max(1.0, float(between / (gaps**2).sum()) * (1 - 1 / len(values)))


def _auroc(area: float, n_positives: int, n_negatives: int, effect: float) -> Estimate:
    """As a proportion of as many trials as give Hanley and McNeil's variance."""
    spread = 1 + (n_positives - 1) * (1 - area) / (2 - area) + (n_negatives - 1) * area / (1 + area)
    return proportion(area, n_positives * n_negatives / spread / effect)


def one_class(
    actual: NDArray[np.bool_],
    predicted: NDArray[np.bool_],
    scores: NDArray[np.float64],
    effect: float = 1.0,
) -> dict[str, Estimate | None]:
    """A measure that the examples leave undefined is None. `auprc` is average precision.

    So many examples count as one trial as the design `effect` says.
    """

    def ratio(hits: int, n: int) -> Estimate | None:
        return proportion(hits / n, n / effect) if n else None

    table, (auroc, auprc) = Confusion.of(actual, predicted), areas(actual, scores)
    p, n = table.tp + table.fn, table.fp + table.tn
    overlap = ratio(table.tp, p + table.fp)  # F1 is 2J / (1 + J) for this proportion J
    return {
        "precision": ratio(table.tp, table.tp + table.fp),
        "recall": ratio(table.tp, p),
        "f1": overlap and Estimate(*(2 * share / (1 + share) for share in overlap)),
        "auroc": _auroc(auroc, p, n, effect) if p and n else None,
        "auprc": proportion(auprc, p / effect) if p else None,
    }
