"""Candidate clauses for recursive programs, grown one literal at a time as they are needed."""

from dataclasses import dataclass, field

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
    children: list["Candidate"] | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return 1 + len(self.body)

    @property
    def is_whole(self) -> bool:
        """Whether it is a clause of the space, and not just on the way to one."""
        return (
            bool(self.body) and not self.loose and not self.vocabulary.universe.needs & ~self.used
        )


class Candidates:
    """A set of goals is known by Prolog's number for it."""

    def __init__(self, run: Run, vocabularies: list[Vocabulary]) -> None:
        self._run, self._coverage = run, run.coverage
        self._known: dict[tuple[int, int], Candidate] = {}
        self.roots = [Candidate(-1 - n, v, (), 0, 0, False) for n, v in enumerate(vocabularies)]
        self._grown: dict[tuple[int, int, int], list[Candidate]] = {}
        self._firing: dict[tuple[int, int], list[Candidate]] = {}
        self._standing: Vocabulary | None = None
        self._modes = {mode.relation: mode for mode in reversed(run.task.language.modes.values())}
        self._has_directions = any(INPUT in mode.signs for mode in self._modes.values())
        longest = max(len(vocabulary.literals) for vocabulary in vocabularies)
        self._found, self._digests = np.zeros(longest, np.int32), np.zeros(longest, np.int64)
        self.met_max_body = False

    def grown(self, candidate: Candidate, goals: int, n_added: int) -> list[Candidate]:
        """The whole clauses with this many more literals, with no whole one on the way.

        Each applies to one of the goals, as far as that can be told without recursion.
        """
        key = (candidate.number, goals, n_added)
        if key not in self._grown:
            children = self._applying(candidate, goals)
            if n_added == 1:
                found = [child for child in children if child.is_whole]
            else:
                partial = (child for child in children if not child.is_whole)
                found = [
                    each for child in partial for each in self.grown(child, goals, n_added - 1)
                ]
            if not candidate.body:
                found = list(filter(_is_minimal, found))
            self._grown[key] = list(dict.fromkeys(found))
        return self._grown[key]

    def can_grow(self, candidate: Candidate, goals: int, n_added: int) -> bool:
        """Whether `grown` could find anything with this many literals or more."""
        children = self._applying(candidate, goals)
        if n_added == 1:
            return bool(children)
        return any(not c.is_whole and self.can_grow(c, goals, n_added - 1) for c in children)

    def _applying(self, candidate: Candidate, goals: int) -> list[Candidate]:
        key = (candidate.number, goals)
        if key not in self._firing:
            children = self._children(candidate)
            new = [[child.number, *self._code(child)] for child in children if not child.is_sent]
            for child in children:
                child.is_sent = True
            numbers = [child.number for child in children]
            truths = self._coverage.ask("applying", new, goals, numbers) if children else []
            self._firing[key] = [
                c for c, truth in zip(children, truths, strict=True) if truth and self.slots(c)
            ]
        return self._firing[key]

    def slots(self, candidate: Candidate) -> list[int]:
        """Where the bias lets it, or a refinement of it, stand in a program."""
        if candidate.slots is None:
            task, clause = self._run.task, self.clause(candidate)
            is_free = (
                not task.bias
                or not task.bias.says_more
                or any(
                    literal.relation.name in task.invented
                    for literal in (clause.head, *clause.body)
                )
            )
            candidate.slots = (
                [-1] if is_free or not task.bias else task.bias.slots_for(as_goals(clause))
            )
            self._coverage.meter.spend(0 if is_free else 30_000)
        return candidate.slots

    def _children(self, parent: Candidate) -> list[Candidate]:
        if parent.children is not None:
            return parent.children
        run, vocabulary = self._run, parent.vocabulary
        universe, parent.children = vocabulary.universe, []
        if len(parent.body) == run.criteria.max_body:
            self.met_max_body = True
            return []
        if self._standing is not vocabulary:
            growth.begin(run.walk, universe)
            self._standing = vocabulary
        body = np.array(parent.body, dtype=np.int32)
        n_found = growth.children(
            self._coverage.engine, run.walk, universe, body, self._found, self._digests
        )
        found = self._found[:n_found]
        is_whole, anchored = parent.is_whole, (parent.used | universe.head) & ~parent.loose
        for index, uses, digest in zip(
            found.tolist(),
            universe.uses[found].tolist(),
            self._digests[:n_found].tolist(),
            strict=True,
        ):
            # On the way to a whole clause, a literal that binds and connects nothing can wait.
            if not is_whole and not uses & (parent.loose | ~parent.used):
                continue
            # Without directions, any connected body can be built connected at each step.
            if not uses & anchored and not (self._has_directions and uses):
                continue
            key = (id(vocabulary), digest)
            if key not in self._known:
                if self._is_pointless(parent, vocabulary.literals[index]):
                    continue
                self._known[key] = self._child(parent, index, uses)
                self._coverage.meter.spend(_WORK_PER_CANDIDATE)
            parent.children.append(self._known[key])
        parent.children = list(dict.fromkeys(parent.children))
        return parent.children

    def _child(self, parent: Candidate, index: int, uses: int) -> Candidate:
        vocabulary, body, used = parent.vocabulary, (*parent.body, index), parent.used | uses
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
        return Candidate(len(self._known), vocabulary, body, used, used & ~anchored, calls_target)

    def _is_pointless(self, parent: Candidate, literal: Literal) -> bool:
        """A call of the head on its own inputs never ends; a function's second call tells nothing."""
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
        return Clause(candidate.vocabulary.head, tuple(sum(self._split(candidate), [])))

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


def _is_minimal(candidate: Candidate) -> bool:
    """If a literal can go and leave a whole clause, refining that one will come to this."""
    universe = candidate.vocabulary.universe
    masks, before = universe.uses[list(candidate.body)].tolist(), 0
    for position, mask in enumerate(masks):
        after = 0
        for later in masks[position + 1 :]:
            after |= later
        introduced = mask & ~before
        if (
            len(masks) > 1
            and not introduced & (after | universe.head)
            and (mask & before).bit_count() < 2
        ):
            return False
        before |= mask
    return True
