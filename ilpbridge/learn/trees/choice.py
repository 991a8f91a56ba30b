"""Kernels that find a node's best test, and say whether it is good enough."""

import math
from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits, contains
from ilpbridge.cover.jit import FloatRows, Floats, Ints, inlined, kernel, late_entry
from ilpbridge.learn.trees import splits
from ilpbridge.learn.trees.candidates import END, RANK, START, VIEW, Tests
from ilpbridge.learn.trees.frames import Cases
from ilpbridge.learn.trees.splits import FAILING, GAIN, N_CUTS, TOLERANCE, YES_WEIGHT, Sample
from ilpbridge.task.settings import MAX_DEPTH

VARIANCE, INFORMATION, GAIN_RATIO = range(3)
HEURISTICS = {"variance": VARIANCE, "gain": INFORMATION, "gainratio": GAIN_RATIO}
# The cells of `Totals.figures`. An IMPURITY is in the units of a gain. ERRORS is the weight that
# is not in the commonest class.
WEIGHT, N_CASES, IMPURITY, ERRORS = range(4)
_PURE = 1e-12  # a smaller share of a sum of squares is rounding error
_APART = 16  # cells between those that different threads write


class Growth(NamedTuple):
    """How a tree grows. The `heuristic` is `VARIANCE` unless the target is a class.

    Each branch has at least `minimal_cases` of positive weight. A reduction in variance must
    have a p-value of at most `ftest`. Each node draws this `share` of its tests to choose from,
    and looks at the others only if none of those will do. With `max_leaves`, the splits that gain
    most are made first. A node with no more than `spared` errors is a leaf.
    """

    heuristic: int = GAIN_RATIO
    minimal_cases: int = 2
    max_depth: int = MAX_DEPTH
    ftest: float = 1.0
    share: float = 1.0
    max_leaves: int = 0
    spared: float = -1.0


class Totals(NamedTuple):
    """Of the node at hand. `rows`, `words` and `x_log_x` are as in a `Sample`, for all views."""

    figures: Floats
    sums: Floats
    rows: Bits
    words: Ints
    n_words: Ints
    n_rows: Ints
    sides: FloatRows  # scratch, for each thread
    x_log_x: Floats
    chosen: Ints  # its tests
    scores: FloatRows  # of those


def new_totals(cases: Cases, n_tests: int, width: int, n_threads: int, x_log_x: Floats) -> Totals:
    n_words, n_views = -(-len(cases.keys) // 64), len(cases.sizes)
    return Totals(
        np.empty(1 + ERRORS),
        np.empty(width),
        np.zeros(n_words, np.int64),
        np.empty(n_words, np.int32),
        np.zeros(n_views, np.int32),
        np.zeros(n_views, np.int32),
        np.empty((n_threads, width + _APART)),
        x_log_x,
        np.empty(n_tests, np.int32),
        np.empty((n_tests, 1 + FAILING)),
    )


@kernel
def add_up(cases: Cases, members: Ints, heuristic: int, node: Totals) -> None:
    """Fill the node's `figures` and `sums`."""
    splits.clear(node.sums)
    weight, count, squares = 0.0, 0, 0.0
    for case in members:
        weight += splits.add(cases.target, case, node.sums)
        count, squares = count + cases.target.counts[case], squares + cases.squares[case]
    whole, most, impurity = 0.0, 0.0, 0.0
    for each in node.sums:
        whole, most = whole + (each * each if heuristic == VARIANCE else each), max(most, each)
    if heuristic != VARIANCE:
        for each in node.sums:
            impurity -= each * math.log(each / whole) if each > 0 else 0.0
    elif squares - whole / weight > _PURE * squares:
        impurity = squares - whole / weight
    node.figures[WEIGHT], node.figures[N_CASES] = weight, count
    node.figures[IMPURITY] = impurity
    node.figures[ERRORS] = math.inf if heuristic == VARIANCE else weight - most


@kernel
def gather(cases: Cases, members: Ints, view: int, node: Totals) -> None:
    """Give the node its rows in one view. Past the first view, each sums up its cases."""
    target, first, width = cases.target, cases.firsts[view], len(node.sums)
    rows, words = node.rows[first >> 6 :], node.words[first >> 6 :]
    for word in words[: node.n_words[view]]:
        rows[word] = 0
    n_words, n_rows = 0, 0
    for case in members:
        if not target.counts[case]:
            continue
        row = cases.row_of[view, case]
        sums = target.values[target.starts[first + row] :][:width]
        if not contains(rows, row):
            if not rows[row >> 6]:
                words[n_words] = row >> 6
                n_words += 1
            rows[row >> 6] |= 1 << (row & 63)
            n_rows += 1
            if view:
                target.weights[first + row], target.counts[first + row] = 0.0, 0
                splits.clear(sums)
        if view:
            target.weights[first + row] += splits.add(target, case, sums)
            target.counts[first + row] += 1
    node.n_words[view], node.n_rows[view] = n_words, n_rows


@inlined
def _sample(cases: Cases, growth: Growth, node: Totals, view: int, thread: int) -> Sample:
    first = cases.firsts[view] + 0
    return Sample(
        first,
        node.rows[first >> 6 :],
        node.words[first >> 6 :][: node.n_words[view]],
        node.n_rows[view] + 0,
        int(node.figures[N_CASES]),
        growth.minimal_cases,
        node.figures[WEIGHT],
        node.sums,
        node.sides[thread][: len(node.sums)],
        growth.heuristic != VARIANCE,
        node.x_log_x,
    )


@kernel
def score(
    cases: Cases, tests: Tests, growth: Growth, node: Totals, n_chosen: int, thread: int, step: int
) -> None:
    """Score every `step`th of the node's tests, from the `thread`th, if its N_CUTS is 0."""
    view, sample = 0, _sample(cases, growth, node, 0, thread)
    splits.clear(sample.side)
    unsplit = splits.spread(sample, 0.0)
    for place in range(thread, n_chosen, step):
        about, own = tests.about[node.chosen[place]], node.scores[place]
        if own[N_CUTS]:
            continue
        if about[VIEW] != view:
            view, sample = about[VIEW], _sample(cases, growth, node, about[VIEW], thread)
        start, end = about[START], about[END]
        if end < 0:
            splits.score_cover(cases.target, sample, unsplit, tests.words[start:], own)
        else:
            rows, heights = tests.rows[start:end], tests.heights[start:end]
            splits.score_column(cases.target, sample, unsplit, rows, heights, own)


@kernel
def best(tests: Tests, growth: Growth, node: Totals, n_chosen: int) -> int:
    """The place of the best of the scored tests, or -1. Overwrites each YES_WEIGHT."""
    scores, impurity = node.scores[:n_chosen], node.figures[IMPURITY]
    total, count = 0.0, 0
    for own in scores:
        if own[GAIN] > TOLERANCE * impurity:
            total, count = total + own[GAIN], count + 1
    if not count:
        return -1
    least, top = total / count * (1 - TOLERANCE), 0.0
    for own in scores:
        merit = own[GAIN] if own[GAIN] >= least else 0.0  # a ratio alone favours lopsided splits
        if merit and growth.heuristic == GAIN_RATIO:
            yes = min(max(own[YES_WEIGHT] / node.figures[WEIGHT], TOLERANCE), 1 - TOLERANCE)
            merit /= -(yes * math.log(yes) + (1 - yes) * math.log(1 - yes))
        own[YES_WEIGHT], top = merit, max(top, merit)
    n_cases = int(node.figures[N_CASES])
    if growth.heuristic == VARIANCE and not is_significant(top / impurity, n_cases, growth.ftest):
        return -1
    found, rank = -1, 0
    for place in range(n_chosen):
        own_rank = tests.about[node.chosen[place], RANK]
        if scores[place, YES_WEIGHT] >= top * (1 - TOLERANCE) and (found < 0 or own_rank < rank):
            found, rank = place, own_rank
    return found


@late_entry
def is_significant(share: float, n_cases: int, level: float) -> bool:
    """The F-test of a split that explains this share of the variance."""
    if level >= 1 or share >= 1 - TOLERANCE:
        return True
    # Wallace's (1959) bounds on Student's t as a normal deviate nearly always decide.
    freedom, loss = n_cases - 2, -math.log1p(-share)
    if level < math.erfc(math.sqrt(freedom * loss / 2)):
        return False
    if level >= math.erfc(math.sqrt(max(freedom - 0.5, 0) * loss / 2)):
        return True
    # Otherwise its finite series does (Abramowitz and Stegun, 26.7.3 and 26.7.4).
    sine, term, total = math.sqrt(share), 1.0, 0.0
    for k in range(1 + freedom % 2, freedom, 2):
        total, term = total + term, term * (1 - share) * k / (k + 1)
    if freedom % 2:
        return 1 - 2 / math.pi * (math.asin(sine) + sine * math.sqrt(1 - share) * total) <= level
    return 1 - sine * total <= level


@late_entry
def score_share(
    cases: Cases, tests: Tests, growth: Growth, node: Totals, n_chosen: int, thread: int
) -> None:
    """One thread's share of `score`."""
    score(cases, tests, growth, node, n_chosen, thread, len(node.sides))
