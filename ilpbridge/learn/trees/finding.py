"""Finding the tests of a node, each in the view that it needs, within an allowance of work."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from ilpbridge.learn.queries.query import Body, Query, Step, Variables
from ilpbridge.learn.trees import measures
from ilpbridge.learn.trees.candidates import Candidate, Tests, column_tests, cover_tests, rank
from ilpbridge.learn.trees.frames import Cases
from ilpbridge.learn.trees.inertia import Inertia
from ilpbridge.learn.trees.views import View

# Work is reckoned from the steps and not from look-ups, so that both engines stop alike.
_WORK_PER_SITE, _WORK_PER_STEP, _WORK_PER_CASE = 10_000, 200, 1
_SHARE_SPENT = 0.25  # of a node's allowance, the rest of which is for its branches


class Finder:
    """For one node. If the query has just grown, only steps `touching` that part are new."""

    def __init__(
        self, views: Sequence[View], query: Query, cases: Cases, touching: Collection[int] | None
    ) -> None:
        self._views, self._query, self._cases, self._touching = views, query, cases, touching
        self._keyed = {view.column for view in views}
        self._longest: int | None = None

    def keep_within(self, allowance: float) -> float:
        """Leave out the longest steps, if there is too much to try. Returns what is left."""
        refiner, costs = self._views[0].refiner, Counter[int]()
        for lengths, n_sites in refiner.step_lengths(self._query, self._touching):
            costs[min(lengths)] += n_sites * _WORK_PER_SITE
            for length, n_steps in lengths.items():
                each = _WORK_PER_STEP + _WORK_PER_CASE * length * len(self._cases.squares)
                costs[length] += n_sites * n_steps * each
        spent = 0
        for length, cost in sorted(costs.items()):
            if spent + cost > _SHARE_SPENT * allowance:
                self._longest = length - 1
                refiner.limits.add("effort")
                break
            spent += cost
        return allowance - spent

    def tests(
        self, least: int, inertia: Inertia, functions: Collection[str] = ()
    ) -> tuple[list[Candidate], list[Tests]]:
        """Those that hold of `least` cases, with these `functions` as aggregates."""
        found: list[Candidate] = []
        packed: list[Tests] = []
        for number, view in enumerate(self._views if self._longest != 0 else ()):
            keys = self._cases.keys[self._cases.firsts[number] :][: self._cases.sizes[number]]
            refiner, choose = view.refiner.over(keys), partial(self._choose, view)
            own = least if view.column is None else 1
            asked = (self._query, refiner.cases, own, self._touching, choose)
            columns = list(measures.threshold_columns(refiner, *asked))
            children, covers = refiner.children(*asked)
            if children:
                sites = [child[:2] for child in children]
                kinds = {x: (rank(*x), inertia.is_inert(x[0])) for x in dict.fromkeys(sites)}
                packed.append(cover_tests(number, list(map(kinds.__getitem__, sites)), covers))
                found += children
            for column in (*columns, *measures.aggregate_columns(refiner, functions, own, choose)):
                measure, is_aggregate = column.measure, bool(column.measure.function)
                is_inert = is_aggregate or inertia.is_inert(measure.step, measure.is_single)
                order = rank(measure.step, measure.variables, is_aggregate=is_aggregate)
                packed.append(column_tests(number, (order, is_inert), column))
                found.append(measure)
        return found, packed

    def _choose(self, view: View, steps: Sequence[Step], variables: Variables) -> Sequence[int]:
        chosen: Sequence[int] = range(len(steps))
        if self._longest:
            chosen = [each for each in chosen if len(steps[each].literals) <= self._longest]
        if len(self._views) == 1:
            return chosen
        given = self._columns(self._query.parts(variables))
        return [each for each in chosen if self._column(steps[each], given) == view.column]

    def _column(self, step: Step, given: set[int]) -> int | None:
        used = given | self._columns(step.literals)
        return min(used) if len(used) == 1 and used <= self._keyed and not step.distinct else None

    def _columns(self, body: Body) -> set[int]:
        return {arg for literal in body for arg in literal.args if 0 <= arg < self._query.width}
