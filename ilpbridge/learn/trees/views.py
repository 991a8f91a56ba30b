"""The cases as a test sees them.

With examples such as `level(Gene, Condition, _)`, a test of the gene alone is the same for all
of that gene's cases. So it is proved once for each gene, and scored on their sums.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Floats, Ints
from ilpbridge.cover.rows import shared_keys
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees import splits
from ilpbridge.learn.trees.splits import Sample, Target
from ilpbridge.learn.trees.tree import Node

_PURE = 1e-12  # a smaller share of a sum of squares is rounding error
_MOST_MERGED_CELLS = 1 << 26

Outputs = NDArray[np.float64] | NDArray[np.bool_]


class View:
    """A row for each value of the head's `column` or, without one, for each case.

    The `refiner` asks about one case of each row.
    """

    def __init__(self, refiner: Refiner, column: int | None, row_of: Ints) -> None:
        self.refiner, self.column, self.row_of = refiner, column, row_of

    def rows(self, cases: Ints) -> Bits:
        return bits.from_members(self.row_of[cases], len(self.refiner.cases))

    def divide(self, cases: Ints, cover: Bits) -> tuple[Ints, Ints]:
        out = np.empty_like(cases)
        n_yes = splits.divide(cases, self.row_of, cover, out)
        return out[:n_yes], out[n_yes:]


def views_of(refiner: Refiner, n_outputs: int, *, by_prolog: bool) -> list[View]:
    """The first has every case. Prolog, as the reference, is asked about each."""
    views = [View(refiner, None, np.arange(refiner.n_cases, dtype=np.int32))]
    for column, kind in enumerate(refiner.root.types):
        if kind is None or by_prolog or refiner.root.body:
            continue
        keys = shared_keys(refiner.slots[:, column])
        if keys and len(keys.firsts) * n_outputs <= _MOST_MERGED_CELLS:
            views.append(View(refiner.over(keys.firsts), column, keys.key_of))
    return views


class Totals(NamedTuple):
    """Of a node. Its `impurity` is in the units of a gain."""

    sums: Floats
    n_cases: int
    impurity: float


class _Scratch:
    """The rows of the node that is being split."""

    def __init__(self, view: View, target: Target, width: int) -> None:
        n_rows = 0 if view.column is None else view.refiner.n_cases
        self.merged = Target(
            np.arange(n_rows + 1, dtype=np.int32) * width,
            np.tile(np.arange(width, dtype=np.int32), n_rows),
            np.zeros(n_rows * width),
            np.zeros(n_rows),
            np.zeros(n_rows, dtype=np.int32),
        )
        self.target = self.merged if n_rows else target
        self.rows = np.zeros_like(view.refiner.cases)
        self.words, self.n_words = np.zeros(len(self.rows), dtype=np.int32), 0


class Data:
    """One tree's outputs and weights, as the kernels want them."""

    def __init__(
        self,
        views: Sequence[View],
        outputs: Outputs,
        weights: Floats,
        scales: Floats,
        *,
        is_entropy: bool,
    ) -> None:
        self._scales, self._centre = scales, np.zeros(outputs.shape[1])
        if outputs.dtype != np.bool_ and not is_entropy:  # so that the squares lose no precision
            self._centre = weights @ outputs / weights.sum()
            outputs = outputs - self._centre
        cases, columns = np.nonzero(outputs if len(scales) > 1 else np.ones_like(outputs))
        values = outputs[cases, columns] * scales[columns]
        starts = np.append(0, np.bincount(cases, minlength=len(outputs)).cumsum()).astype(np.int32)
        weighted, counts = values * weights[cases], (weights > 0).astype(np.int32)
        self._target = Target(starts, columns.astype(np.int32), weighted, weights, counts)
        self._squares = np.bincount(cases, weighted * values, len(outputs)).astype(np.float64)
        self._is_entropy, self._x_log_x = is_entropy, np.zeros(0)
        is_whole = is_entropy and not (weights % 1).any() and not (weighted % 1).any()
        if is_whole and weights.sum() <= 2 * len(weights):
            wholes = np.arange(weights.sum() + 1)
            self._x_log_x = wholes * np.log(wholes.clip(1))
        self._side = np.zeros(len(scales))
        self._scratch = {view: _Scratch(view, self._target, len(scales)) for view in views}

    def node(self, cases: Ints) -> tuple[Node, Totals] | None:
        """None if none of the cases has any weight."""
        sums = np.zeros(len(self._scales))
        weight, count, squares = splits.add_up(self._target, self._squares, cases, sums)
        if not count:
            return None
        if self._is_entropy:
            present = sums[sums > 0]
            impurity = float(-present @ np.log(present / present.sum()))
        else:
            impurity = squares - float(sums @ sums) / weight
            impurity *= impurity > _PURE * squares
        node = Node(cases, weight, sums / weight / self._scales + self._centre)
        return node, Totals(sums, count, impurity)

    def sample(self, view: View, node: Node, totals: Totals, least: int) -> tuple[Target, Sample]:
        """Valid until the view is next sampled."""
        own = self._scratch[view]
        own.n_words, n_rows = splits.gather(
            self._target, node.cases, view.row_of, own.merged, own.rows, own.words, own.n_words
        )
        return own.target, Sample(
            own.rows,
            own.words[: own.n_words],
            n_rows,
            totals.n_cases,
            least,
            node.weight,
            totals.sums,
            self._side,
            self._is_entropy,
            self._x_log_x,
        )
