"""`--search optimal`: each seed's best clause, then the cheapest theory from all that were seen."""

import contextlib
import math
import random

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.learn.budget import Budget
from ilpbridge.learn.clause import OptimalSearch
from ilpbridge.learn.covering import cover_positives
from ilpbridge.learn.dominance import SIZE
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.theory import Chooser
from ilpbridge.learn.ties import with_fewest_errors
from ilpbridge.logic.clauses import Literal

_SEEDS_OF_PATIENCE = 3
_FIRST_GROWTH = 4  # of the work from one length to the next, until it has been seen
_SECONDS_TO_CHOOSE = 0.2
_WORK_TO_CHOOSE_IN_HASTE = 5_000_000


class OptimalLearner:
    """Leaves its theory in the run."""

    def __init__(self, run: Run, budget: Budget) -> None:
        self._run, self._budget = run, budget
        self._lister = Lister(run)
        self._search = OptimalSearch(run, self._lister, budget.seed)
        self._seeds_rules: list[Rule] = []
        self.is_cheapest_in_pool = False

    @property
    def n_clauses(self) -> int:
        return len(self._lister.pool)

    def learn(self) -> None:
        run, meter, budget = self._run, self._run.coverage.meter, self._budget
        seeds = bits.members(run.positives)
        random.Random(run.seed).shuffle(seeds)
        try:
            with meter.allowing(budget.covering):
                is_noise_left = not self._cover(seeds)
            spare = budget.spare if is_noise_left else math.inf
            run.adopt("listing", run.theory)
            with meter.allowing(budget.listing):
                is_complete = self._list_all(seeds, spare)
            # Then a seed's search that was cut short has been made good.
            (run.limits.discard if is_complete else run.limits.add)("effort")
            run.adopt("choosing", run.theory)
        except StoppedError:
            with (
                contextlib.suppress(StoppedError),
                run.task.prolog.clock.overtime(_SECONDS_TO_CHOOSE),
            ):
                self._choose(_WORK_TO_CHOOSE_IN_HASTE)
            raise
        self._choose(budget.choosing if is_complete else min(budget.choosing, spare))
        centred = run.thresholds.centred
        run.adopt("choosing", [r._replace(clause=centred(r.clause, r.covered)) for r in run.theory])

    def _cover(self, seeds: list[int]) -> bool:
        """False if it gave up, because the seeds that were left looked like noise.

        They do once most positives are covered, and the searches since the last rule have
        taken more work than all before it. Seeds are in random order, so a rule that is
        still missing covers few of them.
        """
        run, meter = self._run, self._run.coverage.meter
        start, deadline = meter.work, math.inf

        def has_hope() -> bool:
            return meter.work < deadline

        for rule in cover_positives(run, seeds, self._search, has_hope):
            self._seeds_rules.append(rule)
            has_room = len(run.theory) < run.criteria.max_clauses
            if has_room and run.cost([*run.theory, rule]) < run.cost(run.theory):
                run.adopt("covering", [*run.theory, rule])
                if 2 * bits.count(run.covered_by(run.theory) & run.positives) > len(seeds):
                    patience = max(_SEEDS_OF_PATIENCE * self._budget.seed, meter.work - start)
                    deadline = meter.work + patience
        return has_hope()

    def _list_all(self, seeds: list[int], spare: float) -> bool:
        """Pool the clauses made of any positives' parts, short ones first. True if all were.

        A length that is not expected to finish gets only the `spare` work.
        """
        run, meter = self._run, self._run.coverage.meter
        by_head: dict[Literal, dict[bytes, Space]] = {}
        with meter.allowing(meter.left / 2):
            unsaturated = list(reversed(seeds))
            while unsaturated and meter.left:
                for head, space in self._search.spaces(unsaturated.pop(), *unsaturated[-1:]):
                    by_head.setdefault(head, {})[space.literals.tobytes()] = space
        longest, spent, expected = run.criteria.max_body, 0, 0.0
        for length in range(min(2, longest), longest + 1):
            start = meter.work
            with meter.allowing(spare if unsaturated or expected > meter.left else math.inf):
                if not self._list(by_head, length):
                    return False
            before, spent = spent, meter.work - start
            expected = spent * (spent / before if before else _FIRST_GROWTH)
        return not unsaturated

    def _list(self, by_head: dict[Literal, dict[bytes, Space]], length: int) -> bool:
        """Drops the heads that have no longer clauses. True unless it was cut short."""
        for head, spaces in list(by_head.items()):
            aim = self._lister.aim(head, self._run.positives, seeks_best=False)
            outcome = self._lister.list_clauses(list(spaces.values()), aim, length)
            if outcome.is_cut_short:
                return False
            if not outcome.has_longer:
                del by_head[head]
        return True

    def _choose(self, work: float) -> None:
        run, pool, meter = self._run, self._lister.pool, self._run.coverage.meter
        if pool.has_lost_clauses:
            run.limits.add("memory")
        with meter.allowing(work):
            with meter.allowing(work / 3):
                rows = pool.undominated()
            covers, sizes = pool.store.covers[rows], pool.store.about[rows, SIZE]
            selection = Chooser(covers, sizes, run).best()
        with meter.allowing(work / 8):
            chosen = with_fewest_errors(run, covers, sizes, selection.rows)
        proved = {(r.covered.tobytes(), r.clause.size) for r in self._seeds_rules if r.is_optimal}
        theory = [
            Rule(pool.clause(rows[row]), covers[row], (covers[row].tobytes(), sizes[row]) in proved)
            for row in chosen
        ]
        self.is_cheapest_in_pool = selection.is_optimal
        if not selection.is_optimal:
            run.limits.add("effort")
        if run.cost(theory) <= run.cost(run.theory):
            theory.sort(key=lambda rule: -bits.count(rule.covered & run.positives))
            with run.task.prolog.clock.overtime(2 * _SECONDS_TO_CHOOSE):
                run.adopt("choosing", theory)
