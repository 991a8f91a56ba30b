"""Kernels that score one way to split a node's cases in two.

A split's gain is what it takes from the node's weighted entropy, in nats, or from its
weighted sum of squares. Tests are about rows. A row is one case, or all of a node's cases
that share a key; see `views.py`.
"""

import math
from typing import NamedTuple

from ilpbridge.cover.bits import Bits, contains
from ilpbridge.cover.jit import Floats, Ints, inlined, popcount, trailing_zeros

# The cells of a score. N_CUTS is 0 for a test that can split no node below, and -1 for one that
# was not tried. A cut lies between the heights PASSING and FAILING, which may be NaN.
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
    """A node's rows of positive weight in one view, whose first is row `first` of the target.

    Each side of a split needs `least` cases. If weights are whole numbers, `x_log_x` has that
    for each.
    """

    first: int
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
def add(target: Target, row: int, sums: Floats) -> float:
    """Add a row's outputs to the sums. Returns its weight."""
    if len(sums) == 1:
        sums[0] += target.values[row]
    else:
        for cell in range(target.starts[row], target.starts[row + 1]):
            sums[target.outputs[cell]] += target.values[cell]
    return target.weights[row]


@inlined
def clear(sums: Floats) -> None:
    for output in range(len(sums)):
        sums[output] = 0.0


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
def spread(node: Sample, weight: float) -> float:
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
def score_cover(target: Target, node: Sample, unsplit: float, cover: Bits, score: Floats) -> None:
    """Score the test that holds of the rows in `cover`. `unsplit` is the spread of no rows."""
    n_yes = 0
    for word in node.words:
        n_yes += popcount(cover[word] & node.rows[word])
    if min(n_yes, node.n_rows - n_yes) < (node.least if node.n_rows == node.n_cases else 1):
        return
    flip, weight, count = -1 if 2 * n_yes > node.n_rows else 0, 0.0, 0  # the smaller side
    clear(node.side)
    for word in node.words:
        rest = (cover[word] ^ flip) & node.rows[word]
        while rest:
            row = node.first + 64 * word + trailing_zeros(rest)
            weight += add(target, row, node.side)
            count += target.counts[row]
            rest &= rest - 1
    if min(count, node.n_cases - count) >= node.least:
        score[GAIN], score[N_CUTS] = spread(node, weight) - unsplit, 1
        score[YES_WEIGHT] = node.weight - weight if flip else weight


@inlined
def score_column(
    target: Target, node: Sample, unsplit: float, rows: Ints, heights: Floats, score: Floats
) -> None:
    """The same for the best cut of a column, which has rows in order of falling height.

    A row that is not in the column always fails.
    """
    is_running = len(node.sums) > _MANY_OUTPUTS and not node.is_entropy
    one, other = 0.0, unsplit * node.weight  # each side's squared sums, if they are kept running
    n_yes, weight, height, best, n_cuts = 0, 0.0, math.nan, 0.0, 0
    clear(node.side)
    for position in range(len(rows) + 1):
        row = rows[position] if position < len(rows) else -1
        if row >= 0 and not contains(node.rows, row):
            continue
        if node.n_cases - n_yes < node.least:
            break
        following = heights[position] if row >= 0 else math.nan
        if n_yes >= node.least and following != height:
            gain = _means(node, weight, one, other) if is_running else spread(node, weight)
            n_cuts += 1
            if gain - unsplit > best * (1 + TOLERANCE):
                best, score[YES_WEIGHT] = gain - unsplit, weight
                score[PASSING], score[FAILING] = height, following
        if row < 0:
            break
        row += node.first
        n_yes, height = n_yes + target.counts[row], following
        if is_running:
            for cell in range(target.starts[row], target.starts[row + 1]):
                value, output = target.values[cell], target.outputs[cell]
                one += value * (value + 2 * node.side[output])
                other += value * (value - 2 * (node.sums[output] - node.side[output]))
        weight += add(target, row, node.side)
    if node.is_entropy and n_cuts:  # a cut must pay for saying which it is
        best -= math.log(n_cuts) * node.weight / node.n_cases
    score[GAIN], score[N_CUTS] = best, n_cuts
