"""The tests that a node may choose from, in tables that its descendants inherit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.jit import FloatRows, Floats, Ints, LongRows
from ilpbridge.learn.queries.query import Child
from ilpbridge.learn.trees import splits
from ilpbridge.learn.trees.splits import Sample, Target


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
    cases: Ints
    heights: Floats


@dataclass(frozen=True, slots=True)
class Table(ABC):
    """Only the `alive` children may still split a node. A step can outdate none if `is_fixed`."""

    children: Sequence[Child]
    alive: Ints
    is_fixed: bool

    def only(self, kept: NDArray[np.bool_]) -> Self:
        return self if kept.all() else replace(self, alive=self.alive[kept])

    def filtered(self, is_valid: Callable[[Child], bool]) -> Self:
        if self.is_fixed:
            return self
        return self.only(np.array([is_valid(self.children[i]) for i in self.alive.tolist()], bool))

    def length(self, number: int) -> int:
        return len(self.children[number].step.literals)

    def narrowed(self, node: Sample) -> Self:
        return self

    @abstractmethod
    def score(self, target: Target, node: Sample, chosen: Ints, scores: FloatRows) -> None:
        """Fill a row of `scores` for each chosen child."""


def _fresh(children: Sequence[Child]) -> tuple[Sequence[Child], Ints, bool]:
    steps = {child.step for child in children}
    is_fixed = not any(s.olds or s.distinct or any(m.max_uses for m in s.modes) for s in steps)
    return children, np.arange(len(children), dtype=np.int32), is_fixed


@dataclass(frozen=True, slots=True)
class Covers(Table):
    covers: LongRows

    @classmethod
    def of(cls, children: Sequence[Child], covers: LongRows) -> Self:
        return cls(*_fresh(children), covers)

    def score(self, target: Target, node: Sample, chosen: Ints, scores: FloatRows) -> None:
        splits.score_covers(target, node, self.covers, chosen, scores)


@dataclass(frozen=True, slots=True)
class Columns(Table):
    """Columns end to end, made for a node of `n_cases`."""

    measures: Sequence[Measure]
    starts: Ints
    cases: Ints
    heights: Floats
    n_cases: int

    @classmethod
    def of(cls, columns: Iterable[Column], n_cases: int) -> Self:
        own = list(columns)
        return cls(
            *_fresh([each.measure.child for each in own]),
            [each.measure for each in own],
            np.cumsum([0, *(len(each.cases) for each in own)]).astype(np.int32),
            np.concatenate([np.zeros(0, np.int32), *(each.cases for each in own)]),
            np.concatenate([np.zeros(0), *(each.heights for each in own)]),
            n_cases,
        )

    def length(self, number: int) -> int:
        return Table.length(self, number) + 2 * bool(self.measures[number].function)

    def narrowed(self, node: Sample) -> Self:
        """Without other nodes' cases, once they are most of the work."""
        if 2 * node.n_cases > self.n_cases:
            return self
        kept = np.flatnonzero(bits.unpack(node.cases)[self.cases])
        starts = kept.searchsorted(self.starts).astype(np.int32)
        cases, heights = self.cases[kept], self.heights[kept]
        return replace(self, starts=starts, cases=cases, heights=heights, n_cases=node.n_cases)

    def score(self, target: Target, node: Sample, chosen: Ints, scores: FloatRows) -> None:
        splits.score_columns(target, node, self.starts, self.cases, self.heights, chosen, scores)

    def gap(self, number: int, position: int, node: Sample) -> tuple[float, float | None]:
        """The least height that passes a cut, and the greatest that fails."""
        start, end = self.starts[number : number + 2]
        passing = self.heights[start:position][bits.unpack(node.cases)[self.cases[start:position]]]
        return float(passing[-1]), float(self.heights[position]) if position < end else None
