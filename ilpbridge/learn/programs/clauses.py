"""Candidate clauses for recursive programs, grown one literal at a time as they are needed."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ilpbridge.learn.programs import growth
from ilpbridge.learn.programs.universe import Vocabulary, as_goals
from ilpbridge.learn.refinement import new_walk
from ilpbridge.learn.run import Run
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import INPUT, OUTPUT
from ilpbridge.logic.terms import Term

_WORK_PER_CANDIDATE = 4000
_NUMBERS = itertools.count()  # Prolog keeps the candidates of all searches together


@dataclass(slots=True, eq=False)
class Candidate:
    """`loose` has a bit for each variable that is not yet connected to the head.

    `slots` are the places in a program that the bias allows it, if the bias has a say.
    """

    number: int
    vocabulary: Vocabulary
    body: tuple[int, ...]
    used: int
    loose: int
    calls_target: bool
    slots: list[int] | None = None
    is_placed: bool = False
    is_sent: bool = False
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
    """A set of goals is known by Prolog's number for it. A `linear` clause calls a target once."""

    def __init__(self, run: Run, vocabularies: list[Vocabulary], *, linear: bool = False) -> None:
        self._is_linear = linear
        self._run, self._coverage = run, run.coverage
        self._known: dict[tuple[Vocabulary, int], Candidate] = {}
        self.roots = [Candidate(-1 - n, v, (), 0, 0, False) for n, v in enumerate(vocabularies)]
        self._grown: dict[tuple[int, int, int], list[Candidate]] = {}
        self._applies: dict[int, dict[int, int]] = defaultdict(dict)
        self._walk = new_walk(run.walk.relations, run.walk.inputs, run.walk.outputs)
        self._standing: Vocabulary | None = None
        self._modes = run.task.language.first_modes
        usable = {literal.relation for each in vocabularies for literal in each.literals}
        self._has_directions = any(INPUT in self._modes[relation].signs for relation in usable)
        self._input_slots = {relation: mode.slots(INPUT) for relation, mode in self._modes.items()}
        self._most_inputs = max(map(len, self._input_slots.values()), default=0)
        longest = max(len(vocabulary.literals) for vocabulary in vocabularies)
        self._found, self._digests = np.zeros(longest, np.int32), np.zeros(longest, np.int64)
        self.met_max_body = False
        settings = run.task.settings
        self._loops_never_end = (
            settings.tabling == "false" or run.coverage.ask("over_constants") == "false"
        )
        run.task.prolog.run(
            "limit_programs", settings.inferences * ("inferences" in settings.given)
        )

    def smallest_size(self) -> int:
        """No whole clause is smaller."""

        def n_literals(vocabulary: Vocabulary) -> int:
            needs = vocabulary.universe.needs
            most = max([1, *((uses & needs).bit_count() for uses in vocabulary.uses)])
            return max(1, math.ceil(needs.bit_count() / most))

        return 1 + min(n_literals(root.vocabulary) for root in self.roots)

    def grown(self, candidate: Candidate, goals: int, n_added: int) -> list[Candidate]:
        """The whole clauses with this many more literals, with no whole one on the way.

        Each applies to one of the goals, as far as that can be told without recursion.
        """
        key = (candidate.number, goals, n_added)
        if key not in self._grown:
            # The clause's own literals may be idle, and so may the one that refines it.
            spare = len(candidate.body) + (n_added == 1 or candidate.is_whole)
            self._grown[key] = self._completions([candidate], goals, n_added, spare)
        return self._grown[key]

    def _completions(
        self, parents: list[Candidate], goals: int, n_added: int, spare: int
    ) -> list[Candidate]:
        """Those that end with at most `spare` idle literals.

        An idle literal can go and leave a whole clause, and refining that one
        will bring it back.
        """
        most_idle = spare + (n_added - 1) * self._most_inputs
        children: dict[Candidate, None] = {}
        for parent in parents:
            steps = parent.steps or self._steps(parent)
            for index, digest in steps.to_whole if n_added == 1 else steps.to_partial:
                if self._n_idle(parent.vocabulary, (*parent.body, index)) <= most_idle:
                    children[self._child(parent, index, digest)] = None
        fitting = self._applying(
            [each for each in children if each.is_whole == (n_added == 1)], goals
        )
        return self._completions(fitting, goals, n_added - 1, spare) if n_added > 1 else fitting

    def _n_idle(self, vocabulary: Vocabulary, body: tuple[int, ...]) -> int:
        """A literal is idle if no other holds its outputs, and it alone holds no head variable."""
        uses, universe, once, twice = vocabulary.uses, vocabulary.universe, 0, 0
        for index in body:
            twice |= once & uses[index]
            once |= uses[index]
        n_idle = 0
        for index in body:
            outputs = vocabulary.outputs[index]
            is_needed = uses[index] & universe.needs & ~twice or outputs & (twice | universe.head)
            n_idle += bool(outputs) and not is_needed
        return n_idle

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
            new: list[Term] = [
                [each.number, *self._code(each)] for each in asked if not each.is_sent
            ]
            for each in asked:
                each.is_sent = True
            numbers = [each.number for each in asked]
            applies.update(
                zip(numbers, self._coverage.ask("applying", new, goals, numbers), strict=True)
            )
        return [each for each in candidates if applies[each.number] and self._is_allowed(each)]

    def _is_allowed(self, candidate: Candidate) -> bool:
        """Narrow its slots, which begin as its parent's, to those where the bias lets it stand."""
        task, bias = self._run.task, self._run.task.program_bias
        if not candidate.is_placed and bias and (bias.says_more or task.invented):
            clause, before = self.clause(candidate), bias.n_solved
            if any(each.relation.name in task.invented for each in (clause.head, *clause.body)):
                goals = as_goals(
                    clause._replace(
                        body=tuple(
                            each for each in clause.body if each.relation.name not in task.invented
                        )
                    )
                )
                is_invented = clause.head.relation.name in task.invented
                candidate.slots = None if bias.may_share(goals, any_head=is_invented) else []
            else:
                slots = range(bias.n_slots) if candidate.slots is None else candidate.slots
                candidate.slots = bias.slots_for(as_goals(clause), slots)
            self._coverage.meter.spend(3000 + 30_000 * (bias.n_solved - before))
        candidate.is_placed = True
        return candidate.slots != []

    def _steps(self, parent: Candidate) -> _Steps:
        run, vocabulary = self._run, parent.vocabulary
        universe, steps = vocabulary.universe, _Steps([], [])
        parent.steps = steps
        if len(parent.body) == run.criteria.max_body:
            self.met_max_body = True
            return steps
        if self._standing is not vocabulary:
            growth.begin(self._walk, universe)
            self._standing = vocabulary
        body, engine = np.array(parent.body, dtype=np.int32), self._coverage.engine
        n_found = growth.children(engine, self._walk, universe, body, self._found, self._digests)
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
        if (vocabulary, digest) in self._known:
            return self._known[vocabulary, digest]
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
        child = Candidate(
            next(_NUMBERS), vocabulary, body, used, used & ~anchored, calls_target, parent.slots
        )
        self._known[vocabulary, digest] = child
        return child

    def _is_pointless(self, parent: Candidate, literal: Literal) -> bool:
        """Calling the head on its own inputs never ends, and a function twice tells nothing."""
        if self._is_linear and parent.calls_target and "recursive" in literal.relation.traits:
            return True
        head, mode = parent.vocabulary.head, self._modes[literal.relation]
        inputs = self._input_slots[literal.relation]
        if literal.relation.name == head.relation.name and len(literal.args) == len(head.args):
            return all(
                literal.args[slot] == head.args[slot]
                for slot in (self._loops_never_end and inputs) or range(len(head.args))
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
        return self._arranged(candidate)[0]

    def _code(self, candidate: Candidate) -> tuple[list[list[int]], int]:
        clause, n_opening = self._arranged(candidate)
        return clause.code, n_opening

    def _arranged(self, candidate: Candidate) -> tuple[Clause, int]:
        """The clause, opening with the literals that need no target's answer; and their number."""
        vocabulary, head = candidate.vocabulary, candidate.vocabulary.head
        body = tuple(vocabulary.literals[index] for index in candidate.body)
        if not candidate.calls_target:
            return Clause(head, body), len(body)
        bound = {head.args[slot] for slot in vocabulary.mode.mode.slots(INPUT)}
        opening: list[Literal] = []
        rest: list[Literal] = []
        for literal in body:
            inputs = {literal.args[slot] for slot in self._input_slots[literal.relation]}
            if "recursive" in literal.relation.traits or not inputs <= bound:
                rest.append(literal)
            else:
                opening.append(literal)
                bound.update(literal.args)
        return Clause(head, (*opening, *rest)), len(opening)
