"""The cheapest theory without recursion or invention."""

import contextlib
import math
import random

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints
from ilpbridge.learn.clause import best_join
from ilpbridge.learn.dominance import SIZE
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.programs import bounds
from ilpbridge.learn.programs.findings import FLAT, Findings, size_of
from ilpbridge.learn.programs.frontier import Frontier
from ilpbridge.learn.programs.universe import Vocabulary, as_goals
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.theory import Chooser, Selection

# Without noise, the search runs on a sample that grows by its counterexamples.
_FIRST_POSITIVES, _FIRST_NEGATIVES = 12, 100
_MOST_REJECTIONS = 200
_LEAST_SIDE_WORK = 1_000_000


class _Refuted(Exception):  # noqa: N818 - not an error
    """The best theory on the sample is wrong on these other examples."""

    def __init__(self, examples: Bits) -> None:
        self.examples = examples


def search_flat(run: Run, vocabularies: list[Vocabulary], findings: Findings) -> None:
    """The best theory on a sample costs no more than the best on all examples.

    So if it fits them all, it is the best.
    """
    sample, draw = run.examples, random.Random(run.seed)

    def some(examples: Bits, count: int) -> Bits:
        found = bits.members(examples)
        return bits.from_members(draw.sample(found, min(count, len(found))), len(examples))

    if run.is_exact and findings.top == 1:
        sample = some(run.positives, _FIRST_POSITIVES) | some(run.negatives, _FIRST_NEGATIVES)
    while True:
        try:
            _Search(run, sample, vocabularies, findings).run()
        except _Refuted as refuted:
            for side in (run.positives, run.negatives):
                sample = sample | some(refuted.examples & side, 4 + bits.count(sample & side) // 2)
        else:
            return


class _Search:
    def __init__(
        self, run: Run, sample: Bits, vocabularies: list[Vocabulary], findings: Findings
    ) -> None:
        positives, negatives = run.positives & sample, run.negatives & sample
        criteria = run.criteria._replace(n_positives=bits.count(positives))
        self._whole, self._findings, self._top = run, findings, findings.top
        self._run = run.aside(
            positives=positives, negatives=negatives, criteria=criteria, limits=run.limits
        )
        self._meter, self._lister = run.coverage.meter, Lister(self._run)
        self._pool = self._lister.pool
        self._frontiers = [
            Frontier(self._run, self._lister, v, len(vocabularies)) for v in vocabularies
        ]
        self._work_to_prove = self._meter.left / 10
        self._least = np.zeros(0, dtype=np.int64)
        self._generation = run.coverage.generation
        self._rejected: set[bytes] = set()
        self._selection = Selection([], False, 0)
        self._chosen = np.zeros(0, dtype=np.int32)  # the selection's rows in the pool
        self._doubts = run.coverage.nothing()
        self._listed = 0  # all clauses of this size, with the head, have been met

    def run(self) -> None:
        started = self._meter.work
        try:
            with self._meter.allowing(0.85 * self._meter.left):
                is_listed = self._list()
            if not is_listed:
                self._run.limits.add("effort")
                # A proof is out of reach, so the rest need only be in proportion.
                with self._meter.allowing(_LEAST_SIDE_WORK + (self._meter.work - started) // 3):
                    self._reach_further()
        except StoppedError:
            with contextlib.suppress(StoppedError), self._run.task.prolog.clock.overtime(0.2):
                self._choose(5 * _LEAST_SIDE_WORK, proves=False)
            raise
        with self._meter.allowing(
            math.inf if is_listed else _LEAST_SIDE_WORK + (self._meter.work - started) // 3
        ):
            self._conclude(is_listed)

    def _list(self) -> bool:
        """True if every clause that could improve the theory was listed."""
        meter, started = self._meter, self._meter.work
        self._tighten(np.zeros(0, dtype=np.int32))
        has_improved = True
        for length in range(self._run.criteria.max_body + 1):
            worth, before, begun = self._worth(length, has_improved), self._whole.theory, meter.work
            for frontier in self._frontiers:
                if length and not (frontier.list_parts(worth) and self._is_current()):
                    return False
                frontier.length = length
                if not frontier.join(length):
                    return False
            self._listed = length + 1
            side_work = _LEAST_SIDE_WORK + (meter.work - started) // 8
            is_unsolved = self._run.is_exact and self._size_to_beat is None
            if is_unsolved and side_work > 1.5 * _LEAST_SIDE_WORK:
                with meter.allowing(3 * side_work):
                    self._reach_further()
            self._tighten(self._choose(_LEAST_SIDE_WORK + (meter.work - begun) // 8, proves=False))
            has_improved = self._whole.theory is not before
            if self._least[length + 1] > self._run.criteria.n_positives:
                break
            if not any(frontier.has_longer for frontier in self._frontiers):
                break
        return True

    def _worth(self, length: int, has_improved: bool) -> float:
        """How much work a level deserves, given that each takes more than the last.

        If longer clauses have stopped helping, it is only worth what leaves room for the proof.
        """
        longest, size_to_beat = self._run.criteria.max_body, self._size_to_beat
        if self._run.is_exact and size_to_beat is None:
            return math.inf
        # Past half the size to beat, `least_positives` leaves little to list.
        last_hard = longest if size_to_beat is None else min(longest, size_to_beat // 2 - 1)
        n_more = max(min(2, longest - length), last_hard - length)
        return self._meter.left / (1 + min(n_more, 2 if has_improved else 5))

    def _is_current(self) -> bool:
        """A listing names its parts by their numbers, which last until the cache is emptied."""
        if self._generation != self._run.coverage.generation:
            self._run.limits.add("memory")
        return self._generation == self._run.coverage.generation

    def _reach_further(self) -> None:
        """Join the parts at hand into clauses longer than those that are all listed."""
        meter = self._meter
        if not self._is_current():
            return
        with meter.allowing(meter.left / 2):
            for frontier in self._frontiers:
                frontier.keep_undominated()
            for length in range(self._listed, self._run.criteria.max_body + 1):
                if not all(frontier.join(length, is_aside=True) for frontier in self._frontiers):
                    break
        with meter.allowing(meter.left / 2):
            self._join_long_clauses()

    def _join_long_clauses(self) -> None:
        """Cover the positives with clingo's best joins, which may be of any length."""
        run = self._run
        for frontier in self._frontiers:
            aim, listing, head = frontier.aim, frontier.listing, frontier.vocabulary.head
            while (aim.live & aim.examples).any() and self._is_current():
                needs = frontier.vocabulary.universe.needs
                clauses, _ = best_join(run, listing, head, needs, aim, listing.undominated())
                if not clauses:
                    break
                rule = run.rule(clauses[0])
                self._pool.add(rule.clause, rule.covered)
                aim = aim._replace(live=aim.live & ~rule.covered)

    def _tighten(self, rows: Ints) -> None:
        run, store = self._run, self._pool.store
        most = bounds.most_positives(store.about[rows], self._listed)
        self._least = bounds.least_positives(run.criteria, most, self._size_to_beat)
        if any(each.vocabulary.is_narrowed and each.met_max_vars for each in self._frontiers):
            run.limits.add("part-size")
        self._findings.raise_bound(FLAT, bounds.least_cost(run.criteria, most))
        rivals = bounds.rivals(run.criteria, store, rows, run.positives)
        for frontier in self._frontiers:
            frontier.bound(self._least, *rivals)

    def _choose(self, work: float, *, proves: bool) -> Ints:
        """Find the best theories in the pool, and return the rows that they were chosen from."""
        run, store = self._run, self._pool.store
        with self._meter.allowing(work):
            for _ in range(_MOST_REJECTIONS):
                with self._meter.allowing(work / 3):
                    rows = self._pool.undominated(without=self._rejected)
                chooser = Chooser(store.covers[rows], store.about[rows, SIZE], run)
                start = np.flatnonzero(np.isin(rows, self._chosen)).tolist()
                self._selection = chooser.best(start, proves=proves or self._top > 1)
                self._chosen = rows[self._selection.rows]
                picks = [self._selection.rows, *chooser.runners_up(self._top - 1)]
                theories = [
                    [Rule(self._pool.clause(row), store.covers[row].copy()) for row in rows[pick]]
                    for pick in picks
                ]
                if all([self._is_legal(rule) for theory in theories for rule in theory]):  # noqa: C419
                    self._accept(theories)
                    break
        return rows

    def _is_legal(self, rule: Rule) -> bool:
        bias, goals = self._run.task.clause_bias, as_goals(rule.clause)
        if bias is None or not goals or not bias.says_more or bias.allows([goals]):
            return True
        self._rejected.add(rule.covered.tobytes())
        return False

    def _accept(self, theories: list[list[Rule]]) -> None:
        run, whole = self._run, self._whole
        self._doubts = run.coverage.nothing()
        if (run.examples != whole.examples).any():
            is_solution = run.is_solution(theories[0])
            checked = [whole.rule(rule.clause) for rule in theories[0]]
            wrong = whole.covered_by(checked) ^ whole.positives
            if self._size_to_beat is None or size_of(checked) < self._size_to_beat:
                self._doubts = wrong & ~run.examples
            theories = [[rule for rule in checked if not (rule.covered & whole.negatives).any()]]
            self._adopt(theories)
            if is_solution and self._doubts.any():
                raise _Refuted(self._doubts)
        else:
            self._adopt(theories)

    def _adopt(self, theories: list[list[Rule]]) -> None:
        for theory in theories:
            theory.sort(key=lambda rule: -bits.count(rule.covered & self._whole.positives))
        self._findings.offer(self._whole, theories, "listing")

    @property
    def _size_to_beat(self) -> int | None:
        return self._findings.size_to_beat(self._whole)

    def _conclude(self, is_listed: bool) -> None:
        run, findings = self._run, self._findings
        self._choose(min(self._meter.left, self._work_to_prove), proves=True)
        if self._doubts.any() and self._size_to_beat is None and self._meter.left:
            raise _Refuted(self._doubts)
        hit = {
            "effort": not self._selection.is_optimal,
            "memory": self._pool.has_lost_clauses,
            "bias": bool(self._rejected),
        }
        run.limits.update(name for name, was_hit in hit.items() if was_hit)
        if is_listed and not any(hit.values()):
            findings.exhausted.add(FLAT)
        met = {
            "max_vars": any(frontier.met_max_vars for frontier in self._frontiers),
            "max_body": any(frontier.met_max_body for frontier in self._frontiers),
            "max_clauses": len(self._whole.theory) == run.criteria.max_clauses,
        }
        findings.met |= {name for name, was_met in met.items() if was_met}
        if is_listed:
            findings.raise_bound(FLAT, self._selection.lower_bound)
