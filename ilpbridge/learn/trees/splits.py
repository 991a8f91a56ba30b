"""Kernels that score the ways to split a node's cases in two.

A split's gain is what it takes from the node's weighted entropy, in nats, or from its
weighted sum of squares. Tests are about rows. A row is one case, or all of a node's cases
that share a key; see `views.py`.
"""

import math
from typing import NamedTuple

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import (
    FloatRows,
    Floats,
    Ints,
    LongRows,
    inlined,
    late_entry,
    popcount,
    trailing_zeros,
)

# The columns of a table of scores. N_CUTS is 0 for a test that can split no node below, and -1
# for one that was not tried. A cut lies between the heights PASSING and FAILING, which may be NaN.
GAIN, YES_WEIGHT, N_CUTS, PASSING, FAILING = range(5)
TOLERANCE = 1e-9
_MANY_OUTPUTS = 8


class Target(NamedTuple):
    """What is to be predicted, as a sparse matrix. With one output, every row has its cell."""

    starts: Ints
    outputs: Ints
    values: Floats  # each times its case's weight
    weights: Floats
    counts: Ints  # the cases of positive weight in each row


class Sample(NamedTuple):
    """A node's rows of positive weight. Each side of a split needs `least` of its cases.

    If weights are whole numbers, `x_log_x` has that for each.
    """

    rows: Bits
    words: Ints  # those of `rows` that are not 0
    n_rows: int
    n_cases: int
    least: int
    weight: float
    sums: Floats
    side: Floats  # scratch
    is_entropy: bool
    x_log_x: Floats


@inlined
def _has(rows: Bits, row: int) -> bool:
    return rows[row >> 6] >> (row & 63) & 1 != 0


@inlined
def _add(target: Target, row: int, sums: Floats) -> float:
    if len(sums) == 1:
        sums[0] += target.values[row]
    else:
        for cell in range(target.starts[row], target.starts[row + 1]):
            sums[target.outputs[cell]] += target.values[cell]
    return target.weights[row]


@late_entry
def add_up(target: Target, squares: Floats, cases: Ints, sums: Floats) -> tuple[float, int, float]:
    """Add the cases' outputs to `sums`. Returns their weight, count and squares."""
    weight, count, total = 0.0, 0, 0.0
    for case in cases:
        weight += _add(target, case, sums)
        count, total = count + target.counts[case], total + squares[case]
    return weight, count, total


@late_entry
def gather(
    target: Target, cases: Ints, row_of: Ints, merged: Target, rows: Bits, words: Ints, n_old: int
) -> tuple[int, int]:
    """Put the cases' rows in place of those in `rows`. Returns how many words and rows they have.

    If `merged` has rows, which are dense, each is made the sum of its cases.
    """
    for word in words[:n_old]:
        rows[word] = 0
    n_words, n_rows, is_merged = 0, 0, len(merged.counts) > 0
    width = merged.starts[1] if is_merged else 0
    for case in cases:
        if not target.counts[case]:
            continue
        row = row_of[case]
        if not _has(rows, row):
            if not rows[row >> 6]:
                words[n_words] = row >> 6
                n_words += 1
            rows[row >> 6] |= 1 << (row & 63)
            n_rows += 1
            if is_merged:
                merged.weights[row], merged.counts[row] = 0.0, 0
                _clear(merged.values[row * width : (row + 1) * width])
        if is_merged:
            merged.weights[row] += _add(
                target, case, merged.values[row * width : (row + 1) * width]
            )
            merged.counts[row] += 1
    return n_words, n_rows


@late_entry
def divide(cases: Ints, row_of: Ints, cover: Bits, out: Ints) -> int:
    """Write the cases whose rows are covered, and then the others. Returns the first's number."""
    n_yes = 0
    for case in cases:
        n_yes += _has(cover, row_of[case])
    yes, no = 0, n_yes
    for case in cases:
        passes = _has(cover, row_of[case])
        out[yes if passes else no] = case
        yes, no = yes + passes, no + 1 - passes
    return n_yes


@inlined
def _x_log_x(node: Sample, x: float) -> float:
    if len(node.x_log_x):
        return node.x_log_x[int(x)]
    return x * math.log(x) if x > 0 else 0.0


@inlined
def _means(node: Sample, weight: float, one: float, other: float) -> float:
    rest = node.weight - weight
    return (one / weight if weight > 0 else 0.0) + (other / rest if rest > 0 else 0.0)


@inlined
def _spread(node: Sample, weight: float) -> float:
    """The gain of parting `node.side`, of this weight, from the rest, plus a constant."""
    one, other = 0.0, 0.0
    if node.is_entropy:
        for output in range(len(node.sums)):
            side = node.side[output]
            one += _x_log_x(node, side) + _x_log_x(node, node.sums[output] - side)
        return one - _x_log_x(node, weight) - _x_log_x(node, node.weight - weight)
    for output in range(len(node.sums)):
        one += node.side[output] ** 2
        other += (node.sums[output] - node.side[output]) ** 2
    return _means(node, weight, one, other)


@inlined
def _clear(sums: Floats) -> None:
    for output in range(len(sums)):
        sums[output] = 0.0


@late_entry
def score_covers(
    target: Target, node: Sample, covers: LongRows, chosen: Ints, scores: FloatRows
) -> None:
    """Score the tests whose rows are the `chosen` bitsets, where their N_CUTS is 0."""
    _clear(node.side)
    unsplit, least_rows = _spread(node, 0.0), node.least if node.n_rows == node.n_cases else 1
    for place in range(len(chosen)):
        if scores[place, N_CUTS]:
            continue
        cover, n_yes = covers[chosen[place]], 0
        for word in node.words:
            n_yes += popcount(cover[word] & node.rows[word])
        if min(n_yes, node.n_rows - n_yes) < least_rows:
            continue
        flip, weight, count = -1 if 2 * n_yes > node.n_rows else 0, 0.0, 0  # the smaller side
        _clear(node.side)
        for word in node.words:
            rest = (cover[word] ^ flip) & node.rows[word]
            while rest:
                row = 64 * word + trailing_zeros(rest)
                weight += _add(target, row, node.side)
                count += target.counts[row]
                rest &= rest - 1
        if min(count, node.n_cases - count) >= node.least:
            scores[place, GAIN], scores[place, N_CUTS] = _spread(node, weight) - unsplit, 1
            scores[place, YES_WEIGHT] = node.weight - weight if flip else weight


@late_entry
def score_columns(
    target: Target,
    node: Sample,
    starts: Ints,
    rows: Ints,
    heights: Floats,
    chosen: Ints,
    scores: FloatRows,
) -> None:
    """The same for the best cut of each column, which has rows in order of falling height.

    A row that is not in the column always fails.
    """
    _clear(node.side)
    unsplit, whole = _spread(node, 0.0), 0.0
    is_running = len(node.sums) > _MANY_OUTPUTS and not node.is_entropy
    for each in node.sums:
        whole += each * each
    for place in range(len(chosen)):
        if scores[place, N_CUTS]:
            continue
        _clear(node.side)
        one, other = 0.0, whole  # each side's squared sums, if they are kept running
        end, n_yes, weight, height = starts[chosen[place] + 1], 0, 0.0, math.nan
        best, n_cuts = 0.0, 0
        for position in range(starts[chosen[place]], end + 1):
            row = rows[position] if position < end else -1
            if row >= 0 and not _has(node.rows, row):
                continue
            if node.n_cases - n_yes < node.least:
                break
            following = heights[position] if row >= 0 else math.nan
            if n_yes >= node.least and following != height:
                gain = _means(node, weight, one, other) if is_running else _spread(node, weight)
                n_cuts += 1
                if gain - unsplit > best * (1 + TOLERANCE):
                    best, scores[place, YES_WEIGHT] = gain - unsplit, weight
                    scores[place, PASSING], scores[place, FAILING] = height, following
            if row < 0:
                break
            n_yes, height = n_yes + target.counts[row], following
            if is_running:
                for cell in range(target.starts[row], target.starts[row + 1]):
                    value, output = target.values[cell], target.outputs[cell]
                    one += value * (value + 2 * node.side[output])
                    other += value * (value - 2 * (node.sums[output] - node.side[output]))
            weight += _add(target, row, node.side)
        if node.is_entropy and n_cuts:  # a cut must pay for saying which it is
            best -= math.log(n_cuts) * node.weight / node.n_cases
        scores[place, GAIN], scores[place, N_CUTS] = best, n_cuts


@late_entry
def narrow(
    present: Bits,
    alive: Ints,
    starts: Ints,
    rows: Ints,
    heights: Floats,
    new_starts: Ints,
    new_rows: Ints,
    new_heights: Floats,
) -> int:
    """Copy the rows of the `alive` columns that are `present`. Returns how many."""
    n_kept, place = 0, 0
    for column in range(len(starts) - 1):
        new_starts[column] = n_kept
        if place < len(alive) and alive[place] == column:
            place += 1
            for position in range(starts[column], starts[column + 1]):
                new_rows[n_kept], new_heights[n_kept] = rows[position], heights[position]
                n_kept += _has(present, rows[position])
    new_starts[len(starts) - 1] = n_kept
    return n_kept
