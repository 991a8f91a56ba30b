"""One tree's outputs and weights, as the kernels want them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import Floats, Ints, late_entry
from ilpbridge.learn.trees.choice import VARIANCE, Growth
from ilpbridge.learn.trees.splits import Target

Outputs = NDArray[np.float64] | NDArray[np.bool_]


class Wanted(NamedTuple):
    """`squares` are as in `Cases`, and `x_log_x` as in a `Sample`."""

    target: Target
    squares: Floats
    width: int
    x_log_x: Floats


def cells_of(outputs: Outputs) -> tuple[Ints, Ints, Floats]:
    """Where each case's cells start, their columns, and their values.

    Of several flags, only those that are set have a cell.
    """
    n_cases, width = outputs.shape
    if outputs.dtype == np.bool_ and width > 1:
        cases, columns = np.divmod(np.flatnonzero(outputs), width)
        starts = np.append(0, np.bincount(cases, minlength=n_cases).cumsum())
        return starts.astype(np.int32), columns.astype(np.int32), np.ones(len(cases))
    starts = np.arange(0, 1 + outputs.size, width, dtype=np.int32)
    columns = np.tile(np.arange(width, dtype=np.int32), n_cases)
    return starts, columns, outputs.astype(np.float64, order="C").ravel()


def target_of(outputs: Outputs, weights: Floats, scales: Floats | None, growth: Growth) -> Wanted:
    weights, width = np.ascontiguousarray(weights, dtype=np.float64), outputs.shape[1]
    centre, x_log_x = np.zeros(width), np.zeros(0)
    if outputs.dtype != np.bool_ and growth.heuristic == VARIANCE:
        # So that the squares lose no precision. A BLAS would add up in an order of its own.
        centre = np.einsum("i,ij->j", weights, outputs) / weights.sum()
    target = Target(*cells_of(outputs), weights, (weights > 0).astype(np.int32))
    squares = np.zeros(len(weights))
    _weigh(target, centre, np.ones(width) if scales is None else scales, squares)
    is_counted = growth.heuristic != VARIANCE and weights.sum() <= 2 * len(weights)
    if is_counted and not (weights % 1).any() and not (target.values % 1).any():
        wholes = np.arange(weights.sum() + 1)
        x_log_x = wholes * np.log(wholes.clip(1))
    return Wanted(target, squares, width, x_log_x)


@late_entry
def _weigh(target: Target, centre: Floats, scales: Floats, squares: Floats) -> None:
    for case in range(len(squares)):
        for cell in range(target.starts[case], target.starts[case + 1]):
            output = target.outputs[cell]
            value = (target.values[cell] - centre[output]) * scales[output]
            target.values[cell] = value * target.weights[case]
            squares[case] += value * target.values[cell]
