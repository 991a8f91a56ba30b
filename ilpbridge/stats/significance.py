"""Tests of whether predictions are better than others, or than chance. Each gives a p-value.

SciPy is imported late, and without `scipy.stats`, which takes longer than learning a small task.
"""

import numpy as np
from numpy.typing import NDArray

from ilpbridge.stats.confusion import Confusion


def at_least(hits: int, n: int, chance: float) -> float:
    """One-sided, for so many hits in `n` tries."""
    from scipy.special import bdtrc

    return float(bdtrc(hits - 1, n, chance))


def mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """Exact and two-sided, from whether each of two classifiers is right on each example."""
    wins = int((first & ~second).sum()), int((second & ~first).sum())
    return min(1.0, 2 * at_least(max(wins), sum(wins), 0.5))


def chi_square(table: Confusion) -> float:
    """That predicted and actual classes are independent, with Yates's correction for two."""
    from scipy.special import chdtrc

    counts = np.array(table.counts)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gaps = (np.abs(counts - expected) - 0.5 * (freedom == 1)).clip(0)
    return float(chdtrc(freedom, (gaps**2 / expected).sum())) if freedom else 1.0


def binomial(table: Confusion, chance: float) -> float:
    """One-sided, that the accuracy is no more than `chance`."""
    return at_least(table.correct, table.total, chance)
