"""The levelwise search for frequent queries. It never looks at a label."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ilpbridge.cover.jit import Longs
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.patterns.batches import Batch, Batches
from ilpbridge.learn.patterns.catalogue import IS_FULL, N_ENTRIES, new_catalogue
from ilpbridge.learn.patterns.growing import Links, admit, combine, new_workspace
from ilpbridge.memory import room
from ilpbridge.task.task import Task

MAX_QUERIES = 1_000_000
_MAX_BYTES, _BYTES_PER_QUERY = 512 << 20, 256  # besides its bitset
_LEVELS = 4  # the equal shares into which cuts divide a number, unless the task says
_AT_ONCE = 256  # the clock is read between kernels


class Miner:
    """`capacity` is the most queries held, with the redundant ones that may still grow.

    With `connected`, each literal after the first takes a variable that is not the head's.
    """

    def __init__(
        self,
        task: Task,
        min_frequency: float,
        max_queries: int | None,
        *,
        by_prolog: bool,
        connected: bool = False,
    ) -> None:
        self._tick, self._is_connected = task.prolog.clock.check, connected
        # Every literal is tried in turn anyway, but for those that only a lookahead allows.
        needed = tuple(each for each in task.language.lookaheads if each.then.max_uses == 0)
        task = replace(task, language=replace(task.language, lookaheads=needed))
        self.refiner = Batches(task, by_prolog=by_prolog, levels=task.settings.levels or _LEVELS)
        root, cases, self.kinds = self.refiner.root, self.refiner.cases, self.refiner.kinds
        self._least = max(1, math.ceil(Fraction(str(min_frequency)) * self.refiner.n_cases))

        fitting = room(_MAX_BYTES) // (_BYTES_PER_QUERY + cases.nbytes)
        self.capacity = max_queries or min(MAX_QUERIES, fitting)
        shape = (root.width, task.language.max_arity, len(cases), self.capacity + 1)
        try:
            self.catalogue = new_catalogue(self.kinds.names, *shape)
        except MemoryError:
            problem = f"there is no memory for {self.capacity:,} queries"
            raise InputError("option", problem, "lower `--max-queries`") from None
        self._work = new_workspace(self.kinds.about, self.catalogue)
        nothing, no_links = self.catalogue.rows[:0], np.zeros(1, dtype=np.int64)
        self._links = Links(no_links, no_links[:0], nothing)
        body = np.array(self.kinds.rows(root.body), np.int32).reshape(-1, nothing.shape[1])
        # Until it is entered, the root's own entry is an empty body.
        self._admit(Batch(no_links, body, no_links + len(body), cases[None]), may_grow=True)
        self.is_exhausted = False

    @property
    def is_full(self) -> bool:
        return bool(self.catalogue.state[IS_FULL])

    def levels(self, max_length: int) -> Iterator[Longs]:
        """The entries of each length that mean something new, until there is no room."""
        state, parents = self.catalogue.state, range(1)
        for length in range(1, max_length + 1):
            self._expand(parents, may_grow=length < max_length)
            if self.is_full:
                return
            parents = range(parents.stop, state[N_ENTRIES])
            self.is_exhausted = not parents and length < max_length
            yield parents.start + np.flatnonzero(self.catalogue.cores[parents.start : parents.stop])
            if not parents:
                return

    def _expand(self, parents: range, *, may_grow: bool) -> None:
        n_links = np.zeros(len(parents), dtype=np.int64)
        children, literals = [self._links.children], [self._links.literals]
        for batch in self._batches(parents, may_grow=may_grow):
            entered = self._admit(batch, may_grow=may_grow)
            if self.is_full:
                return
            if may_grow and self.refiner.has_parts:
                children.append(entered[entered >= 0])
                literals.append(batch.added[entered >= 0])
                np.add.at(n_links, batch.parents[entered >= 0] - parents.start, 1)
        starts = np.append(self._links.starts, self._links.starts[-1] + n_links.cumsum())
        self._links = Links(starts, np.concatenate(children), np.concatenate(literals))

    def _batches(self, parents: range, *, may_grow: bool) -> Iterator[Batch]:
        """The children that no shorter body can lend. The others are entered on the way."""
        catalogue, refiner, least = self.catalogue, self.refiner, self._least
        if not refiner.has_parts:
            for parent in parents:
                self._tick()
                linked = self._is_connected and parent > 0
                yield refiner.whole_steps(catalogue, parent, least, linked=linked)
            return
        for start in range(parents.start, parents.stop, _AT_ONCE):
            self._tick()
            n_parts = np.zeros(min(_AT_ONCE, parents.stop - start), dtype=np.int64)
            if not self._is_connected:
                limits = (refiner.most_olds, least, may_grow)
                combine(catalogue, self._work, self._links, start, n_parts, *limits)
            if self.is_full:
                return
            some = start + np.flatnonzero(n_parts <= refiner.most_olds)
            yield from refiner.of(catalogue, self._work, some, least)

    def _admit(self, batch: Batch, *, may_grow: bool) -> Longs:
        """Returns each child's entry, or -1."""
        entered = np.zeros(len(batch.ends), dtype=np.int64)
        admit(self.catalogue, self._work, *batch, may_grow, entered)
        return entered
