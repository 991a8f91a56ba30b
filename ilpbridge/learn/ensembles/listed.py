"""Parts from the bottom clauses of cases of every class, by the kernel that fills the pool."""

import random

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import IntRows
from ilpbridge.learn import listing as li
from ilpbridge.learn.bottom import Saturator
from ilpbridge.learn.budget import budget_for
from ilpbridge.learn.dominance import N_POSITIVES, SIZE
from ilpbridge.learn.ensembles.table import LEAST_CASES, LEVELS, Gathering
from ilpbridge.learn.lister import new_aim
from ilpbridge.learn.options import Options
from ilpbridge.learn.refinement import Space, new_walk
from ilpbridge.learn.scores import criteria_from
from ilpbridge.learn.thresholds import Thresholds
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.task.task import Task

_PATIENCE = 500  # cases in a row


def gather_listed(task: Task, options: Options, found: Gathering) -> None:
    _Parts(task, options, found).list_all()


class _Parts:
    def __init__(self, task: Task, options: Options, found: Gathering) -> None:
        self._task, self._seed, self._found = task, options.seed, found
        self._is_case = np.arange(len(task.train.labels)) % task.atoms_per_case == 0
        self._coverage = coverage = Coverage(
            task, self._is_case, by_prolog=options.engine == "prolog", tick=task.prolog.clock.check
        )
        n_cases, tables = int(self._is_case.sum()), coverage.answers.tables
        self._criteria = criteria_from(task.settings, n_cases, n_cases)
        self._walk = new_walk(tables.relations, tables.inputs, coverage.engine.outputs)
        self._listing = li.new_listing(coverage.engine)
        self._work = budget_for(n_cases, task.settings.effort).parts

    def list_all(self) -> None:
        meter = self._coverage.meter
        with meter.allowing(self._work):
            spaces = self._spaces()
        with meter.allowing(self._work):
            for length in range(1, 1 + self._criteria.max_body):
                if not all(self._list(head, own, length) for head, own in spaces.items()):
                    self._found.limits.add("effort")
                    return
                if self._found.is_done(is_last=length == self._criteria.max_body):
                    return

    def _spaces(self) -> dict[Literal, list[Space]]:
        """The bottom clauses of cases in random order, while they bring new kinds of literal."""
        coverage, settings = self._coverage, self._task.settings
        saturator, cases = Saturator(coverage, settings.i), coverage.positives
        thresholds = Thresholds(coverage, cases, cases, settings.levels or LEVELS)
        relations = self._task.language.relations
        is_usable = np.array([not r.traits & {"lazy", "stateful"} for r in relations], np.bool_)
        seeds = bits.members(cases)
        random.Random(self._seed).shuffle(seeds)
        by_head: dict[Literal, dict[bytes, Space]] = {}
        kinds, patience = set[bytes](), _PATIENCE * settings.effort
        n_stale = 0
        while seeds and coverage.meter.left and n_stale < patience:
            n_kinds = len(kinds)
            for bottom in saturator.bottoms(seeds.pop()):
                literals = saturator.without_twins(bottom)
                space = thresholds.space(bottom, literals[is_usable[literals[:, 0]]], widely=True)
                by_head.setdefault(bottom.head, {})[space.literals.tobytes()] = space
                kinds.update(map(bytes, _without_variables(space.literals)))
            n_stale = n_stale + 1 if len(kinds) == n_kinds else 0
        self._found.limits.update(["effort"] * bool(seeds), ["bottom-size"] * saturator.was_capped)
        return {head: list(own.values()) for head, own in by_head.items()}

    def _list(self, head: Literal, spaces: list[Space], length: int) -> bool:
        """Add the parts of this length, the commonest first. True if all were met."""
        coverage, listing, state = self._coverage, self._listing, self._listing.state
        coverage.make_room()
        cases = coverage.matching(head) & coverage.positives
        # Each case counts on both sides, so a part is listed if it covers fewer than its parent.
        aim = new_aim(cases, cases, cases, LEAST_CASES)
        state[[li.N_LISTED, li.FLOOR]] = 0, li.NO_FLOOR
        state[li.PASS] += 2
        is_whole = all(
            li.list_parts(
                coverage.engine,
                self._walk,
                listing,
                s._replace(needs=0),
                self._criteria,
                aim,
                length,
            )
            for s in spaces
        )
        coverage.finish()
        about, general = listing.about[: state[li.N_LISTED]], self._without_class(head)
        if (cases != coverage.positives).any():
            self._add(cases, general, None)
        balance = np.abs(2 * about[:, N_POSITIVES] - bits.count(cases))
        for row in np.lexsort((balance, about[:, SIZE])).tolist():
            self._add(listing.covers[row], general, about[row, li.PART])
        return is_whole

    def _add(self, atoms: bits.Bits, head: Literal, part: int | None) -> None:
        width = self._task.atoms_per_case
        cases = bits.pack(bits.unpack(atoms)[: len(self._is_case) : width]) if width > 1 else atoms
        if self._found.wants(cases):
            self._found.add(
                cases, Clause(head, () if part is None else self._coverage.body_of(part))
            )

    def _without_class(self, head: Literal) -> Literal:
        own = next(h for h in self._task.language.heads if h.mode.relation is head.relation)
        atoms = self._coverage.slots[: self._task.atoms_per_case]
        pairs = zip(own.columns, head.args, strict=True)
        return Literal(head.relation, tuple(c if np.ptp(atoms[:, c]) else a for c, a in pairs))


def _without_variables(literals: IntRows) -> IntRows:
    return np.hstack([literals[:, :1], literals[:, 1:].clip(max=0)])
