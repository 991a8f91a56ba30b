"""The levelwise search for frequent queries. It never looks at a label."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from ilpbridge.cover.jit import IntRows, LongRows, Longs
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.patterns.bridges import Bridges
from ilpbridge.learn.patterns.catalogue import IS_FULL, N_ENTRIES, new_catalogue
from ilpbridge.learn.patterns.growing import Links, admit, combine, new_workspace
from ilpbridge.learn.patterns.kinds import Kinds
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.task.task import Task

MAX_QUERIES = 1_000_000
_MAX_BYTES, _BYTES_PER_QUERY = 512 << 20, 256  # besides its bitset
_LEVELS = 4  # the equal shares into which cuts divide a number, unless the task says
_AT_ONCE = 256  # the clock is read between kernels


class Miner:
    """`capacity` is the most queries held, with the redundant ones that may still grow."""

    def __init__(
        self, task: Task, min_frequency: float, max_queries: int | None, *, by_prolog: bool
    ) -> None:
        self._tick = task.prolog.clock.check
        # Every literal is tried in turn anyway, but for those that only a lookahead allows.
        needed = tuple(each for each in task.language.lookaheads if each.then.max_uses == 0)
        task = replace(task, language=replace(task.language, lookaheads=needed))
        self.refiner = Refiner(task, by_prolog=by_prolog, levels=task.settings.levels or _LEVELS)
        root, steps, cases = self.refiner.root, self.refiner.steps, self.refiner.cases
        self.kinds = Kinds(task.language, root, steps)
        self._least = math.ceil(Fraction(str(min_frequency)) * self.refiner.n_cases)
        self._has_parts = not (root.body or task.needs_prolog) and all(
            len(step.literals) == 1 and not step.distinct for step in steps
        )
        self._bridges = Bridges(steps, root.width)
        self._most_touched = max((len(step.olds) for step in steps), default=0)

        fitting = _MAX_BYTES // (_BYTES_PER_QUERY + cases.nbytes)
        self.capacity = max_queries or min(MAX_QUERIES, fitting)
        shape = (root.width, task.language.max_arity, len(cases), self.capacity + 1)
        try:
            self.catalogue = new_catalogue(self.kinds.names, *shape)
        except MemoryError:
            problem = f"there is no memory for {self.capacity:,} queries"
            raise InputError("option", problem, "lower `--max-queries`") from None
        self._work = new_workspace(self.kinds.about, self.catalogue)
        self._nothing = self.catalogue.rows[:0]
        self._links = Links(np.zeros(1, dtype=np.int64), np.zeros(0, np.int64), self._nothing)
        self._admit(self._nothing, [self.kinds.rows(root.body)], cases[None], may_grow=True)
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
        n_parts, n_links = np.zeros((2, len(parents)), dtype=np.int64)
        children, literals = [self._links.children], [self._links.literals]
        for start in range(0, len(parents), _AT_ONCE):
            self._tick()
            some = n_parts[start : start + _AT_ONCE]
            if self._has_parts:
                limits = (self._most_touched, self._least, may_grow)
                combine(self.catalogue, self._work, self._links, parents[start], some, *limits)
            for place in (start + np.flatnonzero(some <= self._most_touched)).tolist():
                entered, added = self._refine(parents[place], may_grow=may_grow)
                if self.is_full:
                    return
                if may_grow and self._has_parts:
                    children.append(entered[entered >= 0])
                    literals.append(added[entered >= 0])
                    n_links[place] = len(children[-1])
            if self.is_full:
                return
        starts = np.append(self._links.starts, self._links.starts[-1] + n_links.cumsum())
        self._links = Links(starts, np.concatenate(children), np.concatenate(literals))

    def _refine(self, parent: int, *, may_grow: bool) -> tuple[Longs, IntRows]:
        """The children that no shorter body can lend."""
        self._tick()
        catalogue = self.catalogue
        rows = catalogue.rows[catalogue.starts[parent] : catalogue.starts[parent + 1]]
        query = self.kinds.query(rows)
        children = partial(self.refiner.children, query, catalogue.covers[parent], self._least)
        found = children(choose=self._bridges.chooser(query)) if self._has_parts else children()
        added = [self.kinds.added(query, child) for child in found.children]
        return self._admit(rows, added, found.covers, may_grow=may_grow)

    def _admit(
        self, parent: IntRows, added: list[list[int]], covers: LongRows, *, may_grow: bool
    ) -> tuple[Longs, IntRows]:
        """Returns each child's entry or -1, and the literals that they add."""
        width, entered = parent.shape[1], np.zeros(len(added), dtype=np.int64)
        rows = np.array([cell for each in added for cell in each], np.int32).reshape(-1, width)
        ends = np.array([len(each) // width for each in added], dtype=np.int64).cumsum()
        admit(self.catalogue, self._work, parent, rows, ends, covers, may_grow, entered)
        return entered, rows
