"""Tests of whether predictions are better than others, or than chance. Each gives a p-value.

Counts are divided by the design `effect` of any groups, as Rao and Scott correct them.
SciPy is imported late, and without `scipy.stats`, which takes longer than learning a small task.
"""

import numpy as np
from numpy.typing import NDArray

from ilpbridge.stats.confusion import Confusion


def at_least(hits: int, n: int, chance: float) -> float:
    """One-sided, for so many hits in `n` tries."""
    from scipy.special import bdtrc

    return float(bdtrc(hits - 1, n, chance))


def mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_], effect: float = 1.0) -> float:
    """Exact and two-sided, from whether each of two classifiers is right on each example."""
    wins = [round(int(each.sum()) / effect) for each in (first & ~second, second & ~first)]
    return min(1.0, 2 * at_least(max(wins), sum(wins), 0.5))


def chi_square(table: Confusion, effect: float = 1.0) -> float:
    """That predicted and actual classes are independent, with Yates's correction for two."""
    from scipy.special import chdtrc

    counts = np.array(table.counts) / effect
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gaps = (np.abs(counts - expected) - 0.5 * (freedom == 1)).clip(0)
    return float(chdtrc(freedom, (gaps**2 / expected).sum())) if freedom else 1.0


def binomial(table: Confusion, chance: float, effect: float = 1.0) -> float:
    """One-sided, that the accuracy is no more than `chance`."""
    return at_least(round(table.correct / effect), round(table.total / effect), chance)
