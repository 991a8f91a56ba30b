"""Growing trees from the top down.

A test's truth depends only on the parts of the query that it takes variables from. So a
node inherits its parent's tests with their cases, and a yes-branch works out anew only
those that touch the part that has just grown.
"""

import heapq
import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Floats, Ints
from ilpbridge.learn.budget import budget_for
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.queries.query import Child, Query
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees import measures
from ilpbridge.learn.trees.candidates import Columns, Covers, Table
from ilpbridge.learn.trees.choice import Choice, Growth, choose
from ilpbridge.learn.trees.finding import Finder
from ilpbridge.learn.trees.tree import Node
from ilpbridge.learn.trees.views import Data, Outputs, Totals, views_of
from ilpbridge.logic.clauses import Clause, renumbered
from ilpbridge.task.task import Task


class _Open(NamedTuple):
    """A node yet to be split. If its query has just grown, `changed` has that part's variables."""

    node: Node
    totals: Totals
    depth: int
    query: Query
    tables: list[Table]
    allowance: float
    changed: Collection[int] = ()


class Grower:
    """Grows any number of trees on one task's training cases, and finds the root's tests once.

    No test that holds of fewer than `least` cases is tried. Each tree has a share of the budget, as
    if there were `n_trees`. Once the clock has stopped a tree, that is returned as it stands, and
    `was_stopped` is true.
    """

    def __init__(self, task: Task, *, by_prolog: bool, least: int = 2, n_trees: int = 1) -> None:
        self._clock, self._least, settings = task.prolog.clock, least, task.settings
        self._functions = settings.aggregates
        self.refiner = Refiner(
            task, by_prolog=by_prolog, lookahead=settings.lookahead, levels=settings.levels
        )
        n_outputs = len(task.train.hierarchy.names) if task.train.hierarchy else len(task.classes)
        self._views = views_of(self.refiner, n_outputs, by_prolog=by_prolog or task.needs_prolog)
        self._everything = self._views[0].row_of
        self._root_tables: list[Table] | None = None
        self._allowance = budget_for(len(self._everything), settings.effort).tree / n_trees
        self.was_stopped = False

    @property
    def limits(self) -> set[str]:
        return self.refiner.limits

    def fitted(self, model: Model, gains: Sequence[tuple[Clause, float]]) -> Fitted:
        return Fitted(model, sorted(self.limits), self.was_stopped, self.refiner.coverage, gains)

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
        is_entropy = growth.heuristic != "variance"
        data = Data(self._views, outputs, weights, scales, is_entropy=is_entropy)
        root = data.node(self._everything)
        assert root
        waiting: list[tuple[float, int, _Open, Choice]] = []
        order, n_leaves = itertools.count(0, -1), 1
        try:
            new = [_Open(*root, 0, self.refiner.root, self._first_tables(), self._allowance)]
            while n_leaves != growth.max_leaves:
                for place in new:
                    self._clock.check()
                    if chosen := self._choose(place, data, growth, random):
                        urgency = chosen[1].gain if growth.max_leaves else 0
                        heapq.heappush(waiting, (-urgency, next(order), *chosen))
                if not waiting:
                    break
                new = self._split(*heapq.heappop(waiting)[2:], data)
                n_leaves += bool(new)
        except StoppedError:
            self.was_stopped = True
        return root[0]

    def _first_tables(self) -> list[Table]:
        if self._root_tables is None:
            finder = Finder(self._views, self.refiner.root, self._everything, None)
            self._root_tables = finder.tables(self._least, self._functions)
        return self._root_tables

    def _choose(
        self, place: _Open, data: Data, growth: Growth, random: np.random.Generator
    ) -> tuple[_Open, Choice] | None:
        """The node with the tests that its branches inherit, and its own, unless it is a leaf."""
        node, totals, depth, query, tables, allowance, changed = place
        least = max(self._least, growth.minimal_cases)
        if totals.impurity <= 0 or totals.n_cases < 2 * least:
            return None
        if depth >= growth.max_depth:
            self.limits.add("max_depth")
            return None
        if changed:
            finder = Finder(self._views, query, node.cases, changed)
            allowance = finder.keep_within(allowance)
            tables = [*tables, *finder.tables(least)]
        if not (tables := [table for table in tables if len(table.alive)]):
            return None
        views = {table.view for table in tables}
        samples = {view: data.sample(view, node, totals, least) for view in views}
        choice, tables = choose(tables, samples, totals.impurity, growth, random)
        return choice and (_Open(node, totals, depth, query, tables, allowance), choice)

    def _split(self, place: _Open, choice: Choice, data: Data) -> list[_Open]:
        """Give the node its test and its branches."""
        node, _, depth, query, tables, allowance, _ = place
        test, longer, cover = self._test(query, choice, node.cases)
        yes, no = map(data.node, choice.table.view.divide(node.cases, cover))
        if not yes or not no:
            return []  # the background does not compare these values as numbers
        node.test, node.branches, node.gain = test, (yes[0], no[0]), choice.gain
        grown = longer.linked(arg for each in longer.body[len(query.body) :] for arg in each.args)

        def is_valid(child: Child) -> bool:
            is_outdated = child.step.distinct or not grown.isdisjoint(child.variables)
            return not (grown and is_outdated) and longer.may_take(child.step)

        inherited = [table.filtered(is_valid) for table in tables]
        share = len(yes[0].cases) / len(node.cases)
        return [
            _Open(*no, depth + 1, query, tables, allowance * (1 - share)),
            _Open(*yes, depth + 1, longer, inherited, allowance * share, grown),
        ]

    def _test(self, query: Query, choice: Choice, cases: Ints) -> tuple[Clause, Query, Bits]:
        """The test, the query of its yes-branch, and its rows."""
        table, number, _, gap = choice
        refiner, child = table.view.refiner, table.children[number]
        if isinstance(table, Columns):
            measure = table.measures[number]
            cut = measures.cut_between(measure, *gap)
            if measure.function:
                alone = query._replace(body=measures.aggregate_body(refiner, measure, cut))
                return refiner.clause(alone), query, refiner.cover(alone, table.view.rows(cases))
            child = child._replace(
                constants=(*child.constants, refiner.coverage.ask("term_id", cut))
            )
        longer = query.plus(child)
        added = longer.body[len(query.body) :]
        body = query.parts(arg for each in added for arg in each.args) + added
        alone = query._replace(body=renumbered(body, query.width, query.width))
        if isinstance(table, Covers):
            return refiner.clause(alone), longer, table.covers[number]
        return refiner.clause(alone), longer, refiner.cover(alone, table.view.rows(cases))
