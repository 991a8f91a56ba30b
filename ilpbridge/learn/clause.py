"""A seed's most compressive clause: the kernels list and bound, and clingo chooses."""

from collections.abc import Iterable

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, Longs
from ilpbridge.learn import listing as li
from ilpbridge.learn.agenda import MAX_NODES, PUREST_FIRST
from ilpbridge.learn.classic import search_space
from ilpbridge.learn.dominance import GIVES, N_VARIABLES, SIZE
from ilpbridge.learn.groups import grouped, is_affordable
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.listing import Aim, Listing
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, is_acceptable, saving
from ilpbridge.logic.clauses import Clause, Literal, joined
from ilpbridge.solvers.asp import WORK_PER_FACT, minimise

_MAX_TIED_PARTS = 64


class OptimalSearch:
    """Every acceptable clause that a search meets goes into the lister's pool."""

    def __init__(self, run: Run, lister: Lister, work_per_seed: float) -> None:
        self._run, self._coverage, self._criteria = run, run.coverage, run.criteria
        self._lister, self._listing = lister, lister.listing
        self._work_per_seed = work_per_seed
        self._spaces: dict[int, list[tuple[Literal, Space]]] = {}

    def spaces(self, seed: int, next_seed: int | None = None) -> list[tuple[Literal, Space]]:
        """The seed's bottom clauses, as heads and the literals to choose from."""
        if seed not in self._spaces:
            saturator, thresholds = self._run.saturator, self._run.thresholds
            if next_seed is not None and next_seed not in self._spaces:
                saturator.next_seed = next_seed
            self._spaces[seed] = [
                (
                    bottom.head,
                    thresholds.space(bottom, saturator.without_twins(bottom), widely=True),
                )
                for bottom in saturator.bottoms(seed)
            ]
        return self._spaces[seed]

    def __call__(self, seed: int, live: Bits) -> Rule | None:
        run, meter = self._run, self._coverage.meter
        rules, is_optimal = [], True
        for head, space in self.spaces(seed):
            with meter.allowing(self._work_per_seed):
                clauses, is_proved = self._best_of(head, space, live)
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
                self._lister.pool.add(rule.clause, rule.covered)
                if (saved := saving(self._criteria, p, n, rule.clause.size)) > most:
                    best, most = rule, saved
        return best

    def _best_of(self, head: Literal, space: Space, live: Bits) -> tuple[list[Clause], bool]:
        """Candidates for the best clause, and whether the best is sure to be among them."""
        listing, meter, longest = self._listing, self._coverage.meter, self._criteria.max_body
        aim, state = self._lister.aim(head, live, seeks_best=True), listing.state
        # Short clauses come first, since they raise the floor for the longer ones.
        with meter.allowing(0.6 * meter.left):
            for length in range(min(2, longest), longest + 1):
                outcome = self._lister.list_clauses([space], aim, length)
                if outcome.is_cut_short or not outcome.has_longer:
                    break
        n_best = state[li.N_BEST]
        clauses = [_clause(self._run, head, listing.best[:n_best])] if n_best >= 0 else []
        rows = listing.undominated()
        if not outcome.is_cut_short:
            # Only parts that reach the bound can be in a best clause.
            rows = rows[listing.about[rows, li.BEST_SAVING] >= state[li.FLOOR]]
            if clauses and len(rows) <= _MAX_TIED_PARTS:
                clauses[:0] = best_join(self._run, listing, head, space.needs, aim, rows)[0]
            return clauses, True
        with meter.allowing(meter.left / 2):
            solved, is_proved = best_join(self._run, listing, head, space.needs, aim, rows)
        if (
            is_proved
            and outcome.has_all_parts
            and (length == longest or not outcome.has_longer_parts)
        ):
            return solved + clauses, True
        criteria = self._criteria._replace(evalfn=COMPRESSION)
        to_beat = state[li.FLOOR] / criteria.literal_cost + 1
        deeper, _ = search_space(
            self._run, criteria, head, space, live, PUREST_FIRST, MAX_NODES, to_beat
        )
        return solved + clauses + ([deeper] if deeper else []), False


def _clause(run: Run, head: Literal, parts: Ints | Longs) -> Clause:
    return joined(head, map(run.coverage.body_of, parts.tolist()), run.task.language.n_columns)


def best_join(
    run: Run, listing: Listing, head: Literal, needs: int, aim: Aim, rows: Ints
) -> tuple[list[Clause], bool]:
    """clingo's best clause from these parts, if there is one, and whether that is proved."""
    criteria, meter = run.criteria, run.coverage.meter
    if not is_affordable(len(rows), listing.covers, meter):
        return [], False
    positives, negatives = aim.live & aim.examples, aim.negatives & aim.examples
    facts, covering = grouped(listing.covers[rows], positives, negatives, criteria, meter)
    if WORK_PER_FACT * (~covering).sum() > meter.left:
        return [], False
    about = listing.about[rows]
    facts |= {
        "part": list(map(list, enumerate(about[:, SIZE].tolist()))),
        "variables": list(map(list, enumerate(about[:, N_VARIABLES].tolist()))),
        "misses": np.argwhere(~covering).tolist(),
        "needs": [[output] for output in bits.members(np.array([needs]))],
        "gives": np.argwhere(bits.unpack(about[:, [GIVES]].copy())).tolist(),
        "limits": [[criteria.max_body, criteria.noise, criteria.minpos]],
        "max_variables": [[aim.max_variables]],
        "minacc": [[criteria.minacc_numerator, criteria.minacc_denominator]],
    }
    answer = minimise("clause", facts, meter.left, run.task.prolog.clock)
    meter.spend(answer.work)
    if answer.chosen is None:
        return [], answer.complete
    return [_clause(run, head, about[answer.chosen, li.PART])], answer.complete
