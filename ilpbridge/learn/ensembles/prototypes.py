"""Predicting a hierarchy's classes from similar cases: kernel ridge regression, twice.

The first layer goes from a case's place on the axes to a few main patterns of classes, and the
second from those to each class. The second learns from what the first predicts for cases that
it has not seen, which ridge regression gives without being fitted again.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.learn.ensembles.axes import ladders
from ilpbridge.learn.model import Model
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.similarity import WHOLE, Floats, Layer, Similarity, nearness
from ilpbridge.stats.fit import pooled_auprc
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

MOST_PROTOTYPES, _LEAST_PROTOTYPES = 3000, 200
_MOST_CELLS, _MOST_OUTPUTS = 30_000_000, 500_000  # cases, and classes, times prototypes
_LEAST_CASES = 50
_PATTERNS, _PATTERN_SIZE = 32, 10_000
# For each layer: its scale, times the mean squared distance; and the ridges to choose from.
_FIRST, _SECOND = (1.5, (4.5, 1.5, 0.5, 0.1)), (0.5, (9.0, 3.0, 1.0))
_JITTER = 1e-3  # without which the outputs of prototypes that lie close together grow huge
_SHARES, _LEAST_GAIN = (0.3, 0.5, 0.7, 0.85), 0.002


class _Fit(NamedTuple):
    """`unseen` has each case's residuals, as predicted without the labels of its group."""

    scale: float
    centres: NDArray[np.int64]
    outputs: Floats
    unseen: Floats


class Regression:
    """Of the classes' deviations from their mean. The `judged` cases choose among fits."""

    def __init__(self, task: Task, groups: Numbers, random: np.random.Generator) -> None:
        self.members, self._random, self._clock = task.train.targets, random, task.prolog.clock
        self.mean = self.members.mean(axis=0)
        self.residuals = self.members - self.mean
        self.judged = slice(None) if task.holdout.valid is None else task.holdout.valid
        order = np.argsort(groups, kind="stable")
        runs = np.split(order, 1 + np.flatnonzero(np.diff(groups[order])))
        self._groups = [run for run in runs if len(run) > 1]

    def merit(self, chances: Floats) -> float:
        return pooled_auprc(self.members[self.judged], chances[self.judged])

    def fit(self, points: NDArray[Any], most: int, scale: float, ridges: tuple[float, ...]) -> _Fit:
        """With up to the `most` of the points as prototypes."""
        from scipy.linalg import cholesky, solve_triangular

        most = max(_LEAST_PROTOTYPES, min(most, _MOST_CELLS // len(points)))
        drawn = points[self._random.permutation(len(points))[:most]]
        centres = np.unique(np.round(drawn).astype(np.int64), axis=0)
        scale = float(f"{scale / (2 * points.var(axis=0).sum() or 1):.4g}")
        near, among = nearness(points, centres, scale).T, nearness(centres, centres, scale)
        moments, fits = near @ near.T + _JITTER * np.eye(len(centres)), []
        for ridge in ridges:
            self._clock.check()
            root = cholesky(moments + ridge * among, lower=True, check_finite=False)
            factors = solve_triangular(root, near, lower=True, check_finite=False)
            loadings = factors @ self.residuals
            unseen = self.residuals - self._unseen_errors(factors, loadings)
            fits.append((self.merit(self.mean + unseen), root, loadings, unseen))
            if len(fits) > 1 and fits[-1][0] <= fits[-2][0]:
                fits.pop()
                break
            del fits[:-1]
        _, root, loadings, unseen = fits[-1]
        return _Fit(scale, centres, solve_triangular(root.T, loadings), unseen)

    def _unseen_errors(self, factors: Floats, loadings: Floats) -> Floats:
        """The product of the `factors` with themselves takes labels to fitted values."""
        errors = self.residuals - factors.T @ loadings
        unseen = errors / (1 - np.einsum("ij,ij->j", factors, factors))[:, None]
        for cases in self._groups:
            own = factors[:, cases]
            if len(cases) <= len(own):
                unseen[cases] = np.linalg.solve(np.eye(len(cases)) - own.T @ own, errors[cases])
            else:  # the same, by the smaller system
                inner = np.linalg.solve(np.eye(len(own)) - own @ own.T, own @ errors[cases])
                unseen[cases] = errors[cases] + own.T @ inner
        return unseen


def with_similarity(
    task: Task, forest: Model, unseen: Floats, refiner: Refiner, groups: Numbers, seed: int
) -> Model:
    """If it predicts better so. `unseen` has what the trees predict for cases they left out."""
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    assert task.train.hierarchy
    if len(groups) < _LEAST_CASES:
        return forest
    regression = Regression(task, groups, np.random.default_rng(seed % 2**32))
    # Rare classes count for more than their variance, though not as much as common ones.
    weights = (regression.mean + 0.01) ** -0.25
    by_class = csr_array(regression.members.T)

    def relevance(scores: Floats) -> float:
        task.prolog.clock.check()
        return float(np.square(weights * (by_class @ scores)).sum())

    if not (axes := ladders(refiner, relevance)):
        return forest
    first = regression.fit(np.stack([each.places for each in axes], 1), MOST_PROTOTYPES, *_FIRST)
    *_, patterns = randomized_svd(first.unseen * weights, _PATTERNS, random_state=seed % 2**32)
    basis = (patterns * weights).T
    basis *= _PATTERN_SIZE / (np.linalg.norm(first.unseen @ basis) / len(groups) ** 0.5 or 1)
    most = min(MOST_PROTOTYPES // 3, _MOST_OUTPUTS // len(weights))
    second = regression.fit(first.unseen @ basis, most, *_SECOND)

    change = regression.mean + second.unseen - unseen
    merit, share = max((regression.merit(unseen + each * change), each) for each in _SHARES)
    if merit < regression.merit(unseen) + _LEAST_GAIN:
        return forest
    layers = (
        Layer(fit.scale, fit.centres, np.round(outputs).astype(np.int64))
        for fit, outputs in ((first, first.outputs @ basis), (second, WHOLE * second.outputs))
    )
    numbers = {query: number for number, query in enumerate(forest.queries, 1)}
    numbered = tuple(
        tuple((numbers.setdefault(query, 1 + len(numbers)), step) for query, step in each.rungs)
        for each in axes
    )
    similarity = Similarity(share, numbered, tuple(layers), task.train.hierarchy.parents)
    return replace(forest, queries=tuple(numbers), similarity=similarity)
