"""Numeric cuts for modes such as `gteq(+charge, #float)`, taken from the training examples.

Only a boundary cut can be best: one that has a negative's value just on its
failing side, and a positive's just on the other. Any other cut can be moved to
a boundary without losing a positive or gaining a negative. If the task asks for
`levels`, the cuts are instead those that divide the values into equal shares.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import Floats, IntRows, Ints, Longs
from ilpbridge.cover.tables import compares, is_number
from ilpbridge.learn.bottom import Bottom
from ilpbridge.learn.comparisons import Test, threshold_tests
from ilpbridge.learn.queries.bindings import Solver
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.scores import Criteria, is_acceptable, saving
from ilpbridge.logic.clauses import Clause, Literal, renumbered
from ilpbridge.logic.modes import INPUT

# Besides the cut nearest the seed, a bottom clause gets this many, shared among its thresholds.
_EXTRA_CUTS = 48
# Among so many, that cut is seldom near the best, so the most telling one is added.
_MANY_CUTS = 128
_SWEEP_ROUNDS = 3
_INTEGER = 1  # the kind of an id; see prolog/intern.pl


class _Values(NamedTuple):
    examples: Ints
    ids: Ints
    numbers: Floats


def between_levels(ids: Ints, values: Floats, test: Test, levels: int) -> tuple[Ints, Floats]:
    """The cuts that divide values into equal shares, loosest first: their ids and their heights.

    Tests in either direction divide the values at the same places.
    """
    numbers, first, counts = np.unique(values, return_index=True, return_counts=True)
    shares = len(values) * np.arange(1, levels) / levels
    starts = np.unique(counts.cumsum().searchsorted(shares) + 1)
    starts = starts[starts < len(numbers)][:: test.sign]
    cuts = starts - (test.is_strict == (test.sign > 0))
    return ids[first[cuts]], test.sign * numbers[cuts]


class Thresholds:
    """`was_thinned` says whether any bottom clause was given only some of its cuts."""

    def __init__(self, coverage: Coverage, positives: Bits, negatives: Bits, levels: int) -> None:
        self._levels = levels
        self._coverage, self._positives, self._negatives = coverage, positives, negatives
        self._numbers = coverage.answers.tables.numbers
        self._tests = threshold_tests(coverage)
        self._values: dict[tuple[Clause, int], _Values] = {}
        self._cuts: dict[tuple[Clause, int, int, bool], tuple[Ints, Floats, Floats]] = {}
        self.was_thinned = False
        relations = coverage.language.relations
        self._is_threshold = np.array([each in self._tests for each in relations], dtype=np.bool_)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._coverage, self._coverage.slots)

    def _test_of(self, literal: Literal) -> Test | None:
        test = self._tests.get(literal.relation)
        return test if test and is_number(self._numbers, ~literal.args[test.cut_slot]) else None

    def _holds(self, test: Test, value: int, cut: int) -> bool:
        pair = (value, cut) if test.value_slot == 0 else (cut, value)
        return compares(self._numbers, test.truths, *pair)

    def space(self, bottom: Bottom, literals: IntRows, *, widely: bool) -> Space:
        """Some literals of a bottom clause as a space, with cuts for each threshold.

        Prolog leaves the seed's own value as the cut. The classic search keeps that
        if it can; a wide search takes boundary cuts that the seed passes.
        """
        outputs = self._coverage.engine.outputs
        needs = sum(int(outputs[variable]) for variable in set(bottom.head.variables))
        rivals = np.zeros(len(literals), dtype=np.int32)
        rows = np.flatnonzero(self._is_threshold[literals[:, 0]]).tolist()
        if not rows:
            return Space(literals, rivals, needs)
        self._coverage.meter.spend(2000 * len(rows))
        share = _EXTRA_CUTS // len(rows) if widely else None
        repeats = np.ones(len(literals), dtype=np.int64)
        slots, args = [], []
        for row, literal in zip(rows, self._coverage.literals(literals[rows]), strict=True):
            slot = self._tests[literal.relation].cut_slot
            own, test = ~literal.args[slot], self._test_of(literal)
            passes = test is None or self._holds(test, own, own)
            cuts = [own] * passes
            if test and test.sign and (widely or self._levels or not passes):
                cuts = self._cuts_for(bottom, literal, test, share)
            repeats[row], rivals[row] = len(cuts), 1 + row
            slots += [1 + slot] * len(cuts)
            args += [~cut for cut in cuts]
        literals, rivals = literals.repeat(repeats, axis=0), rivals.repeat(repeats)
        literals[np.flatnonzero(rivals), slots] = args
        return Space(literals, rivals, needs)

    def _cuts_for(
        self, bottom: Bottom, literal: Literal, test: Test, n_extra: int | None
    ) -> list[int]:
        chain, variable = self._chain(bottom, literal.args[test.value_slot])
        key = (chain, variable, test.sign, test.is_strict)
        if key not in self._cuts:
            if (chain, variable) not in self._values:
                examples = self._coverage.cover(chain, self._positives | self._negatives)
                self._values[chain, variable] = self._values_of(chain, variable, examples)
            cuts_of = self._between_levels if self._levels else self._boundaries
            ids, heights = cuts_of(values := self._values[chain, variable], test)
            p, n = _passing(values, test, heights, self._positives)
            lifts = p / max(1, bits.count(self._positives)) - n / max(
                1, bits.count(self._negatives)
            )
            self._cuts[key] = ids, heights, lifts
        ids, heights, lifts = self._cuts[key]
        own = ~literal.args[test.cut_slot]
        height = test.sign * self._numbers[own >> 2]
        n_passed = int(heights.searchsorted(height, "left" if test.is_strict else "right"))
        # The same grid for every seed, so that their parts are the same too.
        step = 1 if self._levels else len(ids) // (2 * (n_extra or 0) + 1) + 1
        chosen = [*range(step // 2, n_passed - 1, step)] if n_extra or self._levels else []
        chosen += [n_passed - 1] * (n_passed > 0)
        if n_extra is not None and n_passed and len(ids) > _MANY_CUTS:
            chosen = sorted({*chosen, int(lifts[:n_passed].argmax())})
        self.was_thinned |= len(chosen) < n_passed
        return [cut for cut in ids[chosen].tolist() if self._holds(test, own, cut)]

    def _chain(self, bottom: Bottom, variable: int) -> tuple[Clause, int]:
        """The least part of the bottom clause that binds a variable, and its number there."""
        width, needed = self._coverage.language.n_columns, dict[Literal, None]()
        self._require(bottom, variable, needed)
        if not needed:
            return Clause(bottom.head), variable
        body, slot = renumbered(needed, width, width), list(needed)[-1].args.index(variable)
        return Clause(bottom.head, body), body[-1].args[slot]

    def _require(self, bottom: Bottom, arg: int, needed: dict[Literal, None]) -> None:
        language = self._coverage.language
        if arg >= language.n_columns:
            row, mode = bottom.origins[arg].tolist()
            (literal,) = self._coverage.literals(bottom.literals[row : row + 1])
            for slot in language.modes[mode].slots(INPUT):
                self._require(bottom, literal.args[slot], needed)
            needed[literal] = None

    def _values_of(self, clause: Clause, variable: int, examples: Bits) -> _Values:
        coverage, rows = self._coverage, None
        if coverage.is_tabled(clause):
            cases = np.flatnonzero(bits.unpack(examples)).astype(np.int32)
            rows = self._solver.joined(cases[:, None], (), clause.body, [variable])
        if rows is None:
            rows = coverage.bindings(clause, [variable], examples)
        rows = rows[is_number(self._numbers, rows[:, 1])]
        return _Values(rows[:, 0], rows[:, 1], self._numbers[rows[:, 1] >> 2])

    def _boundaries(self, values: _Values, test: Test) -> tuple[Ints, Floats]:
        """The boundary cuts, loosest first: their ids, and their values times the sign."""
        is_positive = bits.unpack(self._positives)[values.examples]
        heights = test.sign * values.numbers
        (passing, pass_at), (failing, fail_at) = (
            np.unique(heights[side], return_index=True) for side in (is_positive, ~is_positive)
        )
        below = failing.searchsorted(passing) - 1  # the highest negative under each positive
        below, first = np.unique(below, return_index=True)
        below, first = below[below >= 0], first[below >= 0]
        if test.is_strict:
            return values.ids[~is_positive][fail_at[below]], failing[below]
        return values.ids[is_positive][pass_at[first]], passing[first]

    def _between_levels(self, values: _Values, test: Test) -> tuple[Ints, Floats]:
        return between_levels(values.ids, values.numbers, test, self._levels)

    def polished(self, clause: Clause, criteria: Criteria, live: Bits) -> Clause:
        """Move each cut in turn to its best place among all values, until none moves."""
        places, n_settled = self._places(clause), 0
        for position in places * _SWEEP_ROUNDS:
            if n_settled == len(places):
                break
            moved = self._swept(clause, position, criteria, live)
            is_better = self._worth(moved, criteria, live) > self._worth(clause, criteria, live)
            clause, n_settled = (moved, 1) if is_better else (clause, n_settled + 1)
        return clause

    def _worth(self, clause: Clause, criteria: Criteria, live: Bits) -> tuple[bool, int]:
        covered = self._coverage.cover(clause, live | self._negatives)
        p, n = bits.count(covered & live), bits.count(covered & self._negatives)
        return is_acceptable(criteria, p, n), saving(criteria, p, n, clause.size)

    def _decisive(self, clause: Clause, position: int, mask: Bits) -> _Values:
        """For each example that the other literals cover, the value by which it passes or fails."""
        literal = clause.body[position]
        test = self._tests[literal.relation]
        rest = Clause(clause.head, clause.body[:position] + clause.body[position + 1 :])
        examples = self._coverage.cover(rest, mask)
        values = self._values_of(rest, literal.args[test.value_slot], examples)
        order = np.lexsort((-test.sign * values.numbers, values.examples))
        highest = order[np.unique(values.examples[order], return_index=True)[1]]
        return _Values(values.examples[highest], values.ids[highest], values.numbers[highest])

    def _with_cut(self, clause: Clause, position: int, cut: int) -> Clause:
        literal = clause.body[position]
        moved = literal.with_arg(self._tests[literal.relation].cut_slot, ~cut)
        return clause._replace(body=(*clause.body[:position], moved, *clause.body[position + 1 :]))

    def _swept(self, clause: Clause, position: int, criteria: Criteria, live: Bits) -> Clause:
        test = self._tests[clause.body[position].relation]
        values = self._decisive(clause, position, live | self._negatives)
        ids, cuts = self._boundaries(values, test)
        if not len(ids):
            return clause
        p, n = _passing(values, test, cuts, live)
        worth = np.where(is_acceptable(criteria, p, n), saving(criteria, p, n, 0), -np.inf)
        return self._with_cut(clause, position, int(ids[worth.argmax()]))

    def centred(self, clause: Clause, covered: Bits) -> Clause:
        """With each cut at a round number midway between the values that pass and that fail.

        It covers the same training examples, and errs less on new ones near a cut.
        """
        examples = self._positives | self._negatives
        for position in [] if self._levels else self._places(clause):
            literal = clause.body[position]
            values = self._decisive(clause, position, examples)
            passes = bits.unpack(covered)[values.examples]
            if passes.all() or not passes.any():
                continue
            test = self._tests[literal.relation]
            heights = test.sign * values.numbers
            ends = sorted(test.sign * x for x in (heights[passes].min(), heights[~passes].max()))
            cut = round_between(*ends, is_whole=~literal.args[test.cut_slot] & 3 == _INTEGER)
            if cut is not None:
                moved = self._with_cut(clause, position, self._coverage.ask("term_id", cut))
                clause = (
                    moved if (self._coverage.cover(moved, examples) == covered).all() else clause
                )
        return clause

    def _places(self, clause: Clause) -> list[int]:
        return [i for i, each in enumerate(clause.body) if (t := self._test_of(each)) and t.sign]


def _passing(values: _Values, test: Test, cuts: Floats, positives: Bits) -> list[Longs]:
    """For each cut, how many of the positives' values pass it; and how many of the others."""
    is_positive, heights = bits.unpack(positives)[values.examples], test.sign * values.numbers
    return [
        len(side) - side.searchsorted(cuts, "right" if test.is_strict else "left")
        for side in (np.sort(heights[is_positive]), np.sort(heights[~is_positive]))
    ]


def round_between(low: float, high: float, *, is_whole: bool) -> float | None:
    """The roundest number in the middle half of the gap, if it needs no more digits than they."""
    low, gap = float(low), float(high) - float(low)
    if not 0 < gap < math.inf:
        return None
    finest = math.ceil(-math.log10(gap / 2))
    for digits in range(finest - 2, finest + 1):
        cut = round(low + gap / 2, digits)
        is_too_fine = is_whole or (round(low, digits - 1), round(high, digits - 1)) == (low, high)
        if low + gap / 4 <= cut <= high - gap / 4 and not (digits > 0 and is_too_fine):
            return int(cut) if is_whole else cut + 0.0  # never -0.0
    return None
