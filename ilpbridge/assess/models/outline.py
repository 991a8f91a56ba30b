"""A tree's shape, from the conditions of its leaves' rules."""

from collections.abc import Sequence
from itertools import count, groupby
from typing import NamedTuple

from ilpbridge.assess.english import phrases
from ilpbridge.assess.result import Branch
from ilpbridge.assess.wording import listed
from ilpbridge.learn.model import Model
from ilpbridge.learn.queries.query import Body, Query, substituted
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Term
from ilpbridge.task.settings import MAX_DEPTH
from ilpbridge.task.task import Task

_MOST_SAID = 500  # tests that are put into English: those that most cases pass


class _NoTreeError(Exception):
    """The rules have been edited, so that they no longer make a tree."""


class _Test(NamedTuple):
    """What a query adds to its path, with variables that are numbered across the whole tree."""

    query: Clause
    added: Body


class _Shape:
    """`tests` has each branch that still lacks its words."""

    def __init__(self, model: Model, width: int, sizes: Sequence[int]) -> None:
        self.model, self.width, self.sizes = model, width, sizes
        self.tests: list[tuple[Branch, _Test]] = []
        self._numbers = count(width)

    def branches(self, rules: list[int], depth: int, path: Body) -> list[Branch]:
        """For the rules that share their first `depth` conditions."""
        found, votes = [], self.model.votes
        while len(rules) != 1 or len(votes[rules[0]].conditions) > depth:
            next_of = {rule: votes[rule].conditions[depth : depth + 1] for rule in rules}
            match [(own, list(group)) for own, group in groupby(rules, next_of.get)]:
                case [((holds,), yes), ((fails,), no)] if holds == -fails > 0 and depth < MAX_DEPTH:
                    test = self._test(self.model.queries[holds - 1], path)
                case _:
                    raise _NoTreeError
            branch = self._branch(yes, self.branches(yes, depth + 1, path + test.added))
            self.tests.append((branch, test))
            found.append(branch)
            rules, depth = no, depth + 1
        return [*found, Branch(self.sizes[rules[0]], rule=rules[0])]

    def _branch(self, rules: list[int], below: list[Branch]) -> Branch:
        if len(below) == 1:
            return below[0]
        return Branch(sum(self.sizes[rule] for rule in rules), branches=below)

    def _test(self, query: Clause, path: Body) -> _Test:
        """A query starts with those parts of the path that bear on it, if any."""
        head = dict(zip(query.head.args, query.head.args, strict=True))
        for length in range(min(len(path), len(query.body) - 1), -1, -1):
            if (args := self._matched(query.body[:length], path, 0, head, ())) is not None:
                break
        assert args is not None
        own = dict.fromkeys(v for each in query.body for v in each.variables if v not in args)
        args |= {variable: next(self._numbers) for variable in own}
        return _Test(query, substituted(query.body[length:], args))

    def _matched(
        self, body: Body, path: Body, start: int, args: dict[int, int], taken: Body
    ) -> dict[int, int] | None:
        """A renaming that makes the body whole parts of the path."""
        if not body:
            return args if Query(self.width, path, ()).parts(args.values()) == taken else None
        relation, own = body[0]
        for place in range(start, len(path) - len(body) + 1):
            other, renamed = path[place], dict(args)
            if relation.template == other.relation.template and all(
                a == b if min(a, b) < 0 else renamed.setdefault(a, b) == b
                for a, b in zip(own, other.args, strict=True)
            ):
                is_renaming = len(set(renamed.values())) == len(renamed)
                more = (body[1:], path, place + 1, renamed, (*taken, other))
                if is_renaming and (found := self._matched(*more)) is not None:
                    return found
        return None


def outline(task: Task, model: Model, sizes: Sequence[int]) -> list[Branch]:
    """Empty for any model that is not a tree. `sizes` counts the cases of each rule."""
    if model.method != "tree":
        return []
    shape = _Shape(model, task.language.n_columns, sizes)
    try:
        top = shape.branches(list(range(len(model.votes))), 0, ())
    except _NoTreeError:
        return []
    if not shape.tests:
        return top
    tests = [test for _, test in shape.tests]
    head = tests[0].query.head
    added = sorted((each.added for each in tests), key=_last_variable)
    names = variable_names(Clause(head, tuple(literal for body in added for literal in body)))
    named: list[Term] = [
        [clause.code, [(v, names[v]) for each in clause.body for v in each.variables]]
        for clause in (Clause(head, test.added) for test in tests)
    ]
    texts = task.prolog.ask("clause_texts", named)
    largest = sorted(shape.tests, key=lambda each: -each[0].n_cases)
    queries = list(dict.fromkeys(test.query for _, test in largest))[:_MOST_SAID]
    words = [listed(list(said.values())) for _, said in phrases(task, queries)]
    english = dict(zip(queries, words, strict=True))
    for (branch, test), (_, *literals) in zip(shape.tests, texts, strict=True):
        branch.test, branch.english = ", ".join(literals), english.get(test.query, "")
    return top


def _last_variable(body: Body) -> int:
    return max((variable for each in body for variable in each.variables), default=0)
