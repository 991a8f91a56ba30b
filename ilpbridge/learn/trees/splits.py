"""Kernels that score the ways to split a node's cases in two.

A split's gain is what it takes from the node's weighted entropy, in nats, or from its
weighted sum of squares.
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

# The columns of a table of scores. N_CUTS is 0 for a test that can split no node below.
GAIN, YES_WEIGHT, N_CUTS, POSITION = range(4)


class Target(NamedTuple):
    """What is to be predicted, as a sparse matrix with a row for each case."""

    starts: Ints
    outputs: Ints
    values: Floats  # each times its case's weight
    weights: Floats
    is_entropy: bool


class Sample(NamedTuple):
    """A node's cases of positive weight. Each side of a split needs `least` of them."""

    cases: Bits
    words: Ints  # those of `cases` that are not 0
    n_cases: int
    least: int
    weight: float
    sums: Floats
    side: Floats  # scratch


@inlined
def _add(target: Target, case: int, sums: Floats) -> float:
    for cell in range(target.starts[case], target.starts[case + 1]):
        sums[target.outputs[cell]] += target.values[cell]
    return target.weights[case]


@late_entry
def add_up(target: Target, cases: Ints, sums: Floats) -> float:
    """Add the cases' outputs to `sums`. Returns their weight."""
    weight = 0.0
    for case in cases:
        weight += _add(target, case, sums)
    return weight


@inlined
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 0 else 0.0


@inlined
def _spread(target: Target, node: Sample, weight: float) -> float:
    """The gain of parting `node.side`, of this weight, from the rest, plus a constant."""
    rest, one, other = node.weight - weight, 0.0, 0.0
    if target.is_entropy:
        for output in range(len(node.sums)):
            one += _x_log_x(node.side[output]) + _x_log_x(node.sums[output] - node.side[output])
        return one - _x_log_x(weight) - _x_log_x(rest)
    for output in range(len(node.sums)):
        one += node.side[output] ** 2
        other += (node.sums[output] - node.side[output]) ** 2
    return (one / weight if weight > 0 else 0.0) + (other / rest if rest > 0 else 0.0)


@inlined
def _clear(sums: Floats) -> None:
    for output in range(len(sums)):
        sums[output] = 0.0


@late_entry
def score_covers(
    target: Target, node: Sample, covers: LongRows, chosen: Ints, scores: FloatRows
) -> None:
    """Score the tests whose cases are the `chosen` bitsets."""
    _clear(node.side)
    unsplit = _spread(target, node, 0.0)
    for place in range(len(chosen)):
        cover, n_yes = covers[chosen[place]], 0
        for word in node.words:
            n_yes += popcount(cover[word] & node.cases[word])
        if min(n_yes, node.n_cases - n_yes) < node.least:
            continue
        flip, weight = -1 if 2 * n_yes > node.n_cases else 0, 0.0  # visit the smaller side
        _clear(node.side)
        for word in node.words:
            rest = (cover[word] ^ flip) & node.cases[word]
            while rest:
                weight += _add(target, 64 * word + trailing_zeros(rest), node.side)
                rest &= rest - 1
        scores[place, GAIN], scores[place, N_CUTS] = _spread(target, node, weight) - unsplit, 1
        scores[place, YES_WEIGHT] = node.weight - weight if flip else weight


@late_entry
def score_columns(
    target: Target,
    node: Sample,
    starts: Ints,
    cases: Ints,
    heights: Floats,
    chosen: Ints,
    scores: FloatRows,
) -> None:
    """Score the best cut of each `chosen` column, which has cases in order of falling height.

    The cases before a cut's POSITION pass. One that is not in the column always fails.
    """
    _clear(node.side)
    unsplit = _spread(target, node, 0.0)
    for place in range(len(chosen)):
        _clear(node.side)
        end, n_yes, weight, height = starts[chosen[place] + 1], 0, 0.0, math.nan
        for position in range(starts[chosen[place]], end + 1):
            case = cases[position] if position < end else -1
            if case >= 0 and not node.cases[case >> 6] >> (case & 63) & 1:
                continue
            if node.n_cases - n_yes < node.least:
                break
            if n_yes >= node.least and (case < 0 or heights[position] != height):
                gain = _spread(target, node, weight) - unsplit
                scores[place, N_CUTS] += 1
                if gain > scores[place, GAIN]:
                    scores[place, GAIN], scores[place, YES_WEIGHT] = gain, weight
                    scores[place, POSITION] = position
            if case >= 0:
                n_yes, height = n_yes + 1, heights[position]
                weight += _add(target, case, node.side)
