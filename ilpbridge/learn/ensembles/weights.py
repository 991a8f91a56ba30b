"""Weighted rules: logistic regression with an elastic net, from few queries to many."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.learn.ensembles.stages import Scores, Stage, chances
from ilpbridge.stats.splits import Numbers

Features = NDArray[np.float32]
_STAGES, _EASING = 24, 0.6
_LEAST_PENALTY = 0.01
_LEAST_CURVATURE = 1e-3
_NEWTON_STEPS = 2


class Weights(NamedTuple):
    """`weights` is by feature and class."""

    base: Scores
    weights: Features


def penalties(features: Features, targets: Scores) -> list[float]:
    """Falling, from one that leaves every weight at zero."""
    slopes = features.T @ (targets - targets.mean(axis=0)).astype(np.float32)
    path = max(1.0, float(np.abs(slopes).max(initial=0))) * _EASING ** np.arange(_STAGES)
    return path[path >= _LEAST_PENALTY].tolist()


def weight_stages(
    features: Features, targets: Scores, rows: Numbers, path: list[float]
) -> Iterator[Stage[Weights]]:
    """`targets` has a 1 for each case's class.

    Of two classes only the second has weights. With more, none is negative, so that each
    speaks for one class.
    """
    n_classes = targets.shape[1]
    base = np.log(targets[rows].sum(axis=0) + 0.5)
    weights = np.zeros((features.shape[1], n_classes), dtype=np.float32)
    scores = np.tile(base, (len(targets), 1))
    for penalty in path:
        for own in [*range(n_classes == 2, n_classes)] * _NEWTON_STEPS:
            chance = chances(scores[rows])[:, own]
            errors = np.zeros(len(targets), dtype=np.float32)
            errors[rows] = targets[rows, own] - chance
            is_active = (weights[:, own] != 0) | (np.abs(errors @ features) > 0.8 * penalty)
            active = features[:, is_active]
            curvature = (chance * (1 - chance)).clip(_LEAST_CURVATURE)
            wanted = scores[rows, own] + errors[rows] / curvature
            base[own], weights[is_active, own] = _least_squares(
                active[rows], wanted, curvature, weights[is_active, own], penalty, n_classes > 2
            )
            scores[:, own] = base[own] + active @ weights[is_active, own]
        yield Stage(Weights(base.copy(), weights.copy()), scores.copy())


def _least_squares(
    features: Features,
    wanted: Scores,
    importance: Scores,
    start: Features,
    penalty: float,
    is_positive: bool,
) -> tuple[float, Features]:
    """An intercept and weights, whose sizes and half their squares each cost the `penalty`."""
    from sklearn.linear_model import enet_path

    shares, roots = (importance / importance.sum()).astype(np.float32), np.sqrt(importance)
    level, means = shares @ wanted, shares @ features
    if not len(start):
        return level, start
    _, found, _ = enet_path(
        np.asfortranarray((features - means) * roots.astype(np.float32)[:, None]),
        ((wanted - level) * roots).astype(np.float32),
        alphas=[2 * penalty / len(wanted)],
        l1_ratio=0.5,
        coef_init=start,
        positive=is_positive,
        precompute=False,
        check_input=False,
        tol=1e-3,
        max_iter=50,
    )
    return level - means @ found[:, 0], found[:, 0]
