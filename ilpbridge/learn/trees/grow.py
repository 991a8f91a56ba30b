"""Growing trees from the top down.

A test's truth depends only on the parts of the query that it takes variables from. So a
node inherits its parent's tests with their cases, and a yes-branch works out anew only
those that touch the part that has just grown. A kernel grows all that lies between two
such branches, in one frame.
"""

import heapq
import itertools
import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cores import Threads, count_cores
from ilpbridge.cover import bits
from ilpbridge.cover.jit import Floats, Ints, Longs
from ilpbridge.learn.budget import budget_for
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.queries.query import Query
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees import choice, frames, subtree
from ilpbridge.learn.trees.candidates import IS_INERT, Candidate, Tests, joined
from ilpbridge.learn.trees.choice import Growth, Totals
from ilpbridge.learn.trees.finding import Finder
from ilpbridge.learn.trees.frames import Cases
from ilpbridge.learn.trees.inertia import Inertia
from ilpbridge.learn.trees.paths import children_of
from ilpbridge.learn.trees.subtree import ABOVE, N_NODES, N_SEEN, N_TO_SCORE, STATE, TEST, Nodes
from ilpbridge.learn.trees.targets import Outputs, Wanted, target_of
from ilpbridge.learn.trees.tree import Split, Tree
from ilpbridge.learn.trees.views import views_of
from ilpbridge.task.task import Task


class _Frame(NamedTuple):
    """Nodes that share a `query`. Their cases lie from `start` in the tree's order.

    The `allowance` is for finding the tests of all nodes below them.
    """

    start: int
    query: Query
    allowance: float
    candidates: list[Candidate]
    cases: Cases
    tests: Tests
    nodes: Nodes
    totals: Totals

    def split_at(self, nodes: Longs) -> Iterable[Split]:
        about, start = self.nodes.about[nodes], self.start
        kinds = self.tests.about[about[:, TEST], IS_INERT].tolist()
        for (low, middle, high, depth, _, test, *_), (gain, share, _, *gap), is_inert in zip(
            about.tolist(), self.nodes.scores[nodes].tolist(), kinds, strict=True
        ):
            span = start + low, depth, start + middle, start + high
            yield Split._make((*span, gain, share, *gap, is_inert, self.candidates[test]))


class _Open(NamedTuple):
    """A node that needs a frame of its own. If its query has grown, that was by this `split`."""

    frame: _Frame
    node: int
    split: Split | None


class Grower:
    """Grows any number of trees on one task's training cases, and finds the root's tests once.

    No test that holds of fewer than `least` cases is tried. Each tree has a share of the budget, as
    if there were `n_trees`. Once the clock has stopped a tree, that is returned as it stands, and
    `was_stopped` is true.
    """

    def __init__(self, task: Task, *, by_prolog: bool, least: int = 2, n_trees: int = 1) -> None:
        self._clock, self._least, settings = task.prolog.clock, least, task.settings
        # Threads change the order in which Prolog is asked, on which side effects would depend.
        self._functions, self._is_serial = settings.aggregates, task.needs_prolog
        self.refiner = Refiner(
            task, by_prolog=by_prolog, lookahead=settings.lookahead, levels=settings.levels
        )
        n_outputs = len(task.train.hierarchy.names) if task.train.hierarchy else len(task.classes)
        self._views = views_of(self.refiner, n_outputs, by_prolog=by_prolog or task.needs_prolog)
        self._inertia = Inertia(self.refiner.steps_by_types)
        self._root_tests: tuple[list[Candidate], Tests] | None = None
        self._allowance = budget_for(self.refiner.n_cases, settings.effort).tree / n_trees
        self._threads, self.was_stopped = Threads(1), False
        self.seconds = 0.0  # that the last tree took, once its root had its tests

    @property
    def limits(self) -> set[str]:
        return self.refiner.limits

    def fitted(self, model: Model, gains: list[float]) -> Fitted:
        return Fitted(model, sorted(self.limits), self.was_stopped, self.refiner.coverage, gains)

    def grow(
        self,
        outputs: Outputs,
        weights: Floats,
        growth: Growth,
        random: np.random.Generator,
        scales: Floats | None = None,
    ) -> Tree:
        """`outputs` has a row for each case: for a heuristic of classes, a flag for each.

        A case of weight 0 bears on no choice, but is sorted to its leaf. Variance is measured
        on the outputs times their `scales`.
        """
        growth = growth._replace(
            minimal_cases=max(self._least, growth.minimal_cases),
            ftest=float(growth.ftest),
            share=float(growth.share),
        )
        order, splits = np.arange(len(weights), dtype=np.int32), list[Split]()
        key = int(random.integers(2**62))
        try:
            root = self._root(order, key, target_of(outputs, weights, scales, growth))
            started = self._clock.seconds
            with self._threads:
                self._grow_from(root, growth, splits)
            self.seconds = self._clock.seconds - started
        except StoppedError:
            self.was_stopped = True
        return Tree.of(order, splits)

    def _root(self, order: Ints, key: int, wanted: Wanted) -> _Frame:
        target, squares, width, x_log_x = wanted
        cases = frames.all_cases([view.row_of for view in self._views], target, squares, width)
        if self._root_tests is None:
            finder = Finder(self._views, self.refiner.root, cases, None)
            candidates, parts = finder.tests(self._least, self._inertia, self._functions)
            self._root_tests = candidates, joined(parts)
        candidates, tests = self._root_tests
        nodes = subtree.new_nodes(order, len(candidates), 0, key)
        is_large = len(order) * len(candidates) > nodes.sizes.for_threads
        self._threads = Threads(count_cores() if is_large and not self._is_serial else 1)
        totals = choice.new_totals(cases, len(candidates), width, self._threads.count, x_log_x)
        return _Frame(
            0, self.refiner.root, self._allowance, candidates, cases, tests, nodes, totals
        )

    def _grow_from(self, root: _Frame, growth: Growth, splits: list[Split]) -> None:
        """The most urgent first, and then the latest. A node's urgency is unknown until framed."""
        ticks, unknown = itertools.count(0, -1), math.inf if growth.max_leaves else 0.0
        waiting: list[tuple[float, int, _Frame | _Open]] = [(0.0, 1, root)]
        most = (growth.max_leaves or len(root.nodes.order)) - 1
        while waiting and len(splits) < most:
            self._clock.check()
            frame = heapq.heappop(waiting)[2]
            frame = self._framed(frame, growth) if isinstance(frame, _Open) else frame
            floor = -waiting[0][0] if waiting else 0.0
            urgency, opened = self._advance(frame, growth, floor, most - len(splits), splits)
            for each in opened:
                heapq.heappush(waiting, (-unknown, next(ticks), each))
            if urgency >= 0:  # last, so that a pause for the threads changes no turn
                heapq.heappush(waiting, (-urgency, next(ticks), frame))

    def _advance(
        self, frame: _Frame, growth: Growth, floor: float, most: int, splits: list[Split]
    ) -> tuple[float, list[_Open]]:
        """Add to the `splits`. Returns the next one's urgency, and the nodes that need frames."""
        nodes = frame.nodes
        if n_tests := int(nodes.counts[N_TO_SCORE]):
            score = partial(choice.score_share, frame.cases, frame.tests, growth, frame.totals)
            self._threads.each(partial(score, n_tests), range(len(frame.totals.sides)))
        n_nodes, n_seen = int(nodes.counts[N_NODES]), int(nodes.counts[N_SEEN])
        n_new, urgency = subtree.grow(
            frame.cases, frame.tests, growth, nodes, frame.totals, floor, most
        )
        if n_new:
            splits += frame.split_at(nodes.about[n_nodes : n_nodes + 2 * n_new : 2, ABOVE])
        states = nodes.about[n_seen : nodes.counts[N_SEEN], STATE].tolist()
        if subtree.TOO_DEEP in states:
            self.limits.add("max_depth")
        opened = [
            _Open(frame, node, None)
            if state == subtree.OPEN
            else _Open(frame, node, *frame.split_at(nodes.about[node, ABOVE:]))
            for node, state in enumerate(states, n_seen)
            if state >= subtree.OPEN
        ]
        # The largest goes last, so that this frame is dropped once that has its own.
        return urgency, sorted(opened, key=lambda each: -subtree.size(nodes, each.node))

    def _framed(self, place: _Open, growth: Growth) -> _Frame:
        above, node, split = place
        low, _, high, depth, _, _, key, _ = above.nodes.about[node].tolist()
        width, query = len(above.totals.sums), above.query
        cases, kept = frames.narrowed(above.cases, above.nodes.order[low:high], width)
        allowance = above.allowance * (high - low) / len(above.nodes.order)
        chosen, candidates, grown = bits.members(above.nodes.alive[node]), above.candidates, set()
        if split:
            query = query.plus(children_of(self.refiner, [split])[0])
            grown = query.linked(
                x for each in query.body[len(above.query.body) :] for x in each.args
            )
            chosen = [each for each in chosen if grown.isdisjoint(candidates[each].variables)]
            if fickle := self._inertia.fickle:
                steps = fickle.intersection([candidates[each].step for each in chosen])
                gone = {x for x in steps if (grown and x.distinct) or not query.may_take(x)}
                chosen = [each for each in chosen if candidates[each].step not in gone]
        candidates = [candidates[each] for each in chosen]
        tests = frames.inherited(above.tests, chosen, above.cases, kept, cases)
        if grown:
            finder = Finder(self._views, query, cases, grown)
            allowance = finder.keep_within(allowance)
            new, parts = finder.tests(growth.minimal_cases, self._inertia)
            candidates, tests = candidates + new, joined([tests, *parts])
        nodes = subtree.new_nodes(above.nodes.placed[low:high], len(candidates), depth, key)
        totals = choice.new_totals(
            cases, len(candidates), width, self._threads.count, above.totals.x_log_x
        )
        return _Frame(above.start + low, query, allowance, candidates, cases, tests, nodes, totals)
