"""The cheapest theory from a pool: local search first, then clingo to improve and to prove."""

import contextlib
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import Clock, StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import LongRows, Longs
from ilpbridge.cover.meter import Meter
from ilpbridge.learn.groups import grouped, is_affordable
from ilpbridge.learn.local_search import Choice, improve, new_choice, theory_cost
from ilpbridge.learn.scores import Criteria
from ilpbridge.solvers.asp import WORK_PER_FACT, minimise

_NEIGHBOURHOOD = 30  # clauses beside the theory's own
_PATIENCE_PER_CLAUSE = 30


class Selection(NamedTuple):
    rows: list[int]
    is_optimal: bool


def choose_theory(
    covers: LongRows,
    sizes: Longs,
    positives: Bits,
    negatives: Bits,
    criteria: Criteria,
    meter: Meter,
    clock: Clock,
    seed: int,
) -> Selection:
    """Choose among clauses given best first, within the meter's budget and the clock's."""
    if not len(covers):
        return Selection([], True)
    choice = new_choice(covers, sizes * criteria.literal_cost, positives, negatives, seed)
    is_optimal = False
    with contextlib.suppress(StoppedError):
        with meter.allowing(0.7 * meter.left):
            improve(choice, criteria, meter.registers, _PATIENCE_PER_CLAUSE * len(covers))
        meter.check()
        everything = np.arange(len(covers))
        nearby = np.argsort(choice.lowest, kind="stable")[: len(_best(choice)) + _NEIGHBOURHOOD]
        if len(nearby) < len(everything):
            with meter.allowing(meter.left / 2):
                _solve(choice, sizes, np.union1d(nearby, _best(choice)), criteria, meter, clock)
        is_optimal = _solve(choice, sizes, everything, criteria, meter, clock)
    return Selection(_completed(choice, criteria), is_optimal)


def _best(choice: Choice) -> Longs:
    return choice.theories[0, 1 : 1 + choice.theories[0, 0]]


def _as_theory(rows: Longs) -> Longs:
    return np.concatenate([[len(rows)], rows]).astype(np.int64)


def _solve(
    choice: Choice, sizes: Longs, rows: Longs, criteria: Criteria, meter: Meter, clock: Clock
) -> bool:
    """Keep clingo's best theory from these rows if it is better. True if it proved it best."""
    clock.check()
    if not is_affordable(len(rows), choice.covers, meter):
        return False
    facts, covering = grouped(
        choice.covers[rows], choice.positives, choice.negatives, criteria, meter
    )
    if WORK_PER_FACT * covering.sum() > meter.left:
        return False
    facts["clause"] = list(map(list, enumerate(sizes[rows].tolist())))
    facts["covers"] = np.argwhere(covering).tolist()
    answer = minimise("theory", facts, meter.left, clock, by_cores=True)
    meter.spend(answer.work)
    if answer.chosen is not None:
        theory = _as_theory(rows[answer.chosen])
        is_better = theory_cost(choice, criteria, theory) < theory_cost(
            choice, criteria, choice.theories[0]
        )
        if is_better and len(theory) <= choice.theories.shape[1]:
            choice.theories[0, : len(theory)] = theory
        elif is_better:
            return False
    return answer.complete


def _completed(choice: Choice, criteria: Criteria) -> list[int]:
    """Ties go to the smaller theory, unless one more clause explains all that is left."""
    rows = _best(choice)
    missed = choice.positives & ~np.bitwise_or.reduce(choice.covers[rows], axis=0)
    cost = theory_cost(choice, criteria, _as_theory(rows))
    if bits.count(missed):
        for row in np.flatnonzero(~(missed & ~choice.covers).any(axis=1)):
            if theory_cost(choice, criteria, _as_theory(np.append(rows, row))) <= cost:
                return [*rows.tolist(), int(row)]
    return rows.tolist()
