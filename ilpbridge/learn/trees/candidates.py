"""The tests that a node may choose from, in tables that its descendants inherit."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import FloatRows, Floats, Ints, LongRows
from ilpbridge.learn.queries.query import Child
from ilpbridge.learn.trees import splits
from ilpbridge.learn.trees.splits import Sample, Target
from ilpbridge.learn.trees.views import View


class Measure(NamedTuple):
    """A number for each case, to compare with a cut. Its height is its value times `sign`.

    It is the `function` of the `variable` over all solutions of the child or, with no
    function, the value that decides the child's own threshold.
    """

    child: Child
    sign: int
    is_whole: bool
    function: str = ""
    variable: int = -1


class Column(NamedTuple):
    """In order of falling height."""

    measure: Measure
    rows: Ints
    heights: Floats


@dataclass
class Table(ABC):
    """Only the `alive` children may still split a node. A step can outdate none if `is_fixed`."""

    view: View
    children: Sequence[Child]
    alive: Ints
    is_fixed: bool

    def only(self, kept: NDArray[np.bool_]) -> Self:
        if len(alive := self.alive[kept]) == len(kept):
            return self
        fewer = copy.copy(self)
        fewer.alive = alive
        return fewer

    def filtered(self, is_valid: Callable[[Child], bool]) -> Self:
        if self.is_fixed:
            return self
        return self.only(np.array([is_valid(self.children[i]) for i in self.alive.tolist()], bool))

    def length(self, number: int) -> int:
        return len(self.children[number].step.literals)

    def narrowed(self, node: Sample) -> Self:
        return self

    @abstractmethod
    def score(self, target: Target, node: Sample, scores: FloatRows) -> None:
        """`scores` has a row for each live child. Fill those whose N_CUTS is 0."""


def _fresh(children: Sequence[Child]) -> tuple[Sequence[Child], Ints, bool]:
    steps = {child.step for child in children}
    is_fixed = not any(s.olds or s.distinct or any(m.max_uses for m in s.modes) for s in steps)
    return children, np.arange(len(children), dtype=np.int32), is_fixed


@dataclass
class Covers(Table):
    covers: LongRows

    @classmethod
    def of(cls, view: View, children: Sequence[Child], covers: LongRows) -> Self:
        return cls(view, *_fresh(children), covers)

    def score(self, target: Target, node: Sample, scores: FloatRows) -> None:
        splits.score_covers(target, node, self.covers, self.alive, scores)


@dataclass
class Columns(Table):
    """Columns end to end, made for a node of `n_rows`."""

    measures: Sequence[Measure]
    starts: Ints
    rows: Ints
    heights: Floats
    n_rows: int

    @classmethod
    def of(cls, view: View, columns: Iterable[Column], n_rows: int) -> Self:
        own = list(columns)
        return cls(
            view,
            *_fresh([each.measure.child for each in own]),
            [each.measure for each in own],
            np.cumsum([0, *(len(each.rows) for each in own)]).astype(np.int32),
            np.concatenate([np.zeros(0, np.int32), *(each.rows for each in own)]),
            np.concatenate([np.zeros(0), *(each.heights for each in own)]),
            n_rows,
        )

    def length(self, number: int) -> int:
        return Table.length(self, number) + 2 * bool(self.measures[number].function)

    def narrowed(self, node: Sample) -> Self:
        """Without other nodes' rows, once they are most of the work."""
        if 2 * node.n_rows > self.n_rows:
            return self
        old, fewer = (self.starts, self.rows, self.heights), copy.copy(self)
        starts, rows, heights = map(np.empty_like, old)
        n_kept = splits.narrow(node.rows, self.alive, *old, starts, rows, heights)
        fewer.rows, fewer.heights = rows[:n_kept].copy(), heights[:n_kept].copy()
        fewer.starts, fewer.n_rows = starts, node.n_rows
        return fewer

    def score(self, target: Target, node: Sample, scores: FloatRows) -> None:
        splits.score_columns(target, node, self.starts, self.rows, self.heights, self.alive, scores)
