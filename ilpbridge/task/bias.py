"""What a Popper bias says of hypotheses, beyond their predicates, types and directions."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ilpbridge.solvers.bias import VIOLATED, Atom, Grounded, UserProgram, Value

# A predicate, and its variables as the bias numbers them: the head's first, from 0.
Goal = tuple[str, tuple[int, ...]]

_HYPOTHESIS_TERMS = (
    "bad_body",
    "body_literal",
    "body_size",
    "body_var",
    "clause",
    "clause_var",
    "head_literal",
    "head_var",
    "var_type",
)
_MOST_RENAMED = 5


def constrains_hypotheses(program: UserProgram) -> bool:
    return program.mentions(_HYPOTHESIS_TERMS)


class Bias:
    """`types` has a type or None for each argument of each predicate that a body may hold.

    A program has up to `n_slots` clauses. Where it has more, or no recursion, each
    clause is checked alone, as clause 0.
    """

    def __init__(
        self,
        program: UserProgram,
        head: tuple[str, Sequence[str | None]],
        types: Sequence[tuple[str, Sequence[str | None]]],
        max_vars: int,
        max_body: int,
        n_slots: int,
    ) -> None:
        self._arity, self._max_vars, self.n_slots = len(head[1]), max_vars, n_slots
        self._program, self._head, self._types, self._max_body = program, head, types, max_body
        self._conflicts: dict[int, list[frozenset[int]]] = defaultdict(list)
        self.n_solved = 0

    @cached_property
    def _space(self) -> Grounded:
        parts = {"sizes": self._max_body} if self._program.mentions(["body_size"]) else {}
        return self._program.ground("space", self._facts(), parts)

    @cached_property
    def _goals(self) -> list[dict[Goal, int]]:
        """For each slot, the solver's number for each goal."""
        goals: list[dict[Goal, int]] = [{} for _ in range(self.n_slots)]
        for (slot, name, _, variables), literal in self._space.literals("body_literal", 4).items():
            goals[slot][name, variables] = literal  # type: ignore[index]
        return goals

    @cached_property
    def _clauses(self) -> dict[tuple[Value, ...], int]:
        return self._space.literals("clause", 1)

    @cached_property
    def _legal(self) -> list[int]:
        """The assumption that no constraint is violated."""
        return [-literal for literal in self._space.literals(VIOLATED[0], 0).values()]

    def _facts(self) -> Iterator[Atom]:
        head, types = self._head, self._types
        yield "head_vars", (self._arity, tuple(range(self._arity)))
        yield from (("slot", (slot,)) for slot in range(1, self.n_slots))
        tuples = {tuple(range(self._arity))}
        for name, own in (head, *types):
            yield from (("pred_arg_type", (name, i, each)) for i, each in enumerate(own) if each)
        for name, own in types:
            for variables in itertools.permutations(range(self._max_vars), len(own)):
                pairs = (
                    (head[1][v], t) for v, t in zip(variables, own, strict=True) if v < self._arity
                )
                if all(a == b or not (a and b) for a, b in pairs):
                    tuples.add(variables)
                    yield "candidate", (name, len(own), variables)
        for variables in sorted(tuples):
            yield "vars", (len(variables), variables)
            yield from (("var_pos", (v, variables, i)) for i, v in enumerate(variables))

    def _shape(self, goal: Goal) -> Goal:
        return goal[0], tuple(min(variable, self._arity) for variable in goal[1])

    @cached_property
    def _shapes(self) -> set[Goal]:
        shapes: set[Goal] = set()
        for goals in self._goals:
            for goal, literal in goals.items():
                shape = self._shape(goal)
                if shape not in shapes and self._space.is_satisfiable([*self._legal, literal]):
                    shapes.add(shape)
        return shapes

    def may_hold(self, goal: Goal) -> bool:
        """Whether any legal clause holds this goal, with its body variables renamed at will."""
        return self._shape(goal) in self._shapes

    @cached_property
    def needed_variables(self) -> list[int]:
        """The head variables that every legal body holds."""
        holds = self._space.literals("body_var", 2)
        return [
            variable
            for variable in range(self._arity)
            if (0, variable) in holds
            and not any(
                self._space.is_satisfiable(
                    [*self._legal, self._clauses[slot,], -holds[slot, variable]]
                )
                for slot in range(self.n_slots)
            )
        ]

    @cached_property
    def says_more(self) -> bool:
        """Whether it can reject a program that `may_hold` and `needed_variables` allow."""
        if self.n_slots > 1:
            return bool(self._legal) or not self._is_symmetric
        holds = self._space.literals("body_var", 2)
        assumed = [-literal for goal, literal in self._goals[0].items() if not self.may_hold(goal)]
        assumed += [holds[0, variable] for variable in self.needed_variables]
        can_violate = any(self._space.is_satisfiable([*assumed, -each]) for each in self._legal)
        return can_violate or not self._is_symmetric

    @cached_property
    def _is_symmetric(self) -> bool:
        goals = self._goals[0]
        return all(
            (name, tuple({v: v + 1, v + 1: v}.get(each, each) for each in variables)) in goals
            for name, variables in goals
            for v in range(self._arity, self._max_vars - 1)
        )

    def slots_for(self, body: Sequence[Goal], slots: Iterable[int]) -> list[int]:
        """Those of the slots in which a legal clause holds these goals, and maybe more."""
        return [slot for slot in slots if not self._is_symmetric or self._can_hold(slot, body)]

    def may_share(self, goals: Sequence[Goal], *, any_head: bool) -> bool:
        """Whether these goals may stand in one clause. Under another head, their
        variables may be taken for the target's or for the body's own.
        """
        moved = [(name, tuple(v + self._arity for v in variables)) for name, variables in goals]
        known = [
            body
            for body in ([goals, moved] if any_head else [goals])
            if all(goal in self._goals[0] for goal in body)
        ]
        if known or not any_head:
            return any(self.slots_for(body, range(self.n_slots)) for body in known)
        return {name for name, _ in goals} <= {name for name, _ in self._shapes}

    def _can_hold(self, slot: int, body: Sequence[Goal]) -> bool:
        if not all(goal in self._goals[slot] for goal in body):
            return False
        held = {self._goals[slot][goal] for goal in body}
        if any(conflict <= held for literal in held for conflict in self._conflicts[literal]):
            return False
        self.n_solved += 1
        conflict = self._space.conflict([*self._legal, *sorted(held)])
        if conflict is not None and conflict & held:
            self._conflicts[max(conflict & held)].append(conflict & held)
        return conflict is None

    def allows(self, bodies: Sequence[Sequence[Goal]]) -> bool:
        """Whether these clauses are a legal program, in some order and with some numbering."""
        if len(bodies) > self.n_slots:
            return all(self.allows([body]) for body in bodies)
        ends = [-self._clauses[len(bodies),]] if len(bodies) < self.n_slots else []
        return any(
            self._place(order, 0, [*self._legal, *ends]) for order in itertools.permutations(bodies)
        )

    def _place(self, bodies: Sequence[Sequence[Goal]], slot: int, assumed: list[int]) -> bool:
        if slot == len(bodies):
            return True
        goals = self._goals[slot]
        for body in self._renamings(bodies[slot]):
            if all(goal in goals for goal in body):
                fixed = [*assumed, *(n if goal in body else -n for goal, n in goals.items())]
                if self._space.is_satisfiable(fixed) and self._place(bodies, slot + 1, fixed):
                    return True
        return False

    def _renamings(self, body: Sequence[Goal]) -> Iterator[set[Goal]]:
        own = sorted({v for _, variables in body for v in variables if v >= self._arity})
        numbers = range(self._arity, self._arity + len(own))
        for order in itertools.permutations(numbers) if len(own) <= _MOST_RENAMED else [numbers]:
            names: Mapping[int, int] = dict(zip(own, order, strict=True))
            yield {(name, tuple(names.get(v, v) for v in variables)) for name, variables in body}
