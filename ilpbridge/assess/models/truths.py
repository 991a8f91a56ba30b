"""Which cases a model's queries hold of."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.covers import INFERENCES_TO_START, Flags, is_doubtful, tables_for
from ilpbridge.assess.decision import Numbers
from ilpbridge.assess.models.voting import Tally, tally
from ilpbridge.clock import Clock
from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import Ints, load_kernels
from ilpbridge.cover.rows import LEAST_CASES_TO_SHARE, Keys, shared_keys
from ilpbridge.learn.model import Model
from ilpbridge.learn.queries.bindings import Solver
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.examples import Examples
from ilpbridge.task.task import Task

_FEW_WORDS = 100  # in a bitset, which then costs next to nothing


def apply_model(
    task: Task,
    model: Model,
    examples: Examples,
    on_compile: Callable[[], None],
    *,
    by_prolog: bool,
    ready: Coverage | None = None,
) -> Tally:
    width = task.atoms_per_case
    n_cases, first = len(examples.labels) // width, examples.first
    if examples is not task.train and not by_prolog:  # the tables number their examples from 0
        task.prolog.run("select_cases", range(first // width, first // width + n_cases))
        try:
            task = replace(task, train=replace(examples, first=0), test=None)
            if ready and n_cases >= LEAST_CASES_TO_SHARE and tables_for(task, model.queries, ready):
                labels, tick = examples.labels, task.prolog.clock.check
                ready = Coverage(task, labels, by_prolog=False, tick=tick, answers=ready.answers)
            else:
                ready = None
            return apply_model(task, model, task.train, on_compile, by_prolog=False, ready=ready)
        finally:
            task.prolog.run("select_cases", "all")
    truths = Truths(task, model.queries, first, on_compile, may_join=not by_prolog, ready=ready)
    return tally(model, _Remembered(truths, n_cases), n_cases)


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
        self._solver: Solver | None = None
        self._keys: dict[int, Keys | None] = {}

    def keys(self, query: int) -> Keys | None:
        """If the tables answer, and the query is about one argument that many cases share."""
        head, body = self._queries[query]
        used = {arg for literal in body for arg in literal.variables}.intersection(head.args)
        is_plain = len({*head.variables}) == len(head.args)
        if not self._coverage or len(used) != 1 or not is_plain:
            return None
        if (column := used.pop()) not in self._keys:
            slots = self._coverage.slots[:: self._task.atoms_per_case]
            self._keys[column] = shared_keys(slots[:, column])
        return self._keys[column]

    def __call__(self, query: int, cases: Numbers) -> Flags:
        """The `cases` are in order."""
        task, clause = self._task, self._queries[query]
        ids = self._first + cases * task.atoms_per_case
        if self._may_join and task.prolog.inferences - self._start > INFERENCES_TO_START:
            load_kernels(self._on_compile, Clock())
            self._coverage, self._may_join = tables_for(task, self._queries), False
        if coverage := self._coverage:
            covered = self._joined(coverage, clause, ids.astype(np.int32))
            if not is_doubtful(task, coverage):
                return covered
            self._coverage = None
        ((proved, _, _),) = task.prolog.ask("prove", [clause.code], "none", ids.tolist())
        return np.isin(ids, proved)

    def _joined(self, coverage: Coverage, clause: Clause, ids: Ints) -> Flags:
        """A few of many examples are not worth the bitsets that all of them take."""
        if len(ids) < coverage.n_words - _FEW_WORDS and len(ids):
            self._solver = self._solver or Solver(coverage, coverage.slots)
            own = ids[coverage.matching(clause.head)[ids >> 6] >> (ids & 63) & 1 == 1]
            if (rows := self._solver.joined(own[:, None], (), clause.body, ())) is not None:
                covered = np.zeros(len(ids), np.bool_)
                covered[ids.searchsorted(rows[:, 0])] = True
                return covered
        return bits.unpack(coverage.cover(clause, bits.from_members(ids, coverage.n_words)))[ids]


class _Remembered:
    """Asks about each case once or, where cases share keys, about all the keys at once.

    A query is remembered only once it has been asked about enough cases to pay for the room.
    """

    def __init__(self, truths: Truths, n_cases: int) -> None:
        self._truths, self._n_cases = truths, n_cases
        self._by_key: dict[int, tuple[Keys, Flags]] = {}
        self._by_case: dict[int, NDArray[np.int8]] = {}  # 1 holds, -1 fails
        self._n_asked = Counter[int]()

    def __call__(self, query: int, cases: Numbers) -> Flags:
        self._n_asked[query] += len(cases)
        if self._n_asked[query] < self._n_cases // 64 - _FEW_WORDS:
            return self._truths(query, cases.astype(np.int64))
        if query not in self._by_key and (keys := self._truths.keys(query)):
            self._by_key[query] = keys, self._truths(query, keys.firsts.astype(np.int64))
        if query in self._by_key:
            keys, flags = self._by_key[query]
            return flags.take(keys.key_of.take(cases))
        if query not in self._by_case:
            self._by_case[query] = np.zeros(self._n_cases, dtype=np.int8)
        known = self._by_case[query]
        if len(new := cases[known[cases] == 0]):
            known[new] = np.where(self._truths(query, new.astype(np.int64)), 1, -1)
        return known[cases] > 0
