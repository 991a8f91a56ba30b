"""Tests of whether predictions are better than others, or than chance. Each gives a p-value.

SciPy is imported late, since it takes longer than learning a small task.
"""

import numpy as np
from numpy.typing import NDArray

from ilpbridge.stats.confusion import Confusion


def mcnemar(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> float:
    """Exact and two-sided, from whether each of two classifiers is right on each example."""
    from scipy.stats import binomtest

    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    n_differing = only_first + only_second
    return float(binomtest(only_first, n_differing).pvalue) if n_differing else 1.0


def chi_square(table: Confusion) -> float:
    """That predicted and actual classes are independent, with Yates's correction for two."""
    from scipy.stats import chi2_contingency

    counts = np.array(table.counts)
    return float(chi2_contingency(counts[counts.any(axis=1)][:, counts.any(axis=0)]).pvalue)


def binomial(table: Confusion, chance: float) -> float:
    """One-sided, that the accuracy is no more than `chance`."""
    from scipy.stats import binomtest

    return float(binomtest(table.correct, table.total, chance, alternative="greater").pvalue)
