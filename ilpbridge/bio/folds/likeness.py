"""How alike two domains' secondary structures are, by aligning them element with element.

Helices are matched with helices and strands with strands, in order. A pair scores its weight,
less what it differs by. The likeness is the best total, as a percentage of the two domains'
mean weight, so elements that are left unmatched lower it too.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ilpbridge.bio.folds.elements import find_elements
from ilpbridge.bio.secondary import Chain

# The share of a pair's weight that is lost for each unit of difference. Lengths are logarithms.
_LENGTH, _COIL, _HYDROPHOBICITY = 0.7, 0.1, 0.2
_COIL_AT_AN_END = 4
# An element weighs the square root of its length over this.
_USUAL_HELIX, _USUAL_STRAND = 10, 5


class _Elements(NamedTuple):
    """Those of some chains, one after another."""

    chain: NDArray[np.int64]
    is_helix: NDArray[np.bool_]
    traits: NDArray[np.float64]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, chains: Sequence[Chain]) -> "_Elements":
        table = find_elements(chains)
        is_helix, length = (table.kind == "h").to_numpy(), table.length.to_numpy()
        coils = table[["before", "after"]].replace(-1, _COIL_AT_AN_END).to_numpy()
        traits = np.column_stack(
            [
                _LENGTH * np.log(length + 1),
                _COIL * np.log(coils + 2),
                _HYDROPHOBICITY * table.hydrophobicity,
            ]
        )
        weights = np.sqrt(length / np.where(is_helix, _USUAL_HELIX, _USUAL_STRAND))
        return cls(table.chain.to_numpy(), is_helix, traits, weights)

    def only(self, chain: int) -> "_Elements":
        is_own = self.chain == chain
        return _Elements(*(each[is_own] for each in self))


def likeness(chains: Sequence[Chain], templates: Sequence[Chain]) -> NDArray[np.int64]:
    """By chain and template. It is 0 if either has no element."""
    elements, theirs = _Elements.of(chains), _Elements.of(templates)
    is_last = np.diff(elements.chain, append=-1) != 0
    rows = elements.chain[is_last]
    totals = np.bincount(elements.chain, elements.weights)[rows]
    found = np.zeros((len(chains), len(templates)))
    for column in range(len(templates)):
        template = theirs.only(column)
        (best,) = deque(_best_totals(template, elements), maxlen=1)
        found[rows, column] = 200 * best[is_last] / (totals + template.weights.sum())
    return np.rint(found).astype(np.int64)


def matches(chain: Chain, template: Chain) -> list[tuple[int, int]]:
    """The positions, from 1, of the elements that the best alignment puts together."""
    both = _Elements.of([chain, template])
    best = np.pad([*_best_totals(both.only(1), both.only(0))], ((0, 0), (1, 0)))
    (row, column), pairs = np.subtract(best.shape, 1).tolist(), []
    while row and column:
        if best[row, column] == best[row - 1, column]:
            row -= 1
        elif best[row, column] == best[row, column - 1]:
            column -= 1
        else:
            pairs.append((column, row))
            row, column = row - 1, column - 1
    return pairs[::-1]


def _best_totals(template: _Elements, others: _Elements) -> Iterator[NDArray[np.float64]]:
    """For each prefix of the template, its best total with each prefix of each other chain."""
    is_first = np.diff(others.chain, prepend=-1) != 0
    # One running maximum serves all chains, as each starts above what the last could reach.
    reach = template.weights.sum() + np.bincount(others.chain, others.weights).max(initial=0)
    floors, best = others.chain * np.ceil(reach), np.zeros(len(others.chain))
    yield best
    for _, is_helix, traits, weight in zip(*template, strict=True):
        differences = cdist([traits], others.traits, "cityblock")[0]
        gains = (1 - differences) * np.sqrt(weight * others.weights) * (others.is_helix == is_helix)
        # In multiples of a power of two, so that adding the floors loses nothing.
        matched = np.rint(gains * 2**16) / 2**16 + np.where(is_first, 0, np.roll(best, 1))
        best = np.maximum.accumulate(np.maximum(best, matched) + floors) - floors
        yield best
