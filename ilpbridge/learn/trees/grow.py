"""Growing trees from the top down.

A test's truth depends only on the parts of the query that it takes variables from. So a
node inherits its parent's tests with their cases, and a yes-branch works out anew only
those that touch the part that has just grown.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Floats, Ints
from ilpbridge.learn.queries.query import Child, Query
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees import measures
from ilpbridge.learn.trees.candidates import Columns, Covers, Table
from ilpbridge.learn.trees.choice import Choice, Growth, choose
from ilpbridge.learn.trees.splits import Sample, Target, add_up
from ilpbridge.learn.trees.tree import Node
from ilpbridge.logic.clauses import Clause, renumbered
from ilpbridge.task.task import Task

_PURE = 1e-12  # a smaller share of a sum of squares is rounding error

Outputs = NDArray[np.float64] | NDArray[np.bool_]


class _Open(NamedTuple):
    """A node yet to be split. If its query has just grown, `changed` has that part's variables."""

    node: Node
    depth: int
    query: Query
    tables: list[Table]
    changed: Collection[int] = ()


class _Data:
    """Outputs and weights as the kernels want them."""

    def __init__(self, outputs: Outputs, weights: Floats, scales: Floats, is_entropy: bool) -> None:
        self._scales, self._centre = scales, np.zeros(outputs.shape[1])
        if outputs.dtype != np.bool_ and not is_entropy:  # so that the squares lose no precision
            self._centre = weights @ outputs / weights.sum()
            outputs = outputs - self._centre
        cases, columns = np.nonzero(outputs)
        values = outputs[cases, columns] * scales[columns]
        starts = cases.searchsorted(np.arange(len(outputs) + 1)).astype(np.int32)
        weighted = values * weights[cases]
        self.target = Target(starts, columns.astype(np.int32), weighted, weights, is_entropy)
        self._squares = np.bincount(cases, weighted * values, len(outputs))
        self.is_counted = weights > 0

    def node(self, cases: Ints) -> Node:
        sums = np.zeros(len(self._scales))
        weight = add_up(self.target, cases, sums)
        return Node(cases, weight, sums / weight / self._scales + self._centre)

    def sample(self, node: Node, least: int) -> tuple[Sample, float]:
        """Also returns the node's impurity, in the units of a gain."""
        counted = node.cases[self.is_counted[node.cases]]
        cases = bits.from_members(counted, -(-len(self.is_counted) // 64))
        sums = np.zeros(len(self._scales))
        add_up(self.target, counted, sums)
        words = np.flatnonzero(cases).astype(np.int32)
        sample = Sample(cases, words, len(counted), least, node.weight, sums, sums.copy())
        if self.target.is_entropy:
            present = sums[sums > 0]
            return sample, float(-present @ np.log(present / present.sum()))
        squares = float(self._squares[counted].sum())
        impurity = squares - float(sums @ sums) / node.weight
        return sample, impurity * (impurity > _PURE * squares)


class Grower:
    """Grows any number of trees on one task's training cases, and finds the root's tests once.

    No test that holds of fewer than `least` cases is tried. Once the clock has stopped a tree,
    that is returned as it stands, and `was_stopped` is true.
    """

    def __init__(self, task: Task, *, by_prolog: bool, least: int = 2) -> None:
        self._clock, self._least, settings = task.prolog.clock, least, task.settings
        self._functions = settings.aggregates
        self.refiner = Refiner(
            task, by_prolog=by_prolog, lookahead=settings.lookahead, levels=settings.levels
        )
        self._everything = np.arange(self.refiner.n_cases, dtype=np.int32)
        self._root_tables: list[Table] | None = None
        self.was_stopped = False

    @property
    def limits(self) -> set[str]:
        return self.refiner.limits

    def grow(
        self,
        outputs: Outputs,
        weights: Floats,
        growth: Growth,
        random: np.random.Generator,
        scales: Floats | None = None,
    ) -> Node:
        """`outputs` has a row for each case: with `gain` or `gainratio`, a flag for each class.

        A case of weight 0 bears on no choice, but is sorted to its leaf. Variance is measured
        on the outputs times their `scales`.
        """
        scales = np.ones(outputs.shape[1]) if scales is None else scales
        weights = np.ascontiguousarray(weights, dtype=np.float64)
        data = _Data(outputs, weights, scales, growth.heuristic != "variance")
        root = data.node(self._everything)
        try:
            stack = [_Open(root, 0, self.refiner.root, self._first_tables())]
            while stack:
                self._clock.check()
                stack += self._split(stack.pop(), data, growth, random)
        except StoppedError:
            self.was_stopped = True
        return root

    def _first_tables(self) -> list[Table]:
        if self._root_tables is None:
            aggregates = measures.aggregate_columns(self.refiner, self._functions, self._least)
            self._root_tables = [
                *self._tables(self.refiner.root, self._everything, self._least, None),
                Columns.of(aggregates, len(self._everything)),
            ]
        return self._root_tables

    def _bits(self, cases: Ints) -> Bits:
        return bits.from_members(cases, len(self.refiner.cases))

    def _tables(
        self, query: Query, cases: Ints, least: int, touching: Collection[int] | None
    ) -> list[Table]:
        mask = self._bits(cases)
        columns = measures.threshold_columns(self.refiner, query, mask, least, touching)
        children = self.refiner.children(query, mask, least, touching)
        return [Covers.of(*children), Columns.of(columns, len(cases))]

    def _split(
        self, place: _Open, data: _Data, growth: Growth, random: np.random.Generator
    ) -> list[_Open]:
        """Give the node a test and its branches, unless it is to be a leaf."""
        node, depth, query, tables, changed = place
        least = max(self._least, growth.minimal_cases)
        sample, impurity = data.sample(node, least)
        if impurity <= 0 or sample.n_cases < 2 * least:
            return []
        if depth >= growth.max_depth:
            self.limits.add("max_depth")
            return []
        if changed:
            tables = [*tables, *self._tables(query, node.cases, least, changed)]
        choice, tables = choose(tables, data.target, sample, impurity, growth, random)
        if choice is None:
            return []
        test, longer, cover = self._test(query, choice, sample, node.cases)
        passes = bits.unpack(cover)[node.cases]
        sides = node.cases[passes], node.cases[~passes]
        if not all(data.is_counted[side].any() for side in sides):
            return []  # the background does not compare these values as numbers
        yes, no = map(data.node, sides)
        node.test, node.branches = test, (yes, no)
        grown = longer.linked(arg for each in longer.body[len(query.body) :] for arg in each.args)

        def is_valid(child: Child) -> bool:
            is_outdated = child.step.distinct or not grown.isdisjoint(child.variables)
            return not (grown and is_outdated) and longer.may_take(child.step)

        inherited = [table.filtered(is_valid) for table in tables]
        return [
            _Open(no, depth + 1, query, tables),
            _Open(yes, depth + 1, longer, inherited, grown),
        ]

    def _test(
        self, query: Query, choice: Choice, sample: Sample, cases: Ints
    ) -> tuple[Clause, Query, Bits]:
        """The test, the query of its yes-branch, and its cases."""
        refiner, (table, number, position) = self.refiner, choice
        child = table.children[number]
        if isinstance(table, Columns):
            measure = table.measures[number]
            cut = measures.cut_between(measure, *table.gap(number, position, sample))
            if measure.function:
                alone = query._replace(body=measures.aggregate_body(refiner, measure, cut))
                return refiner.clause(alone), query, refiner.cover(alone, self._bits(cases))
            child = child._replace(
                constants=(*child.constants, refiner.coverage.ask("term_id", cut))
            )
        longer = query.plus(child)
        added = longer.body[len(query.body) :]
        body = query.parts(arg for each in added for arg in each.args) + added
        alone = query._replace(body=renumbered(body, query.width, query.width))
        if isinstance(table, Covers):
            return refiner.clause(alone), longer, table.covers[number]
        return refiner.clause(alone), longer, refiner.cover(alone, self._bits(cases))
