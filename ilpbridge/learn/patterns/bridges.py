"""Which literals must be tried between the parts of a query.

Trying one costs the product of the parts' bindings. But it can often bring in one part's
variables itself, with that part following it. The child then comes from a connected parent.
"""

from collections.abc import Collection, Sequence

from ilpbridge.learn.queries.query import Query, Step, Variables
from ilpbridge.learn.queries.refiner import Choose
from ilpbridge.logic.clauses import Literal, split
from ilpbridge.logic.modes import ANY_TYPE, Mode


class Bridges:
    """For a language whose every step is one literal."""

    def __init__(self, steps: Sequence[Step], width: int) -> None:
        self._width = width
        self._calls = {self._step_call(step, step.olds) for step in steps}
        self._needed: dict[tuple[Step, frozenset[Variables]], list[int]] = {}

    def _call(
        self, literal: Literal, mode: Mode, olds: Collection[int], blanks: Variables = ()
    ) -> object:
        """What the modes care about in a literal."""
        slots = [
            None if arg < 0 or arg in blanks else arg if arg < self._width
            else (arg in olds, literal.args.index(arg))
            for arg in literal.args
        ]  # fmt: skip
        return literal.relation, mode.family, *slots

    def _step_call(self, step: Step, olds: Collection[int]) -> object:
        return self._call(step.literals[0], step.modes[0], olds, step.blanks)

    def chooser(self, query: Query) -> Choose:
        """Picks, for `Refiner.children`, the steps that touch every part and are needed."""
        modes = dict(zip(query.body, query.modes, strict=True))
        parts = split(query.body, self._width)
        owner = {v: n for n, part in enumerate(parts) for each in part for v in each.variables}

        def may_follow(part: Sequence[Literal], given: set[int]) -> bool:
            if any(query.types[variable] == ANY_TYPE for variable in given):
                return False
            for literal in part:
                if given.isdisjoint(literal.args):
                    return False
                if self._call(literal, modes[literal], given) not in self._calls:
                    return False
                given.update(arg for arg in literal.args if arg >= self._width)
            return True

        def choose(steps: Sequence[Step], variables: Variables) -> Sequence[int]:
            if len(parts) < 2:
                return range(len(steps) if variables or not parts else 0)
            if len(variables) < len(parts):
                return ()
            places: dict[int, Variables] = {}
            for place, variable in enumerate(variables):
                places[owner[variable]] = (*places.get(owner[variable], ()), place)
            if len(places) < len(parts) or not steps:
                return ()
            followers = frozenset(
                own
                for n, own in places.items()
                if may_follow(parts[n], {variables[p] for p in own})
            )
            return self._unavoidable(steps, followers)

        return choose

    def _unavoidable(self, steps: Sequence[Step], followers: frozenset[Variables]) -> list[int]:
        """Those that cannot bring in their old variables at any one of these sets of places."""
        if (steps[0], followers) not in self._needed:
            self._needed[steps[0], followers] = [
                index
                for index, step in enumerate(steps)
                if self._calls.isdisjoint(
                    self._step_call(step, [v for p, v in enumerate(step.olds) if p not in own])
                    for own in followers
                )
            ]
        return self._needed[steps[0], followers]
