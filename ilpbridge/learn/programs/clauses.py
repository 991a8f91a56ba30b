"""Candidate clauses for recursive programs, grown one literal at a time as they are needed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ilpbridge.learn.programs import growth
from ilpbridge.learn.programs.universe import Vocabulary, as_goals
from ilpbridge.learn.run import Run
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import INPUT, OUTPUT

_WORK_PER_CANDIDATE = 2500


@dataclass(slots=True, eq=False)
class Candidate:
    """`loose` has a bit for each variable that is not yet connected to the head."""

    number: int
    vocabulary: Vocabulary
    body: tuple[int, ...]
    used: int
    loose: int
    calls_target: bool
    is_sent: bool = False
    slots: list[int] | None = None
    steps: "_Steps | None" = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return 1 + len(self.body)

    @property
    def is_whole(self) -> bool:
        """Whether it is a clause of the space, and not just on the way to one."""
        return (
            bool(self.body) and not self.loose and not self.vocabulary.universe.needs & ~self.used
        )


class _Steps(NamedTuple):
    """The literals that may follow a body, with the fingerprint of the body that each makes."""

    to_whole: list[tuple[int, int]]
    to_partial: list[tuple[int, int]]


class Candidates:
    """A set of goals is known by Prolog's number for it."""

    def __init__(self, run: Run, vocabularies: list[Vocabulary]) -> None:
        self._run, self._coverage = run, run.coverage
        self._known: dict[tuple[int, int], Candidate] = {}
        self.roots = [Candidate(-1 - n, v, (), 0, 0, False) for n, v in enumerate(vocabularies)]
        self._grown: dict[tuple[int, int, int], list[Candidate]] = {}
        self._applies: dict[int, dict[int, int]] = defaultdict(dict)
        self._universes = [vocabulary.universe for vocabulary in vocabularies]
        self._standing: Vocabulary | None = None
        self._modes = {mode.relation: mode for mode in reversed(run.task.language.modes.values())}
        usable = {literal.relation for each in vocabularies for literal in each.literals}
        self._has_directions = any(INPUT in self._modes[relation].signs for relation in usable)
        self._input_slots = {relation: mode.slots(INPUT) for relation, mode in self._modes.items()}
        self._most_inputs = max(map(len, self._input_slots.values()), default=0)
        longest = max(len(vocabulary.literals) for vocabulary in vocabularies)
        self._found, self._digests = np.zeros(longest, np.int32), np.zeros(longest, np.int64)
        self.met_max_body = False
        settings = run.task.settings
        run.task.prolog.run(
            "start_programs", settings.inferences * ("inferences" in settings.given)
        )

    def smallest_size(self) -> int:
        """No whole clause is smaller."""
        most = (
            max(map(int.bit_count, (v.uses & v.needs).tolist()), default=1) for v in self._universes
        )
        return 1 + min(
            max(1, -(-u.needs.bit_count() // max(1, m)))
            for u, m in zip(self._universes, most, strict=True)
        )

    def grown(self, candidate: Candidate, goals: int, n_added: int) -> list[Candidate]:
        """The whole clauses with this many more literals, with no whole one on the way.

        Each applies to one of the goals, as far as that can be told without recursion.
        """
        key = (candidate.number, goals, n_added)
        if key not in self._grown:
            self._grown[key] = list(dict.fromkeys(self._completions(candidate, goals, n_added, ())))
        return self._grown[key]

    def _completions(
        self, parent: Candidate, goals: int, n_added: int, idle: tuple[int, ...]
    ) -> Iterator[Candidate]:
        """`idle` has the new variables of each added literal that has served no purpose yet.

        A literal has a purpose if it holds a head variable that the clause lacked,
        connects, or binds what a later literal needs. Without a purpose it can go
        and leave a whole clause, and refining that one will bring it back.
        """
        uses, needs = parent.vocabulary.uses, parent.vocabulary.universe.needs
        steps, taken = parent.steps or self._steps(parent), {}
        for index, digest in steps.to_whole if n_added == 1 else steps.to_partial:
            wants = (
                uses[index]
                if uses[index] & parent.loose
                else self._inputs(parent.vocabulary, index)
            )
            left = tuple(each for each in idle if not each & wants)
            new = uses[index] & ~parent.used
            if (
                new
                and not new & needs
                and not uses[index] & parent.loose
                and (n_added > 1 or idle or not parent.is_whole)
            ):
                left += (new,)
            if len(left) <= (n_added - 1) * self._most_inputs or (not parent.body and n_added == 1):
                taken[self._child(parent, index, digest)] = left
        fitting = [child for child in taken if child.is_whole == (n_added == 1)]
        for child in self._applying(fitting, goals):
            if n_added == 1:
                yield child
            else:
                yield from self._completions(child, goals, n_added - 1, taken[child])

    def _inputs(self, vocabulary: Vocabulary, index: int) -> int:
        literal = vocabulary.literals[index]
        return sum(1 << literal.args[slot] for slot in self._input_slots[literal.relation])

    def may_grow(self, candidate: Candidate, n_added: int) -> bool:
        """Each literal on the way to a whole clause binds a variable or connects one."""
        universe = candidate.vocabulary.universe
        if len(candidate.body) + n_added > self._run.criteria.max_body:
            self.met_max_body = True
            return False
        if not self._has_directions:
            return n_added <= (universe.needs & ~candidate.used).bit_count()
        unused = len(universe.types) - candidate.used.bit_count()
        return n_added <= 1 + unused

    def _applying(self, candidates: list[Candidate], goals: int) -> list[Candidate]:
        applies = self._applies[goals]
        asked = [each for each in candidates if each.number not in applies]
        if asked:
            new = [[each.number, *self._code(each)] for each in asked if not each.is_sent]
            for each in asked:
                each.is_sent = True
            numbers = [each.number for each in asked]
            applies.update(
                zip(numbers, self._coverage.ask("applying", new, goals, numbers), strict=True)
            )
        return [each for each in candidates if applies[each.number] and self.slots(each)]

    def slots(self, candidate: Candidate) -> list[int]:
        """Where the bias lets it, or a refinement of it, stand in a program."""
        if candidate.slots is None:
            task, clause = self._run.task, self.clause(candidate)
            is_free = (
                not task.program_bias
                or not task.program_bias.says_more
                or any(
                    literal.relation.name in task.invented
                    for literal in (clause.head, *clause.body)
                )
            )
            candidate.slots = (
                [-1]
                if is_free or not task.program_bias
                else task.program_bias.slots_for(as_goals(clause))
            )
            self._coverage.meter.spend(0 if is_free else 30_000)
        return candidate.slots

    def _steps(self, parent: Candidate) -> _Steps:
        run, vocabulary = self._run, parent.vocabulary
        universe, steps = vocabulary.universe, _Steps([], [])
        parent.steps = steps
        if len(parent.body) == run.criteria.max_body:
            self.met_max_body = True
            return steps
        if self._standing is not vocabulary:
            growth.begin(run.walk, universe)
            self._standing = vocabulary
        body, engine = np.array(parent.body, dtype=np.int32), self._coverage.engine
        n_found = growth.children(engine, run.walk, universe, body, self._found, self._digests)
        found, digests = self._found[:n_found], self._digests[:n_found].tolist()
        self._coverage.meter.spend(2000 + 150 * n_found)
        anchored, lacking = (
            (parent.used | universe.head) & ~parent.loose,
            universe.needs & ~parent.used,
        )
        # On the way to a whole clause, a literal that binds and connects nothing can wait. Without
        # directions so can one that brings no head variable, and a body can always grow connected.
        if self._has_directions:
            wanted = -1 if parent.is_whole else parent.loose | ~parent.used
        else:
            wanted = lacking or anchored
        for index, uses, digest in zip(
            found.tolist(), universe.uses[found].tolist(), digests, strict=True
        ):
            if uses & wanted and not self._is_pointless(parent, vocabulary.literals[index]):
                may_be_whole = not lacking & ~uses and uses & anchored
                if may_be_whole:
                    steps.to_whole.append((index, digest))
                if not may_be_whole or parent.loose:
                    steps.to_partial.append((index, digest))
        return steps

    def _child(self, parent: Candidate, index: int, digest: int) -> Candidate:
        vocabulary = parent.vocabulary
        if (id(vocabulary), digest) in self._known:
            return self._known[id(vocabulary), digest]
        self._coverage.meter.spend(_WORK_PER_CANDIDATE)
        uses = vocabulary.uses[index]
        body, used = (*parent.body, index), parent.used | uses
        anchored = vocabulary.universe.head | parent.used & ~parent.loose
        if not parent.loose and uses & anchored:
            anchored |= uses
        else:
            masks = vocabulary.universe.uses[list(body)].tolist()
            for mask in masks * len(masks):
                anchored |= mask if mask & anchored else 0
        calls_target = (
            parent.calls_target or "recursive" in vocabulary.literals[index].relation.traits
        )
        child = Candidate(len(self._known), vocabulary, body, used, used & ~anchored, calls_target)
        self._known[id(vocabulary), digest] = child
        return child

    def _is_pointless(self, parent: Candidate, literal: Literal) -> bool:
        """Calling the head on its own inputs never ends, and a function twice tells nothing."""
        head, mode = parent.vocabulary.head, self._modes[literal.relation]
        inputs = mode.slots(INPUT)
        if literal.relation.name == head.relation.name and len(literal.args) == len(head.args):
            return all(
                literal.args[slot] == head.args[slot] for slot in inputs or range(len(head.args))
            )
        if "functional" not in literal.relation.traits:
            return False
        return any(
            other.relation is literal.relation
            and all(other.args[slot] == literal.args[slot] for slot in inputs)
            and not all(
                {other.args[slot], literal.args[slot]} <= set(head.args)
                for slot in mode.slots(OUTPUT)
            )
            for other in map(parent.vocabulary.literals.__getitem__, parent.body)
        )

    def clause(self, candidate: Candidate) -> Clause:
        opening, rest = self._split(candidate)
        return Clause(candidate.vocabulary.head, (*opening, *rest))

    def _split(self, candidate: Candidate) -> tuple[list[Literal], list[Literal]]:
        """The literals that can be called before any target, and the rest."""
        vocabulary = candidate.vocabulary
        body = [vocabulary.literals[index] for index in candidate.body]
        if not candidate.calls_target:
            return body, []
        head = vocabulary.head
        bound = {head.args[slot] for slot in vocabulary.mode.mode.slots(INPUT)}
        opening: list[Literal] = []
        rest: list[Literal] = []
        for literal in body:
            inputs = {literal.args[slot] for slot in self._modes[literal.relation].slots(INPUT)}
            if "recursive" in literal.relation.traits or not inputs <= bound:
                rest.append(literal)
            else:
                opening.append(literal)
                bound.update(literal.args)
        return opening, rest

    def _code(self, candidate: Candidate) -> tuple[list[list[int]], int]:
        opening, rest = self._split(candidate)
        return Clause(candidate.vocabulary.head, (*opening, *rest)).code, len(opening)
