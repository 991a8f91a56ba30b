"""Areas under the ROC and precision-recall curves.

They equal scikit-learn's, whose import takes longer than most cross-validations.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def areas(
    actual: NDArray[np.bool_], scores: NDArray[Any], weights: NDArray[Any] | int = 1
) -> tuple[float, float]:
    """AUROC, in which a tie counts half, and average precision. NaN where undefined."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    p, n = (np.bincount(ranks, side * weights) for side in (actual, ~actual))
    tp, covered = p.cumsum(), (p + n).cumsum()
    with np.errstate(invalid="ignore"):
        auroc = n @ (tp - p / 2) / (p.sum() * n.sum())
        return float(auroc), float(p[p > 0] @ (tp / covered)[p > 0] / p.sum())
