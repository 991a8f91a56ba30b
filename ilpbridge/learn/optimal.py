"""`--search optimal`: each seed's best clause, then the cheapest theory from all that were seen."""

import contextlib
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
from ilpbridge.logic.clauses import Literal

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
        run, meter = self._run, self._run.coverage.meter
        seeds = bits.members(run.positives)
        random.Random(run.seed).shuffle(seeds)
        try:
            with meter.allowing(self._budget.covering):
                for rule in cover_positives(run, seeds, self._search):
                    self._seeds_rules.append(rule)
                    has_room = len(run.theory) < run.criteria.max_clauses
                    if has_room and run.cost([*run.theory, rule]) < run.cost(run.theory):
                        run.adopt("covering", [*run.theory, rule])
            run.adopt("listing", run.theory)
            with meter.allowing(self._budget.listing):
                is_complete = self._list_all(seeds)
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
        self._choose(self._budget.choosing)

    def _list_all(self, seeds: list[int]) -> bool:
        """Pool the clauses made of any positives' parts, short ones first. True if all were."""
        run, meter = self._run, self._run.coverage.meter
        by_head: dict[Literal, dict[bytes, Space]] = {}
        with meter.allowing(meter.left / 2):
            unsaturated = list(reversed(seeds))
            while unsaturated and meter.left:
                for head, space in self._search.spaces(unsaturated.pop()):
                    by_head.setdefault(head, {})[space.literals.tobytes()] = space
        longest = run.criteria.max_body
        for length in range(min(2, longest), longest + 1):
            for head, spaces in list(by_head.items()):
                aim = self._lister.aim(head, run.positives, seeks_best=False)
                outcome = self._lister.list_clauses(list(spaces.values()), aim, length)
                if outcome.is_cut_short:
                    return False
                if not outcome.has_longer:
                    del by_head[head]
        return not unsaturated

    def _choose(self, work: float) -> None:
        run, pool, meter = self._run, self._lister.pool, self._run.coverage.meter
        if pool.has_lost_clauses:
            run.limits.add("memory")
        with meter.allowing(work):
            with meter.allowing(work / 3):
                rows = pool.undominated()
            covers, sizes = pool.store.covers[rows], pool.store.about[rows, SIZE]
            selection = Chooser(covers, sizes, run).best()
        proved = {(r.covered.tobytes(), r.clause.size) for r in self._seeds_rules if r.is_optimal}
        theory = [
            Rule(pool.clause(rows[row]), covers[row], (covers[row].tobytes(), sizes[row]) in proved)
            for row in selection.rows
        ]
        self.is_cheapest_in_pool = selection.is_optimal
        if not selection.is_optimal:
            run.limits.add("effort")
        if run.cost(theory) <= run.cost(run.theory):
            theory.sort(key=lambda rule: -bits.count(rule.covered & run.positives))
            with run.task.prolog.clock.overtime(2 * _SECONDS_TO_CHOOSE):
                run.adopt("choosing", theory)
