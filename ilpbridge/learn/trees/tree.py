"""A grown tree: its nodes' means, its pruning, and what its leaves predict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import FloatRows, Floats, Ints, Longs
from ilpbridge.learn.trees.candidates import Candidate
from ilpbridge.learn.trees.choice import is_significant
from ilpbridge.learn.trees.targets import Outputs, cells_of

_WORTH_A_TEST = 0.1  # in estimated errors


class Split(NamedTuple):
    """Of the cases from `start` to `end` in a tree's order, those before `middle` pass the test.

    A threshold's cut lies between the heights `passing` and `failing`, which may be NaN.
    """

    start: int
    depth: int
    middle: int
    end: int
    gain: float
    share: float  # of the node's impurity
    passing: float
    failing: float
    is_inert: int
    test: Candidate


@dataclass(frozen=True)
class Tree:
    """Each node is followed by its yes-branch and then its no-branch, and has a stretch of `order`.

    That holds all cases, even of weight 0. The `inner` nodes have the `splits`. The nodes'
    `weights` and `means` come with `valued`.
    """

    order: Ints
    starts: Longs
    ends: Longs
    depths: Longs
    splits: Sequence[Split]
    weights: Floats = field(default_factory=lambda: np.zeros(0))
    means: FloatRows = field(default_factory=lambda: np.zeros((0, 0)))

    @classmethod
    def of(cls, order: Ints, splits: Sequence[Split]) -> Self:
        lows, depths, middles, highs = np.array([x[:4] for x in splits], int).reshape(-1, 4).T
        ranked = [splits[each] for each in np.lexsort((depths, lows)).tolist()]
        starts, ends = np.r_[0, lows, middles], np.r_[len(order), middles, highs]
        depths = np.r_[0, depths + 1, depths + 1]
        nodes = np.lexsort((depths, starts))
        return cls(order, starts[nodes], ends[nodes], depths[nodes], ranked)

    @cached_property
    def inner(self) -> Longs:
        return np.flatnonzero(np.diff(self.starts) == 0)

    @cached_property
    def leaves(self) -> Longs:
        return np.flatnonzero(np.diff(self.starts, append=-1))

    @cached_property
    def nos(self) -> Longs:
        """The no-branch of each inner node."""
        return self.starts.searchsorted(self.ends[self.inner + 1])

    @cached_property
    def levels(self) -> list[tuple[Longs, Longs, Longs]]:
        """From the top down, the inner nodes at each depth, with their two branches."""
        depths = self.depths[self.inner]
        places = np.split(depths.argsort(kind="stable"), np.bincount(depths).cumsum())[:-1]
        return [(self.inner[own], self.inner[own] + 1, self.nos[own]) for own in places]

    def leaf_of(self) -> Longs:
        """For each case, its place among the leaves."""
        places = np.empty(len(self.order), np.int64)
        sizes = (self.ends - self.starts)[self.leaves]
        places[self.order] = np.arange(len(sizes)).repeat(sizes)
        return places

    def valued(self, outputs: Outputs, weights: Floats) -> Self:
        (starts, columns, values), width = cells_of(outputs), 1 + outputs.shape[1]
        cases = np.arange(len(weights)).repeat(np.diff(starts))
        nodes, n_cells = self.leaves[self.leaf_of()], len(self.starts) * width
        cells = np.bincount(width * nodes[cases] + columns, values * weights[cases], n_cells)
        sums = cells.astype(np.float64, copy=False).reshape(-1, width)
        sums[:, -1] = np.bincount(nodes, weights, len(sums))
        for own, yes, no in reversed(self.levels):
            sums[own] = sums[yes] + sums[no]
        return replace(self, weights=sums[:, -1], means=sums[:, :-1] / sums[:, -1:])

    def pruned(self, confidence: float) -> Self:
        """As C4.5 prunes a tree of classes."""
        errors = pessimistic(self.weights, self.weights * (1 - self.means.max(axis=1)), confidence)
        is_split = np.zeros(len(errors), bool)
        for own, yes, no in reversed(self.levels):
            is_split[own] = errors[yes] + errors[no] + _WORTH_A_TEST < errors[own]
            errors[own] = np.where(is_split[own], errors[yes] + errors[no], errors[own])
        return self._keeping(is_split)

    def significant(self, level: float) -> Self:
        """The tree that this stricter F-test would have grown, if cases weigh 1 or 0."""
        is_split, sizes = np.zeros(len(self.starts), bool), self.weights[self.inner].tolist()
        pairs = zip(self.splits, sizes, strict=True)
        is_split[self.inner] = [is_significant(x.share, int(n), level) for x, n in pairs]
        return self._keeping(is_split)

    def _keeping(self, is_split: NDArray[np.bool_]) -> Self:
        is_kept = np.ones(len(is_split), bool)
        for own, yes, no in self.levels:
            is_kept[yes] = is_kept[no] = is_split[own] = is_split[own] & is_kept[own]
        splits = [self.splits[each] for each in np.flatnonzero(is_split[self.inner]).tolist()]
        names = ("starts", "ends", "depths", "weights", "means")
        return replace(self, splits=splits, **{x: getattr(self, x)[is_kept] for x in names})

    def chances(self) -> FloatRows:
        """Of each class, by leaf. A node's shares gain one case's worth of its parent's."""
        weights = self.weights[:, None]
        shares = weights * self.means
        shares[0] = (shares[0] + 1 / shares.shape[1]) / (weights[0] + 1)
        for own, *branches in self.levels:
            for each in branches:
                shares[each] = (shares[each] + shares[own]) / (weights[each] + 1)
        return shares[self.leaves]

    def estimates(self, shrinkage: float) -> FloatRows:
        """Each leaf's mean, less a share of each step from a node of few cases beside `shrinkage`.

        This is the hierarchical shrinkage of Agarwal and others (2022). It is a weighted mean of
        the nodes' means, so no class becomes likelier than its parent.
        """
        above, left = np.zeros(self.means.shape), np.ones((len(self.means), 1))
        for own, yes, no in self.levels:
            left[yes] = left[no] = (self.weights[own] / (self.weights[own] + shrinkage))[:, None]
            above[yes] = above[no] = above[own] + (left[own] - left[yes]) * self.means[own]
        return (above + left * self.means)[self.leaves]


def pessimistic(n_cases: Floats, n_errors: Floats, confidence: float) -> Floats:
    """The upper end of a binomial interval: exact for no errors, and Wilson's from one on."""
    z, rate = NormalDist().inv_cdf(1 - confidence), ((n_errors.clip(1) + 0.5) / n_cases).clip(0, 1)
    spread = z * np.sqrt(rate * (1 - rate) / n_cases + (z / n_cases / 2) ** 2)
    wilson = n_cases * (rate + z * z / n_cases / 2 + spread) / (1 + z * z / n_cases)
    wilson, none = np.where(rate < 1, wilson, n_cases), n_cases * (1 - confidence ** (1 / n_cases))
    return np.where(n_errors < 1, none + n_errors * (wilson - none), wilson)
