"""Thresholds for a number that a case may have several of."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def cuts(
    values: Floats, cases: NDArray[np.int64], classes: NDArray[np.bool_] | None, most: int
) -> list[float]:
    """Midpoints between values. Each case weighs the same, however many values it has.

    With `classes`, by case and class, each further cut is the one that leaves the least
    entropy. Without, the cuts make bins of equal weight.
    """
    cases, values = cases[np.isfinite(values)], values[np.isfinite(values)]
    levels, level_of = np.unique(values, return_inverse=True)
    if len(levels) < 2:
        return []
    weights = 1 / np.bincount(cases)[cases]
    columns = [weights] if classes is None else classes[cases].T * weights
    # Row n holds the weight of each class among the n lowest levels.
    below = np.zeros((len(levels) + 1, len(columns)))
    below[1:] = np.stack([np.bincount(level_of, each) for each in columns], 1).cumsum(0)
    places = _even(below[:, 0], most) if classes is None else _purest(below, most)
    return [float(f"{(levels[n - 1] + levels[n]) / 2:.14g}") for n in sorted(places)]


def _even(below: Floats, most: int) -> set[int]:
    shares = np.linspace(0, below[-1], min(most, len(below)) + 2)[1:-1]
    return {1 + int(np.abs(below[1:-1] - share).argmin()) for share in shares}


def _purest(below: Floats, most: int) -> set[int]:
    edges, inner = np.array([0, len(below) - 1]), np.arange(1, len(below) - 1)
    for _ in range(most):
        after = np.searchsorted(edges, inner)
        low, here, high = below[edges[after - 1]], below[inner], below[edges[after]]
        gains = _entropy(high - low) - _entropy(here - low) - _entropy(high - here)
        if gains.max() < 1e-9:
            break
        edges = np.union1d(edges, inner[gains.argmax()])
    return set(edges[1:-1].tolist())


def _entropy(weights: Floats) -> Floats:
    """Of each row, times the row's weight."""
    own = np.maximum(weights, 1e-300)
    found: Floats = (own * np.log(own.sum(1, keepdims=True) / own)).sum(1)
    return found
