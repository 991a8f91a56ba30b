"""The cheapest theories from a pool: local search first, then prices and clingo for the proof."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.jit import LongRows, Longs
from ilpbridge.learn.groups import grouped, is_affordable
from ilpbridge.learn.local_search import MAX_RULES, improve, new_choice, theory_cost
from ilpbridge.learn.prices import lower_bound
from ilpbridge.learn.run import Run
from ilpbridge.solvers.asp import NO_ANSWER, WORK_PER_FACT, Answer, minimise

_NEIGHBOURHOOD = 30  # clauses beside the theory's own
_PATIENCE_PER_CLAUSE, _PATIENCE_WITH_START = 30, 4


class Selection(NamedTuple):
    """No theory from the pool costs less than `lower_bound`."""

    rows: list[int]
    is_optimal: bool
    lower_bound: int


class Chooser:
    """Chooses among clauses given best first, within the run's budget and its clock."""

    def __init__(self, covers: LongRows, sizes: Longs, run: Run) -> None:
        self._sizes, self._criteria = sizes, run.criteria
        self._is_exact = run.is_exact
        self._meter, self._clock = run.coverage.meter, run.task.prolog.clock
        costs = sizes * run.criteria.literal_cost
        self._choice = new_choice(covers, costs, run.positives, run.negatives, run.seed)
        self._best: list[int] = []

    def best(self, start: Sequence[int] = (), *, proves: bool = True) -> Selection:
        """Local search sets out from the rows of an earlier theory, if there are any."""
        choice, meter, everything = self._choice, self._meter, np.arange(len(self._sizes))
        choice.theories[0, : 1 + len(start)] = len(start), *start
        patience = (_PATIENCE_WITH_START if start else _PATIENCE_PER_CLAUSE) * len(everything)
        proof = NO_ANSWER if len(everything) else Answer([], True, 0, 0)
        with contextlib.suppress(StoppedError):
            if len(everything):
                with meter.allowing((0.5 if proves else 1) * meter.left):
                    improve(choice, self._criteria, meter.registers, patience)
                self._best = choice.theories[0, 1 : 1 + choice.theories[0, 0]].tolist()
                meter.check()
            nearby = np.argsort(choice.lowest, kind="stable")[: len(self._best) + _NEIGHBOURHOOD]
            if proves and len(nearby) < len(everything):
                with meter.allowing(meter.left / 4):
                    self._keep_if_better(self._solve(np.union1d(nearby, self._best).astype(int)))
            if proves and len(everything):
                proof = self._prove()
        self._complete()
        cost = self._cost(self._best)
        return Selection(
            self._best, proof.complete, cost if proof.complete else min(cost, proof.lower)
        )

    def runners_up(self, count: int) -> list[list[int]]:
        """The next best theories, none of which holds all the clauses of an earlier one."""
        found = [self._best]
        with contextlib.suppress(StoppedError):
            while len(found) <= count and found[-1]:
                with self._meter.allowing(self._meter.left / (1 + count - len(found))):
                    answer = self._solve(np.arange(len(self._sizes)), found)
                if answer.chosen is None or not answer.complete:
                    break
                found.append(answer.chosen)
        return found[1:]

    def _prove(self) -> Answer:
        """Leave to clingo only the clauses that no bound keeps out of a cheaper theory."""
        choice, criteria, meter = self._choice, self._criteria, self._meter
        cost, sides = self._cost(self._best), (choice.positives, choice.negatives)
        alone = choice.costs + criteria.fp_cost * bits.count_rows(choice.covers & choice.negatives)
        rows, least = np.flatnonzero(alone < cost), 0
        if not self._is_exact:  # where no error is ever worth a literal, clingo needs no help
            with meter.allowing(meter.left / 2):
                least, holding = lower_bound(
                    choice.covers[rows], choice.costs[rows], sides, criteria, meter, cost
                )
            if least >= cost:
                return Answer(self._best, True, 0, cost)
            rows = rows[holding <= cost - 1]
        answer = self._solve(np.union1d(rows, self._best).astype(int))
        self._keep_if_better(answer)
        complete = answer.complete or least >= self._cost(self._best)
        return replace(answer, complete=complete, lower=max(least, answer.lower))

    def _cost(self, rows: list[int]) -> int:
        theory = np.array([len(rows), *rows], dtype=np.int64)
        empty = self._criteria.cost(0, 0, bits.count(self._choice.positives))
        return empty + theory_cost(self._choice, self._criteria, theory)

    def _keep_if_better(self, answer: Answer) -> None:
        if answer.chosen is not None and self._cost(answer.chosen) < self._cost(self._best):
            self._best = answer.chosen

    def _solve(self, rows: Longs, earlier: list[list[int]] | None = None) -> Answer:
        choice, meter, criteria = self._choice, self._meter, self._criteria
        self._clock.check()
        if not is_affordable(len(rows), choice.covers, meter):
            return NO_ANSWER
        facts, covering = grouped(
            choice.covers[rows], choice.positives, choice.negatives, criteria, meter
        )
        if WORK_PER_FACT * covering.sum() > meter.left:
            return NO_ANSWER
        clauses, groups = np.nonzero(covering)
        facts["clause"] = np.column_stack([rows, self._sizes[rows]]).tolist()
        facts["covers"] = np.column_stack([rows[clauses], groups]).tolist()
        facts["max_clauses"] = [[criteria.max_clauses]] * (criteria.max_clauses < len(rows))
        facts["earlier"] = [[n, row] for n, theory in enumerate(earlier or []) for row in theory]
        answer = minimise("theory", facts, meter.left, self._clock, by_cores=True)
        meter.spend(answer.work)
        return answer

    def _complete(self) -> None:
        """Ties go to the smaller theory, unless one more clause explains all that is left."""
        choice, best = self._choice, self._best
        missed = choice.positives & ~np.bitwise_or.reduce(choice.covers[best], axis=0)
        if missed.any() and len(best) < min(MAX_RULES, self._criteria.max_clauses):
            for row in np.flatnonzero(~(missed & ~choice.covers).any(axis=1)).tolist():
                if self._cost([*best, row]) <= self._cost(best):
                    self._best = [*best, row]
                    return
