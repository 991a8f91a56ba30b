"""Which cases a model's queries hold of."""

from collections.abc import Callable, Sequence

import numpy as np

from ilpbridge.assess.covers import INFERENCES_TO_START, Flags, is_doubtful, tables_for
from ilpbridge.assess.decision import Numbers
from ilpbridge.assess.models.voting import Tally, tally
from ilpbridge.clock import Clock
from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import load_kernels
from ilpbridge.learn.model import Model
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.examples import Examples
from ilpbridge.task.task import Task


def apply_model(
    task: Task,
    model: Model,
    examples: Examples,
    on_compile: Callable[[], None],
    *,
    by_prolog: bool,
    ready: Coverage | None = None,
) -> Tally:
    may_join = not by_prolog and examples is task.train
    truths = Truths(task, model.queries, examples.first, on_compile, may_join=may_join, ready=ready)
    return tally(model, truths, len(examples.labels) // task.atoms_per_case)


class Truths:
    """Prolog answers until it has spent what the tables take to set up, and then they do.

    Tables that are `ready` answer from the start.
    """

    def __init__(
        self,
        task: Task,
        queries: Sequence[Clause],
        first: int,
        on_compile: Callable[[], None],
        *,
        may_join: bool,
        ready: Coverage | None = None,
    ) -> None:
        self._task, self._queries, self._first = task, queries, first
        self._on_compile, self._may_join = on_compile, may_join and not ready
        self._start = task.prolog.inferences
        self._coverage = tables_for(task, queries, ready) if ready and may_join else None

    def __call__(self, query: int, cases: Numbers) -> Flags:
        task, clause = self._task, self._queries[query]
        ids = self._first + cases * task.atoms_per_case
        if self._may_join and task.prolog.inferences - self._start > INFERENCES_TO_START:
            load_kernels(self._on_compile, Clock())
            self._coverage, self._may_join = tables_for(task, self._queries), False
        if coverage := self._coverage:
            covered = coverage.cover(
                clause, bits.from_members(ids.astype(np.int32), coverage.n_words)
            )
            if not is_doubtful(task, coverage):
                return bits.unpack(covered)[ids]
            self._coverage = None
        ((proved, _, _),) = task.prolog.ask("prove", [clause.code], "none", ids.tolist())
        return np.isin(ids, proved)
