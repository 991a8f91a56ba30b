"""The frequent children of many parents at once."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import keys
from ilpbridge.cover.jit import IntRows, LongRows, Longs
from ilpbridge.cover.lanes import own_zeros
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn.patterns import sites as s
from ilpbridge.learn.patterns.catalogue import Catalogue, span
from ilpbridge.learn.patterns.growing import Workspace
from ilpbridge.learn.patterns.kinds import Kinds
from ilpbridge.learn.patterns.scoring import MOST_SITES, Bench, score_sites
from ilpbridge.learn.queries.bindings import MAX_CELLS, MAX_WORDS
from ilpbridge.learn.queries.query import Child, Query, Step, Variables
from ilpbridge.learn.queries.refiner import Refiner, probes_of
from ilpbridge.logic.modes import ANY_TYPE
from ilpbridge.task.task import Task

_SITES_FOR_PROLOG = 256  # at once
_BLANK = -(2**31)  # in the menu, the argument for a step's first blank; the others follow


class Batch(NamedTuple):
    """Each child's parent, the literals that they add, where each child's end, and its cases."""

    parents: Longs
    added: IntRows
    ends: Longs
    covers: LongRows


class Batches(Refiner):
    """It `has_parts` if each step is one literal, and the parts of a body are independent.

    Then a parent is given only the children that no shorter body can lend it.
    """

    def __init__(self, task: Task, *, by_prolog: bool, levels: int) -> None:
        super().__init__(task, by_prolog=by_prolog, levels=levels)
        self.kinds = Kinds(task.language, self.root, self.steps)
        self.has_parts = not (self.root.body or task.needs_prolog) and all(
            len(step.literals) == 1 and not step.distinct for step in self.steps
        )
        self.most_olds = max((len(step.olds) for step in self.steps), default=0)
        self._tick, self._arity = task.prolog.clock.check, task.language.max_arity
        self._plain = [step for group in self._groups.values() for step in group.steps]
        self._n_blanks = max((len(step.blanks) for step in self._plain), default=0)
        if self.has_parts:
            self._menu, self._bench = self._new_menu(), self._new_bench()
            self._all_sites = np.zeros((1 << 16, s.VARIABLES + self.most_olds), dtype=np.int32)
            self._at_once = min(256, 1 + len(self._bench.out) // 16)
            s.enter_calls(self._menu, self.root.width)

    def _new_menu(self) -> s.Menu:
        numbers = {ANY_TYPE: s.ANY}

        def typed(names: Sequence[str]) -> list[int]:
            own = [numbers.setdefault(name, len(numbers)) for name in names]
            return own + [0] * (self._arity - len(own))

        groups, first = [], 0
        for types, group in self._groups.items():
            groups.append([first, first := first + len(group.steps), len(types), *typed(types)])
        kinds = [
            [
                relation.index,
                family,
                self._tests[relation].value_slot if relation in self.guarded else -1,
                *typed(relation.types),
            ]
            for relation, family in zip(self.kinds.relations, self.kinds.families, strict=True)
        ]
        steps = [
            self.kinds.added(
                self.root._replace(types=(None,) * (self.root.width + len(step.olds))),
                Child(step, step.olds, tuple(~(_BLANK + n) for n in range(len(step.blanks)))),
            )
            for step in self._plain
        ]
        return s.Menu(
            np.array(steps, dtype=np.int32).reshape(-1, 1 + self._arity),
            np.array(groups, dtype=np.int32).reshape(-1, s.OLD_TYPES + self._arity),
            np.array(kinds, dtype=np.int32).reshape(-1, s.SLOT_TYPES + self._arity),
            calls=keys.new_keys((8 + self._arity) * (1 + len(steps))),
            key=np.zeros(2 + self._arity, dtype=np.int32),
            about=np.zeros((3, self.root.width + MAX_BODY * self._arity), dtype=np.int32),
            picks=np.zeros(self.most_olds, dtype=np.int32),
        )

    def _new_bench(self) -> Bench:
        most = MAX_WORDS // len(self.cases)
        return Bench(
            probes_of(self._plain, self._code),
            is_exact=np.array([step.is_exact for step in self._plain], dtype=np.int32),
            guard=self._tabled_guard.index,
            cases=own_zeros(np.int32, self.n_cases, 1),
            code=own_zeros(np.int32, MAX_BODY * (3 + self._arity)),
            variables=self.root.width + np.arange(MAX_BODY * self._arity, dtype=np.int32),
            whole=own_zeros(np.int32, MAX_CELLS),
            picked=own_zeros(np.int32, MAX_CELLS),
            out=np.zeros((most, 1 + self._n_blanks), dtype=np.int32),
            covers=np.zeros((most, len(self.cases)), dtype=np.int64),
            blocks=np.zeros((MOST_SITES, 3), dtype=np.int64),
        )

    def _query(self, catalogue: Catalogue, entry: int) -> Query:
        return self.kinds.query(catalogue.rows[span(catalogue, entry)])

    def whole_steps(self, catalogue: Catalogue, parent: int, least: int, *, linked: bool) -> Batch:
        """For any language. Steps that are `linked` take a variable that is not the head's."""
        query = self._query(catalogue, parent)
        found, covers = self.children(
            query,
            catalogue.covers[parent],
            least,
            choose=lambda steps, olds: range(len(steps) if olds or not linked else 0),
        )
        added, width = [self.kinds.added(query, child) for child in found], 1 + self._arity
        rows = np.array([cell for each in added for cell in each], np.int32).reshape(-1, width)
        ends = np.array([len(each) // width for each in added], dtype=np.int64).cumsum()
        return Batch(np.full(len(found), parent), rows, ends, covers)

    def of(
        self, catalogue: Catalogue, work: Workspace, parents: Longs, least: int
    ) -> Iterator[Batch]:
        """If it `has_parts`. The order does not depend on the engine."""
        while len(parents):
            n_done, n_sites = s.list_sites(catalogue, work, self._menu, parents, self._all_sites)
            parents, sites = parents[n_done:], self._all_sites[:n_sites]
            if not n_done:
                self._all_sites = np.tile(self._all_sites, (4, 1))
            while len(sites):
                self._tick()
                n_scored, found, covers = self._found(catalogue, sites, least)
                yield self._batch(sites, found, covers)
                sites = sites[n_scored:]

    def _found(
        self, catalogue: Catalogue, sites: IntRows, least: int
    ) -> tuple[int, IntRows, LongRows]:
        """How many sites are done, and each child's site and constants, and its cases."""
        bench, is_left = self._bench, np.ones(min(len(sites), MOST_SITES), dtype=np.int32)
        n_done, n_kept = min(len(sites), _SITES_FOR_PROLOG), 0
        if not self._by_prolog:
            self.coverage.make_room()
            (n_done, n_kept, had_room), _ = self._solver.call(
                score_sites, catalogue, self._menu, bench, sites[: self._at_once], least, is_left
            )
            n_done = max(n_done, int(not n_kept))
            more = min(MOST_SITES, 1 + self._at_once * 9 // 8)
            self._at_once = more if had_room else max(1, min(len(sites), self._at_once) // 2)
        kept = np.flatnonzero(bench.out[:n_kept, 0] < n_done)
        found, covers = [bench.out[kept]], [bench.covers[kept]]
        left = np.flatnonzero(is_left[:n_done]).tolist()
        for parent, own in groupby(left, lambda index: int(sites[index, s.PARENT])):
            rows, bitsets = self._one_by_one(catalogue, parent, sites, list(own), least)
            found.append(rows)
            covers.append(bitsets)
        return n_done, np.concatenate(found), np.concatenate(covers)

    def _one_by_one(
        self, catalogue: Catalogue, parent: int, sites: IntRows, left: list[int], least: int
    ) -> tuple[IntRows, LongRows]:
        """By stages, by the join or by Prolog."""
        places: dict[tuple[Step, Variables], int] = {}
        for index, site in zip(left, sites[left].tolist(), strict=True):
            step = self._plain[site[s.STEP]]
            places[step, tuple(site[s.VARIABLES :][: len(step.olds)])] = index
        wanted = {variables for _, variables in places}

        def choose(steps: Sequence[Step], variables: Variables) -> list[int]:
            some = enumerate(steps if variables in wanted else ())
            return [number for number, step in some if (step, variables) in places]

        query = self._query(catalogue, parent)
        found, covers = self.children(query, catalogue.covers[parent], least, choose=choose)
        rows = np.zeros((len(found), 1 + self._n_blanks), dtype=np.int32)
        for row, (step, variables, constants) in zip(rows, found, strict=True):
            row[: 1 + len(constants)] = places[step, variables], *constants
        return rows, covers

    def _batch(self, sites: IntRows, found: IntRows, covers: LongRows) -> Batch:
        """In the order of the sites, and then of the constants' text."""
        sites, constants = sites[found[:, 0]], found[:, 1:]
        steps = self._menu.steps[sites[:, s.STEP]]
        args, width = steps[:, 1:], self.root.width
        blanks = args.astype(np.int64) - _BLANK
        is_blank = blanks < self._n_blanks
        is_used = (
            np.arange(self._n_blanks) <= np.where(is_blank, blanks, -1).max(1, initial=-1)[:, None]
        )
        ranks = np.zeros(constants.shape, dtype=np.int64)
        ranks[is_used] = self.ranks(constants[is_used])
        is_kept = ranks.min(axis=1, initial=0) >= 0
        for number in np.unique(sites[:, s.STEP]).tolist():
            if (step := self._plain[number]).listed:
                own = sites[:, s.STEP] == number
                is_kept[own] &= [step.allows(each) for each in constants[own].tolist()]

        olds = sites[:, s.VARIABLES :]
        n_olds, child = (olds >= 0).sum(axis=1, keepdims=True), np.indices(args.shape)[0]
        is_new = args >= width + n_olds
        is_old = (args >= width) & ~is_new
        args[is_new] += (sites[:, [s.N_VARIABLES]] - width - n_olds)[child[is_new], 0]
        args[is_old] = olds[child[is_old], args[is_old] - width]
        args[is_blank] = ~constants[child[is_blank], blanks[is_blank]]
        order = np.lexsort((*ranks.T[::-1], found[:, 0]))
        order = order[is_kept[order]]
        parents = sites[order, s.PARENT].astype(np.int64)
        return Batch(parents, steps[order], 1 + np.arange(len(order)), covers[order])
