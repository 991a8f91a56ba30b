"""The part of a model that predicts from similar cases, as `prolog/similarity_runtime.pl` has it.

Queries place a case on some axes. Each layer's prototypes then move it to the sum of their
outputs, each times its nearness. The last layer's outputs are the classes' probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.logic.hierarchy import capped

Floats = NDArray[np.float64]
# Queries by number, each with how far it moves a case that it holds of.
Axis = tuple[tuple[int, int], ...]
WHOLE = 100_000  # a probability of 1, in the last layer's outputs
_CELLS_AT_ONCE = 1 << 23


class Layer(NamedTuple):
    """Both arrays have whole numbers, in a row for each prototype."""

    scale: float
    centres: NDArray[np.int64]
    outputs: NDArray[np.int64]


def nearness(points: NDArray[Any], centres: NDArray[Any], scale: float) -> Floats:
    """By point and centre: the rational quadratic kernel, which is 1 where they coincide."""
    points, centres = points.astype(np.float64), centres.astype(np.float64)
    cells = points @ (-2 * scale * centres.T)
    cells += 1 + scale * np.square(points).sum(axis=1, keepdims=True)
    cells += scale * np.square(centres).sum(axis=1)
    return np.reciprocal(np.square(cells, out=cells), out=cells)


@dataclass(frozen=True, slots=True, eq=False)
class Similarity:
    """It has this `share` of a prediction, and the rules the rest. `parents` are a hierarchy's."""

    share: float
    axes: tuple[Axis, ...]
    layers: tuple[Layer, ...]
    parents: tuple[tuple[int, ...], ...]

    def blended(
        self, voted: Floats, base: Floats, holds: Callable[[int], NDArray[np.bool_]]
    ) -> Floats:
        """`holds` says which cases a query holds of."""
        points = np.zeros((len(voted), len(self.axes)), order="F")
        for place, axis in enumerate(self.axes):
            for query, step in axis:
                points[:, place] += step * holds(query)
        for scale, centres, outputs in self.layers:
            parts = np.array_split(points, 1 + len(points) * len(centres) // _CELLS_AT_ONCE)
            points = np.vstack([nearness(part, centres, scale) @ outputs for part in parts])
        return capped(voted + self.share * (base + points / WHOLE - voted), self.parents)
