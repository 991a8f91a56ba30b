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
from ilpbridge.learn.sample import LEAST_TO_SAMPLE, sampled
from ilpbridge.learn.scores import is_acceptable, saving
from ilpbridge.learn.theory import Chooser
from ilpbridge.learn.ties import with_fewest_errors
from ilpbridge.logic.clauses import Literal

_SEEDS_OF_PATIENCE = 3
_FAIR_SHARE = 0.05
_FIRST_GROWTH = 4  # of the work from one length to the next, until it has been seen
_NEARLY_ALL = 0.98  # of the empty theory's cost
_PURITY = 4  # a rule with fewer positives for each negative may be a blend of better ones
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
        is_large = bits.count(run.examples) >= LEAST_TO_SAMPLE and not run.task.settings.levels
        try:
            with meter.allowing(budget.covering):
                if is_large:
                    self._start_on_sample()
                is_noise_left = not self._cover(seeds)
            run.adopt("listing", run.theory)
            with meter.allowing(budget.listing):
                # What a small task's budget holds is better spent on listing.
                with meter.allowing(meter.left / 2 - budget.spare):
                    self._split_blends(seeds)
                is_settled = is_large or run.cost(run.theory) < (1 - _NEARLY_ALL) * run.cost([])
                spare = budget.spare if is_noise_left or is_settled else math.inf
                with meter.allowing(spare if is_settled else math.inf):
                    is_complete = self._list_all(seeds, spare / 4 if is_settled else spare)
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
        if run.thresholds.was_thinned:
            self._polish()
        centred = run.thresholds.centred
        run.adopt("choosing", [r._replace(clause=centred(r.clause, r.covered)) for r in run.theory])

    def _start_on_sample(self) -> None:
        """Begin with those rules of a sample's theory that pay on all the examples."""
        run, meter = self._run, self._run.coverage.meter
        spare = self._budget.spare  # nothing is proved by a sample
        hasty = self._budget._replace(listing=4 * spare, choosing=spare / 2)
        with (
            sampled(run) as small,
            meter.allowing(2 * meter.left / 3),
            contextlib.suppress(StoppedError),
        ):
            OptimalLearner(small, hasty).learn()
        with run.task.prolog.clock.overtime(_SECONDS_TO_CHOOSE):
            for clause, *_ in small.theory:
                live = run.positives & ~run.covered_by(run.theory)
                rule = run.rule(run.thresholds.polished(clause, run.criteria, live))
                if is_acceptable(run.criteria, *run.counts(rule.covered, run.positives)):
                    self._lister.pool.add(rule.clause, rule.covered)
                    self._add_if_it_pays(rule)

    def _add_if_it_pays(self, rule: Rule) -> None:
        run, theory = self._run, [*self._run.theory, rule]
        if len(theory) <= run.criteria.max_clauses and run.cost(theory) < run.cost(run.theory):
            run.adopt("covering", theory)

    def _cover(self, seeds: list[int]) -> bool:
        """False if it gave up, because the seeds that were left looked like noise.

        They do once most positives are covered, and the searches since the cost last fell
        by a fair share have taken more work than all before them. Seeds are in random order,
        so a rule that is still missing covers few of them.
        """
        run, meter = self._run, self._run.coverage.meter
        start, live = meter.work, run.positives & ~run.covered_by(run.theory)

        def next_deadline() -> float:
            if 2 * bits.count(run.covered_by(run.theory) & run.positives) <= len(seeds):
                return math.inf
            return meter.work + max(_SEEDS_OF_PATIENCE * self._budget.seed, meter.work - start)

        def has_hope() -> bool:
            return meter.work < deadline

        deadline, cost = next_deadline(), run.cost(run.theory)
        for rule in cover_positives(run, seeds, self._search, has_hope, live):
            self._seeds_rules.append(rule)
            self._add_if_it_pays(rule)
            if deadline == math.inf or run.cost(run.theory) < (1 - _FAIR_SHARE) * cost:
                deadline, cost = next_deadline(), run.cost(run.theory)
        return has_hope()

    def _split_blends(self, seeds: list[int]) -> None:
        """Pool purer rules for the positives that only impure ones cover.

        What two rules have in common may save more than either, and less than both.
        """
        run, meter = self._run, self._run.coverage.meter
        purer = run.aside(criteria=run.criteria._replace(fp_cost=_PURITY * run.criteria.fp_cost))
        pure = [
            rule
            for rule in run.theory
            if saving(purer.criteria, *run.counts(rule.covered, run.positives), 0) > 0
        ]
        live = run.positives & run.covered_by(run.theory) & ~run.covered_by(pure)
        search = OptimalSearch(purer, self._lister.for_run(purer), self._budget.seed)
        with meter.allowing(meter.left * min(1, _PURITY * bits.count(live) / max(1, len(seeds)))):
            found = list(cover_positives(purer, seeds, search, live=live))
        if found and len(theory := pure + found) <= run.criteria.max_clauses:
            theory = [rule._replace(is_optimal=False) for rule in theory]
            run.adopt("listing", min(run.theory, theory, key=run.cost))

    def _polish(self) -> None:
        """Move each rule's cuts to where they suit the other rules best."""
        run = self._run
        for place, old in enumerate(run.theory):
            before, after = run.theory[:place], run.theory[place + 1 :]
            live = run.positives & ~run.covered_by(before + after)
            new = run.rule(run.thresholds.polished(old.clause, run.criteria, live))
            theory = [*before, new, *after]
            is_allowed = is_acceptable(run.criteria, *run.counts(new.covered, run.positives))
            if is_allowed and run.cost(theory) < run.cost(run.theory):
                run.adopt("choosing", theory)

    def _list_all(self, seeds: list[int], spare: float) -> bool:
        """Pool the clauses made of any positives' parts, short ones first. True if all were.

        A step that is not expected to finish gets only the `spare` work.
        """
        run, meter = self._run, self._run.coverage.meter
        by_head: dict[Literal, dict[bytes, Space]] = {}
        with meter.allowing(meter.left / 2):
            unsaturated, start = list(reversed(seeds)), meter.work
            while unsaturated and meter.left:
                for head, space in self._search.spaces(unsaturated.pop(), *unsaturated[-1:]):
                    by_head.setdefault(head, {})[space.literals.tobytes()] = space
                spent, n_done = meter.work - start, len(seeds) - len(unsaturated)
                if 2 * spent > spare and spent * len(unsaturated) > meter.left * n_done:
                    break
        longest, spent, expected = run.criteria.max_body, 0, 0.0
        for length in range(min(2, longest), longest + 1):
            start, most = meter.work, spare if unsaturated or expected > meter.left else math.inf
            if not spent and length < longest:  # any dearer, and the next length is out of reach
                most = min(most, max(self._budget.spare, meter.left / _FIRST_GROWTH))
            with meter.allowing(most):
                if not self._list(by_head, length):
                    return False
            before, spent = spent, meter.work - start
            expected = spent * (spent / before if before else _FIRST_GROWTH)
        return not unsaturated

    def _list(self, by_head: dict[Literal, dict[bytes, Space]], length: int) -> bool:
        """Drops the heads that have no longer clauses. True unless it was cut short."""
        run, criteria = self._run, self._run.criteria
        # More negatives would by themselves cost more than the theory.
        noise = min(criteria.noise, run.cost(run.theory) // max(1, criteria.fp_cost))
        lister = self._lister.for_run(run.aside(criteria=criteria._replace(noise=noise)))
        for head, spaces in list(by_head.items()):
            aim = lister.aim(head, run.positives, seeks_best=False)
            outcome = lister.list_clauses(list(spaces.values()), aim, length)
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
