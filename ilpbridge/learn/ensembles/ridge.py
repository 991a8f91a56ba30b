"""Kernel ridge regression of a hierarchy's classes, which also predicts each case as if unseen."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.learn.similarity import Floats, nearness
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.fit import pooled_auprc
from ilpbridge.stats.splits import Numbers

LEAST_CASES, MOST_PROTOTYPES, _LEAST_PROTOTYPES = 50, 3000, 200
_MOST_CELLS = 30_000_000  # cases times prototypes
_PATTERNS = 32
_JITTER = 1e-3  # without which the outputs of prototypes that lie close together grow huge


class Ridge(NamedTuple):
    """`unseen` has each case's residuals, as predicted without the labels of its group."""

    scale: float
    centres: NDArray[np.int64]
    outputs: Floats
    unseen: Floats


class Regression:
    """Of the classes' deviations from their mean. The `judged` cases choose among fits."""

    def __init__(
        self, members: Members, groups: Numbers, judged: Numbers | None, clock: Clock, seed: int
    ) -> None:
        self._members, self._judged = members, slice(None) if judged is None else judged
        self._clock, self._seed = clock, seed % 2**32
        self.mean = members.mean(axis=0)
        self.residuals = members - self.mean
        # Rare classes count for more than their variance, though not as much as common ones.
        self._weights = (self.mean + 0.01) ** -0.25
        order = np.argsort(groups, kind="stable")
        runs = np.split(order, 1 + np.flatnonzero(np.diff(groups[order])))
        self._groups = [run for run in runs if len(run) > 1]

    @cached_property
    def _by_class(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(self._members.T)

    def relevance(self, scores: Floats) -> float:
        """How much some standard scores, one for each case, vary with the classes."""
        self._clock.check()
        return float(np.square(self._weights * (self._by_class @ scores)).sum())

    def patterns(self, unseen: Floats) -> Floats:
        """By class and pattern: the main ways in which these predictions differ."""
        from sklearn.utils.extmath import randomized_svd

        *_, rows = randomized_svd(unseen * self._weights, _PATTERNS, random_state=self._seed)
        return np.transpose(rows * self._weights)

    def merit(self, chances: Floats) -> float:
        return pooled_auprc(self._members[self._judged], chances[self._judged])

    def fit(
        self, points: NDArray[Any], most: int, scale: float, ridges: tuple[float, ...]
    ) -> Ridge:
        """With up to the `most` of the points as prototypes, and the best of the falling `ridges`.

        The kernel's scale is this one over the points' mean squared distance.
        """
        from scipy.linalg import cholesky, solve_triangular

        most = max(_LEAST_PROTOTYPES, min(most, _MOST_CELLS // len(points)))
        drawn = points[np.random.default_rng(self._seed).permutation(len(points))[:most]]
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
        return Ridge(scale, centres, solve_triangular(root.T, loadings), unseen)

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
