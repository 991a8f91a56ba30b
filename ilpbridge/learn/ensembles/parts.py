"""The table of a task's parts: the connected bodies of its examples' bottom clauses.

Listing them looks at no label, so the table can be split to tune what learns from it.
"""

import contextlib
import random

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.diagnostics import InputError
from ilpbridge.learn import listing as li
from ilpbridge.learn.bottom import Saturator
from ilpbridge.learn.budget import budget_for
from ilpbridge.learn.dominance import N_POSITIVES, SIZE
from ilpbridge.learn.ensembles.table import Table
from ilpbridge.learn.lister import new_aim
from ilpbridge.learn.options import Options
from ilpbridge.learn.refinement import Space, new_walk
from ilpbridge.learn.scores import criteria_from
from ilpbridge.learn.thresholds import Thresholds
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

MOST_QUERIES = 4000
_MOST_CELLS = 50_000_000
_LEAST_CASES = 3
_LEVELS = 16


def part_table(task: Task, options: Options) -> Table:
    """One query for each coverage, of the cases that have a class. The clock may stop it."""
    width, n_atoms = task.atoms_per_case, len(task.train.labels)
    classes = actual_classes(task.train.labels, width)
    if len(set(classes.tolist()) - {-1}) < 2:
        problem = f"`--method {options.method}` needs examples of at least two classes"
        raise InputError("method", problem, "add negatives, or sample them: `--set closed_world=2`")
    if task.needs_prolog:
        problem = f"`--method {options.method}` needs ground examples, and no side effects"
        raise InputError("method", problem, "use `--method rules`")
    found, limits = dict[bytes, Clause](), set[str]()
    with contextlib.suppress(StoppedError):
        _Parts(task, options, found, limits).list_all()
    words = np.frombuffer(b"".join(found), dtype=np.int64).reshape(len(found), -(-n_atoms // 64))
    truths = bits.unpack(words)[:, width * np.flatnonzero(classes >= 0)]
    return Table(
        list(found.values()),
        np.asfortranarray(truths.T),
        classes[classes >= 0],
        max(2, width),
        sorted(limits),
    )


class _Parts:
    def __init__(
        self, task: Task, options: Options, found: dict[bytes, Clause], limits: set[str]
    ) -> None:
        self._task, self._seed, self._found, self._limits = task, options.seed, found, limits
        self._is_case = np.arange(len(task.train.labels)) % task.atoms_per_case == 0
        self._coverage = coverage = Coverage(
            task, self._is_case, by_prolog=options.engine == "prolog", tick=task.prolog.clock.check
        )
        n_cases, tables = int(self._is_case.sum()), coverage.answers.tables
        self._room = min(MOST_QUERIES, _MOST_CELLS // n_cases)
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
                    self._limits.add("effort")
                    return
                if len(self._found) >= self._room:
                    self._limits.add("queries")
                    return

    def _spaces(self) -> dict[Literal, list[Space]]:
        """The bottom clauses of as many cases as there is time for, in random order."""
        coverage, settings = self._coverage, self._task.settings
        saturator, cases = Saturator(coverage, settings.i), coverage.positives
        thresholds = Thresholds(coverage, cases, cases, settings.levels or _LEVELS)
        relations = self._task.language.relations
        is_usable = np.array([not r.traits & {"lazy", "stateful"} for r in relations], np.bool_)
        seeds = bits.members(cases)
        random.Random(self._seed).shuffle(seeds)
        by_head: dict[Literal, dict[bytes, Space]] = {}
        while seeds and coverage.meter.left:
            for bottom in saturator.bottoms(seeds.pop()):
                literals = saturator.without_twins(bottom)
                space = thresholds.space(bottom, literals[is_usable[literals[:, 0]]], widely=True)
                by_head.setdefault(bottom.head, {})[space.literals.tobytes()] = space
        self._limits.update(["effort"] * bool(seeds), ["bottom-size"] * saturator.was_capped)
        return {head: list(own.values()) for head, own in by_head.items()}

    def _list(self, head: Literal, spaces: list[Space], length: int) -> bool:
        """Add the parts of this length, the commonest first. True if all were met."""
        coverage, listing, state = self._coverage, self._listing, self._listing.state
        coverage.make_room()
        cases = coverage.matching(head) & coverage.positives
        # Each case counts on both sides, so a part is listed if it covers fewer than its parent.
        aim = new_aim(cases, cases, cases, _LEAST_CASES)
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
            self._found.setdefault(cases.tobytes(), Clause(general))
        balance = np.abs(2 * about[:, N_POSITIVES] - bits.count(cases))
        for row in np.lexsort((balance, about[:, SIZE])).tolist():
            key = listing.covers[row].tobytes()
            if key not in self._found and len(self._found) < self._room:
                self._found[key] = Clause(general, coverage.body_of(about[row, li.PART]))
        return is_whole

    def _without_class(self, head: Literal) -> Literal:
        own = next(h for h in self._task.language.heads if h.mode.relation is head.relation)
        atoms = self._coverage.slots[: self._task.atoms_per_case]
        pairs = zip(own.columns, head.args, strict=True)
        return Literal(head.relation, tuple(c if np.ptp(atoms[:, c]) else a for c, a in pairs))
