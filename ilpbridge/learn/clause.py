"""A seed's most compressive clause: the kernels list and bound, and clingo chooses."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, Longs
from ilpbridge.learn import listing as li
from ilpbridge.learn.agenda import BEST_FIRST, MAX_NODES
from ilpbridge.learn.bottom import Bottom, as_space, without_twins
from ilpbridge.learn.classic import search_space
from ilpbridge.learn.dominance import GIVES, SIZE
from ilpbridge.learn.groups import grouped
from ilpbridge.learn.joins import join_parts
from ilpbridge.learn.listing import Aim, list_parts, new_listing
from ilpbridge.learn.pool import Pool
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, is_acceptable, saving
from ilpbridge.logic.clauses import Clause, Literal, joined
from ilpbridge.solvers.asp import WORK_PER_STEP, minimise

_MAX_TIED_PARTS = 64


class Prepared(NamedTuple):
    head: Literal
    body: list[Literal]
    space: Space


class Outcome(NamedTuple):
    """Whether all parts, and all joins of them, were met; and whether longer ones remain."""

    has_all_parts: bool
    has_all_joins: bool
    has_longer_parts: bool
    has_longer_joins: bool

    @property
    def is_cut_short(self) -> bool:
        return not (self.has_all_parts and self.has_all_joins)

    @property
    def has_longer(self) -> bool:
        return self.has_longer_parts or self.has_longer_joins


class OptimalSearch:
    """Every acceptable clause that a search meets goes into `pool`."""

    def __init__(self, run: Run, work_per_seed: float) -> None:
        self._run, self._coverage, self._criteria = run, run.coverage, run.criteria
        self._work_per_seed = work_per_seed
        self._listing = new_listing(run.coverage.engine)
        self._prepared: dict[int, list[Prepared]] = {}
        self._n_literals_kept = 0
        self.pool = Pool(run.coverage, run.criteria, run.positives)

    def prepared(self, seed: int) -> list[Prepared]:
        if seed in self._prepared:
            return self._prepared[seed]
        spaces = [self._prepare(bottom) for bottom in self._run.saturator.bottoms(seed)]
        self._n_literals_kept += sum(len(each.body) for each in spaces)
        if self._n_literals_kept < 1_000_000:
            self._prepared[seed] = spaces
        return spaces

    def _prepare(self, bottom: Bottom) -> Prepared:
        distinct = without_twins(bottom, self._coverage.language.n_columns)
        body, rivals = self._run.thresholds.fill(bottom, distinct, widely=True)
        return Prepared(bottom.head, body, as_space(self._coverage, bottom.head, body, rivals))

    def list_all(self, prepared: Prepared, length: int) -> Outcome:
        """Pool every clause of up to `length` literals that could be in a best theory."""
        self._listing.state[li.FLOOR] = 0
        self._coverage.make_room()
        aim = self._aim(prepared.head, self._run.positives, seeks_best=False)
        return self._list(prepared.space, aim, length)

    def _aim(self, head: Literal, live: Bits, *, seeks_best: bool) -> Aim:
        examples = self._coverage.matching(head) & self._run.examples
        number = self.pool.head_number(head)
        return Aim(examples, live, self._run.negatives, number, seeks_best)

    def _list(self, space: Space, aim: Aim, length: int) -> Outcome:
        coverage, listing, criteria = self._coverage, self._listing, self._criteria
        engine, meter = coverage.engine, coverage.meter
        self.pool.make_room()
        listing.state[[li.N_LISTED, li.PARTS_CUT]] = 0
        has_all_parts = True
        if length:
            with meter.allowing(0.8 * meter.left):
                has_all_parts = list_parts(
                    engine, self._run.walk, listing, space, criteria, aim, length
                )
            coverage.finish()
        with meter.allowing(0.7 * meter.left):
            has_all_joins = join_parts(
                engine, listing, self.pool.store, criteria, aim, space.needs, length
            )
        coverage.finish()
        parts_cut, joins_cut = listing.state[[li.PARTS_CUT, li.JOINS_CUT]].tolist()
        return Outcome(has_all_parts, has_all_joins, bool(parts_cut), bool(joins_cut))

    def __call__(self, seed: int, live: Bits) -> Rule | None:
        run, meter = self._run, self._coverage.meter
        rules, is_optimal = [], True
        for prepared in self.prepared(seed):
            with meter.allowing(self._work_per_seed):
                clauses, is_proved = self._best_of(prepared, live)
            rules += [run.rule(clause) for clause in clauses]
            is_optimal &= is_proved
        if not is_optimal:
            run.limits.add("effort")
        best = self._best_rule(rules, live)
        if best is not None and run.thresholds.was_thinned:
            polished = run.thresholds.polished(best.clause, self._criteria, live)
            best = self._best_rule([best, run.rule(polished)], live)
        return best and best._replace(is_optimal=is_optimal)

    def _best_rule(self, rules: Iterable[Rule], live: Bits) -> Rule | None:
        best, most = None, -1
        for rule in rules:
            p, n = self._run.counts(rule.covered, live)
            if is_acceptable(self._criteria, p, n):
                self.pool.add(rule.clause, rule.covered)
                if (saved := saving(self._criteria, p, n, rule.clause.size)) > most:
                    best, most = rule, saved
        return best

    def _best_of(self, prepared: Prepared, live: Bits) -> tuple[list[Clause], bool]:
        """Candidates for the best clause, and whether the best is sure to be among them."""
        listing, meter, longest = self._listing, self._coverage.meter, self._criteria.max_body
        head, space, state = prepared.head, prepared.space, listing.state
        aim = self._aim(head, live, seeks_best=True)
        state[li.FLOOR], state[li.N_BEST] = 0, -1
        self._coverage.make_room()
        # Short clauses come first, since they raise the floor for the longer ones.
        with meter.allowing(0.6 * meter.left):
            for length in range(min(2, longest), longest + 1):
                outcome = self._list(space, aim, length)
                if outcome.is_cut_short or not outcome.has_longer:
                    break
        n_best = state[li.N_BEST]
        clauses = [self._clause(head, listing.best[:n_best])] if n_best >= 0 else []
        rows = listing.rows[: state[li.N_KEPT]]
        if not outcome.is_cut_short:
            # Only parts that reach the bound can be in a best clause.
            rows = rows[listing.about[rows, li.BEST_SAVING] >= state[li.FLOOR]]
            if clauses and len(rows) <= _MAX_TIED_PARTS:
                clauses[:0] = self._solve(head, space, aim, rows)[0]
            return clauses, True
        with meter.allowing(meter.left / 2):
            solved, is_proved = self._solve(head, space, aim, rows)
        if (
            is_proved
            and outcome.has_all_parts
            and (length == longest or not outcome.has_longer_parts)
        ):
            return solved + clauses, True
        criteria = self._criteria._replace(evalfn=COMPRESSION)
        to_beat = state[li.FLOOR] / criteria.literal_cost + 1
        deeper, _ = search_space(
            self._run, criteria, head, prepared.body, space, live, BEST_FIRST, MAX_NODES, to_beat
        )
        return solved + clauses + ([deeper] if deeper else []), False

    def _clause(self, head: Literal, parts: Ints | Longs) -> Clause:
        bodies = map(self._coverage.body_of, parts.tolist())
        return joined(head, bodies, self._coverage.language.n_columns)

    def _solve(
        self, head: Literal, space: Space, aim: Aim, rows: Ints
    ) -> tuple[list[Clause], bool]:
        """clingo's best clause from these parts, if there is one, and whether that is proved."""
        criteria, meter, listing = self._criteria, self._coverage.meter, self._listing
        about, steps = listing.about[rows], meter.left // WORK_PER_STEP
        if len(rows) > steps:
            return [], False
        positives, negatives = aim.live & aim.examples, aim.negatives & aim.examples
        facts, covering = grouped(listing.covers[rows], positives, negatives, criteria)
        conflicts = steps - int((~covering).sum())
        if conflicts <= 0:
            return [], False
        outputs = bits.members(np.array([space.needs]))
        facts |= {
            "part": list(map(list, enumerate(about[:, SIZE].tolist()))),
            "misses": np.argwhere(~covering).tolist(),
            "needs": [[output] for output in outputs],
            "gives": np.argwhere(bits.unpack(about[:, [GIVES]].copy())).tolist(),
            "limits": [[criteria.max_body, criteria.noise, criteria.minpos]],
            "minacc": [[criteria.minacc_numerator, criteria.minacc_denominator]],
        }
        answer = minimise("clause", facts, conflicts, self._coverage.prolog.clock)
        meter.spend(answer.work)
        if answer.chosen is None:
            return [], answer.complete
        return [self._clause(head, about[answer.chosen, li.PART])], answer.complete
