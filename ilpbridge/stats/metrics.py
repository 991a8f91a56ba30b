"""Measures of held-out predictions, each with a 95% confidence interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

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


def _ratio(hits: int, n: int) -> Estimate | None:
    return proportion(hits / n, n) if n else None


def _f1(table: Confusion) -> Estimate | None:
    """F1 is 2J / (1 + J), where J = tp / (tp + fp + fn) is a proportion."""
    overlap = _ratio(table.tp, table.tp + table.fp + table.fn)
    return overlap and Estimate(*(2 * share / (1 + share) for share in overlap))


def _auroc(area: float, n_positives: int, n_negatives: int) -> Estimate:
    """As a proportion of as many trials as give Hanley and McNeil's variance."""
    spread = 1 + (n_positives - 1) * (1 - area) / (2 - area) + (n_negatives - 1) * area / (1 + area)
    return proportion(area, n_positives * n_negatives / spread)


def one_class(
    actual: NDArray[np.bool_], predicted: NDArray[np.bool_], scores: NDArray[np.float64]
) -> dict[str, Estimate | None]:
    """A measure that the examples leave undefined is None. `auprc` is average precision."""
    table, (auroc, auprc) = Confusion.of(actual, predicted), areas(actual, scores)
    p, n = table.tp + table.fn, table.fp + table.tn
    return {
        "precision": _ratio(table.tp, table.tp + table.fp),
        "recall": _ratio(table.tp, p),
        "f1": _f1(table),
        "auroc": _auroc(auroc, p, n) if p and n else None,
        "auprc": proportion(auprc, p) if p else None,
    }
