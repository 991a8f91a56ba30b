"""Trees as a model's queries and conditions."""

import math
from collections.abc import Iterable, Sequence

from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn.queries.query import Body, Child, Query
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees import measures
from ilpbridge.learn.trees.candidates import Measure
from ilpbridge.learn.trees.tree import Split, Tree
from ilpbridge.logic.clauses import Clause, renumbered

Conditions = tuple[int, ...]
# The bounds that a path has put on each value of which a case has only one.
_Ranges = dict[object, Body]


def children_of(refiner: Refiner, splits: Sequence[Split]) -> list[Child]:
    """What each adds to a query. A threshold's last constant is its cut."""
    cuts = [
        measures.cut_between(each.test, each.passing, each.failing)
        for each in splits
        if isinstance(each.test, Measure) and not each.test.function
    ]
    ids = iter(refiner.coverage.ask("term_ids", cuts) if cuts else ())
    return [
        test
        if isinstance(test, Child)
        else test.child._replace(constants=(*test.child.constants, next(ids)))
        if not test.function
        else test.child
        for test in (each.test for each in splits)
    ]


class Paths:
    """Numbers the queries of any trees, and adds up their `gains`.

    A query holds only those parts of the path that bear on its test. For a case that has come
    so far, the others hold too.
    """

    def __init__(self, refiner: Refiner) -> None:
        self._refiner, self._numbers = refiner, dict[Body, int]()
        self._plain: dict[Child, int] = {}  # the numbers of tests that are alike on any path
        self.gains: list[float] = []

    @property
    def queries(self) -> Iterable[Clause]:
        return (self._refiner.clause(self._refiner.root._replace(body=x)) for x in self._numbers)

    def conditions(self, tree: Tree) -> list[Conditions]:
        """Those of each leaf, even if the clock has stopped."""
        with self._refiner.coverage.prolog.clock.overtime(math.inf):
            return self._conditions(tree)

    def _conditions(self, tree: Tree) -> list[Conditions]:
        found = []
        left: list[tuple[Conditions, Query, _Ranges]] = [((), self._refiner.root, {})]
        splits, children = iter(tree.splits), iter(children_of(self._refiner, tree.splits))
        for is_leaf in (tree.starts[1:] != tree.starts[:-1]).tolist():
            conditions, query, ranges = left.pop()
            if is_leaf:
                found.append(conditions)
                continue
            split, child = next(splits), next(children)
            number, narrower = self._numbered(query, ranges, split, child)
            self.gains[number - 1] += split.gain
            longer = query if split.is_inert else query.plus(child)
            left.append(((*conditions, -number), query, ranges))
            left.append(((*conditions, number), longer, narrower))
        return [*found, left[0][0]]

    def _numbered(
        self, query: Query, ranges: _Ranges, split: Split, child: Child
    ) -> tuple[int, _Ranges]:
        """The number of a split's query, and the ranges of its yes-branch."""
        test, step = split.test, child.step
        if isinstance(test, Measure) and test.function:
            cut = measures.cut_between(test, split.passing, split.failing)
            return self._number(measures.aggregate_body(self._refiner, test, cut)), ranges
        if isinstance(test, Measure) and test.is_single and split.is_inert:
            value = step.probe, step.sources, test.child.constants
            body, bounded = _body(query, child), ranges.get(value, ())
            body = (*bounded, body[-1]) if 0 < 2 * len(bounded) < MAX_BODY else body
            return self._number(body), ranges | {value: body}
        if step.olds or step.distinct:
            return self._number(_body(query, child)), ranges
        if child not in self._plain:
            self._plain[child] = self._number(_body(query, child))
        return self._plain[child], ranges

    def _number(self, body: Body) -> int:
        if (number := self._numbers.setdefault(body, 1 + len(self.gains))) > len(self.gains):
            self.gains.append(0.0)
        return number


def _body(query: Query, child: Child) -> Body:
    added = query.added(child)
    body = query.parts(arg for each in added for arg in each.args) + added
    return renumbered(body, query.width, query.width)
