"""Which examples a finished theory covers, as a whole and clause by clause."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.meter import GAVE_UP
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.examples import Examples
from ilpbridge.task.task import Task

Flags = NDArray[np.bool_]
# Prolog makes about this many inferences in the time that the tables take to set up.
INFERENCES_TO_START = 5_000_000
# The limit that each code of a notice stands for.
_UNDECIDED = {
    "depth-limit": "depth",
    "inference-limit": "inferences",
    "stack-overflow": "errors",
    "proof-error": "errors",
}


def undecided(task: Task) -> set[str]:
    """The limits by which Prolog has had to leave any proof unfinished."""
    return {_UNDECIDED[each.code] for each in task.prolog.notices if each.code in _UNDECIDED}


def proved(task: Task, clauses: Sequence[Clause], examples: Examples) -> Flags:
    """A row for the theory and then one for each clause, as SWI-Prolog proves them."""
    results = task.prolog.ask("prove_theory", [each.code for each in clauses], examples.ids, "each")
    table = np.zeros((len(results), len(examples.labels)), dtype=np.bool_)
    for row, (numbers, _, _) in zip(table, results, strict=True):
        row[np.array(numbers, dtype=np.int64) - examples.first] = True
    return table


def joined(task: Task, clauses: Sequence[Clause]) -> Flags | None:
    """The same for the training examples by the kernels, unless Prolog might answer otherwise."""
    coverage = tables_for(task, clauses)
    if coverage is None:
        return None
    everything = coverage.positives | coverage.negatives
    rows = [coverage.cover(clause, everything) for clause in clauses]
    if is_doubtful(task, coverage):
        return None
    whole = np.bitwise_or.reduce([coverage.nothing(), *rows])
    return bits.unpack(np.array([whole, *rows]))[:, : len(task.train.labels)]


def tables_for(
    task: Task, clauses: Sequence[Clause], ready: Coverage | None = None
) -> Coverage | None:
    """For the training examples, if the kernels can prove all of these clauses."""
    if task.needs_prolog or task.defines_target or any(len(c.body) > MAX_BODY for c in clauses):
        return None
    labels, tick = task.train.labels, task.prolog.clock.check
    calls = {
        (relation, tuple(arg for arg in args if arg < 0))
        for clause in clauses
        for relation, args in clause.body
    }
    used = Counter(relation for relation, _ in calls)
    coverage = ready or Coverage(task, labels, by_prolog=False, tick=tick, only=used)
    return coverage if all(map(coverage.is_tabled, clauses)) else None


def is_doubtful(task: Task, coverage: Coverage) -> bool:
    """Whether a call has raised or run out, which would end Prolog's whole proof."""
    return bool(coverage.meter.registers[GAVE_UP] or undecided(task))
