"""The smallest program with recursion or invented predicates, by learning from failures.

Each failure says what must change. Take a smallest solution, and suppose that each
clause of a program is part of a different clause of that solution.

- If the program misses a positive, so do its refinements. The solution has another
  clause, and that clause applies to a goal which the failed proof met.
- If it proves a negative, a clause of that proof lacks a literal.
- If a proof runs out of inferences, it has not failed, and nothing is ruled out
  but the program itself. Any of its clauses may lack a literal, or a missing
  clause may end the proof at one of the goals that it met.

So making these changes, smallest programs first, comes to that solution.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ilpbridge.learn.programs.clauses import Candidate, Candidates
from ilpbridge.learn.programs.universe import as_goals
from ilpbridge.learn.run import Run
from ilpbridge.logic.terms import Term

# Each clause, with the goals that it was added to prove.
Program = tuple[tuple[Candidate, int], ...]
_PASSED, _UNDECIDED = -1, -2
_BATCH = 500
_CREDIT = 4  # in literals, for each of the first positives that a recursive program proves
_WORK_PER_PROGRAM = 500
_Item = TypeVar("_Item")


class _Change(NamedTuple):
    """Add `n_added` literals to one of the `blamed` clauses or, if there are `goals`, to a new one.

    `missed` is a positive that the program is known to miss, or `_PASSED`.
    """

    program: Program
    n_added: int
    missed: int
    blamed: int = 0
    goals: int = -1
    credit: int = 0


def size_of(program: Program) -> int:
    return sum(candidate.size for candidate, _ in program)


def numbers_of(program: Program) -> list[int]:
    """In the order of calling, which has base cases first."""
    return [c.number for c, _ in sorted(program, key=lambda each: each[0].calls_target)]


def _take(queues: dict[int, list[_Item]], size: int, count: int) -> list[_Item]:
    taken = queues[size][-count:]
    del queues[size][-count:]
    if not queues[size]:
        del queues[size]
    return taken


class ProgramSearch:
    """Every program smaller than `size` has been ruled out, or given by `solutions`.

    Unless `with_flat`, that is only those in which some clause calls a target.
    A `hasty` search rules nothing out: it goes ahead with programs that prove more.
    `on_complete` hears of the programs that prove all the positives given.
    """

    def __init__(
        self,
        run: Run,
        candidates: Candidates,
        positives: list[int],
        negatives: list[int],
        *,
        with_flat: bool = False,
        hasty: bool = False,
        on_complete: Callable[[list[Program]], None] | None = None,
    ) -> None:
        self._run, self._coverage, self._candidates = run, run.coverage, candidates
        self._with_flat, self._on_complete = with_flat, on_complete
        self._seen: set[tuple[tuple[int, int], ...]] = set()
        # By the least size of a solution that they could lead to.
        self._changes: dict[int, list[_Change]] = defaultdict(list)
        self._missing: dict[int, list[tuple[Program, int]]] = defaultdict(list)
        self._smallest = candidates.smallest_size()
        self.size: float = 0
        self.met_max_clauses = False
        order = self._coverage.ask("test_on", positives, negatives)
        self._credits = {positive: _CREDIT * min(n, 2) * hasty for n, positive in enumerate(order)}
        self._full_credit = self._credits[order[-1]]
        self._missing[0].append(((), order[0]))

    def solutions(self, size_to_beat: Callable[[], float]) -> Iterator[Program]:
        """Yield solutions, smallest first, until the budget is spent."""
        while True:
            least = min(self._changes.keys() | self._missing.keys(), default=0)
            self.size = max(self.size, least) if self._changes or self._missing else math.inf
            if self.size >= size_to_beat() or not self._coverage.meter.left:
                return
            if least in self._missing:
                self._blame(_take(self._missing, least, _BATCH), [])
            else:
                yield from self._make(_take(self._changes, least, _BATCH // 10))

    def _least_size(self, size: int, n_clauses: int, *, misses: bool) -> int:
        """A program that misses a positive needs another clause, and so does any that has one."""
        return size + self._smallest * (misses or (n_clauses == 1 and not self._with_flat))

    def _schedule(self, change: _Change) -> None:
        is_new = change.goals >= 0
        size, n_clauses = (
            size_of(change.program) + change.n_added + is_new,
            len(change.program) + is_new,
        )
        least = self._least_size(size, n_clauses, misses=change.missed != _PASSED)
        self._changes[least - change.credit].append(change)

    def _credit(self, program: Program, missed: int) -> int:
        has_call = any(candidate.calls_target for candidate, _ in program)
        return self._credits.get(missed, self._full_credit) if has_call else 0

    def _set_aside(self, program: Program, missed: int) -> None:
        least = size_of(program) + self._smallest - self._credit(program, missed)
        self._missing[least].append((program, missed))

    def _make(self, changes: list[_Change]) -> list[Program]:
        untested: list[Program] = []
        for change in changes:
            for program in self._changed(change):
                key = tuple(sorted([(candidate.number, goals) for candidate, goals in program]))
                if key in self._seen or not self._may_be_legal(program):
                    continue
                self._seen.add(key)
                if change.missed == _PASSED:
                    untested.append(program)
                else:
                    self._set_aside(program, change.missed)
        return self._test(untested)

    def _changed(self, change: _Change) -> Iterator[Program]:
        program, n_added, candidates = change.program, change.n_added, self._candidates
        held = [candidate for candidate, _ in program]
        if change.goals >= 0:
            starts = [(len(program), root, change.goals) for root in candidates.roots]
        else:
            starts = [
                (i, c, goals) for i, (c, goals) in enumerate(program) if change.blamed >> i & 1
            ]
        for place, start, goals in starts:
            for grown in candidates.grown(start, goals, n_added):
                if grown not in held:
                    yield (*program[:place], (grown, goals), *program[place + 1 :])
        if any(candidates.may_grow(start, n_added + 1) for _, start, _ in starts):
            self._schedule(change._replace(n_added=n_added + 1))

    def _ask(self, question: str, programs: Sequence[Program]) -> list[int]:
        self._coverage.meter.spend(_WORK_PER_PROGRAM * len(programs))
        return self._coverage.ask(question, list(map(numbers_of, programs))) if programs else []

    def _test(self, programs: list[Program]) -> list[Program]:
        complete = []
        for program, missed in zip(programs, self._ask("first_missed", programs), strict=True):
            if missed == _PASSED:
                complete.append((program, missed))
                continue
            if missed < 0:
                self._schedule(_Change(program, 1, _PASSED, blamed=-1))
            if self._has_room(program):
                self._set_aside(program, missed if missed >= 0 else _UNDECIDED - missed)
        if self._on_complete and complete:
            self._on_complete([program for program, _ in complete])
        solutions: list[Program] = []
        self._blame(complete, solutions)
        return solutions

    def _has_room(self, program: Program) -> bool:
        self.met_max_clauses |= len(program) == self._run.criteria.max_clauses
        return len(program) < self._run.criteria.max_clauses

    def _blame(self, tested: list[tuple[Program, int]], solutions: list[Program]) -> None:
        """Refine what proves a negative before adding to it, which keeps the branching low."""
        consistent = []
        blames = self._ask("first_proved", [program for program, _ in tested])
        for (program, missed), used in zip(tested, blames, strict=True):
            if used != _PASSED:
                order = numbers_of(program)
                blamed = sum(
                    1 << i
                    for i, (c, _) in enumerate(program)
                    if used == _UNDECIDED or used >> order.index(c.number) & 1
                )
                self._schedule(
                    _Change(program, 1, missed, blamed, credit=self._credit(program, missed))
                )
            elif missed != _PASSED:
                consistent.append((program, missed))
            elif self.is_legal(program):
                solutions.append(program)
                if self._coverage.ask("loops", numbers_of(program)) == "true":
                    self._schedule(_Change(program, 1, _PASSED, blamed=-1))
            else:
                self._schedule(_Change(program, 1, _PASSED, blamed=-1))
        asked: list[Term] = [[numbers_of(program), missed] for program, missed in consistent]
        for (program, missed), goals in zip(
            consistent, self._coverage.ask("goals_met", asked) if asked else [], strict=True
        ):
            self._schedule(
                _Change(program, 1, _PASSED, goals=goals, credit=self._credit(program, missed))
            )

    def _may_be_legal(self, program: Program) -> bool:
        """Whether each clause has a place of its own, where the bias tells places apart.

        In haste, a program of several clauses must also leave no place empty before them.
        """
        bias = self._run.task.program_bias
        if bias is None or len(program) > bias.n_slots:
            return True
        end = len(program) if self._full_credit and len(program) > 1 else bias.n_slots
        fixed = [c.slots for c, _ in program if c.slots is not None]
        is_flat = self._with_flat and not any(candidate.calls_target for candidate, _ in program)
        return is_flat or any(
            len(set(pick)) == len(pick) and max(pick, default=0) < end
            for pick in itertools.product(*fixed)
        )

    def is_legal(self, program: Program) -> bool:
        bias = self._run.task.program_bias
        if bias is None or not bias.says_more:
            return True
        held = [c for c, _ in program if c.slots is not None]
        bodies = [as_goals(self._candidates.clause(candidate)) for candidate in held]
        if any(candidate.calls_target for candidate in held):
            return bias.allows(bodies)
        return all(bias.allows([body]) for body in bodies)
