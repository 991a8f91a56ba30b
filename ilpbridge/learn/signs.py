"""Many overlapping rules, each a sign of the positives, from a table of conditions.

Covering stops at the first rule that explains a positive. That rule is the narrowest, so it is the
first to fail on cases that are further off than any in training. Here every good condition keeps a
rule, and a case is judged by all the rules that it meets.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits

Floats = NDArray[np.float64]

MOST_CONDITIONS = 3
_MOST_SINGLE, _MOST_NARROWED, _MOST_TO_NARROW_BY = 25, 3, 60
_LEAST_GAIN = 1.25  # in weight, from one more condition
_LEAST_WEIGHT = 0.01
_DOUBT = 2  # imagined positives that are like the negatives


class Conditions(NamedTuple):
    """A row of `truths` for each. Those of one family are cuts of one number, so one is enough.

    A condition that cannot stand `alone` only narrows others.
    """

    truths: NDArray[np.int64]
    families: NDArray[np.intp]
    alone: NDArray[np.bool_]


class Sign(NamedTuple):
    conditions: tuple[int, ...]
    covered: Bits
    weight: float


def learn_signs(conditions: Conditions, positives: Bits, negatives: Bits) -> list[Sign]:
    """The weightiest first."""
    truths, families, alone = conditions
    weights = _weights(truths, positives, negatives)
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights >= _LEAST_WEIGHT)]
    order = order[np.sort(np.unique(families[order], return_index=True)[1])]
    singles = order[alone[order]][:_MOST_SINGLE]
    signs = [Sign((each,), truths[each], weights[each]) for each in singles.tolist()]
    pool = np.union1d(order[:_MOST_TO_NARROW_BY], singles)
    for sign in signs[:_MOST_NARROWED]:
        while len(sign.conditions) < MOST_CONDITIONS:
            narrowed = truths[pool] & sign.covered
            gained = _weights(narrowed, positives, negatives)
            if gained[best := gained.argmax()] < _LEAST_GAIN * sign.weight:
                break
            sign = Sign((*sign.conditions, int(pool[best])), narrowed[best], gained[best])
        if all(set(sign.conditions) != set(other.conditions) for other in signs):
            signs.append(sign)
    return sorted(signs, key=lambda sign: -sign.weight)


def _weights(covers: NDArray[np.int64], positives: Bits, negatives: Bits) -> Floats:
    """The share of positives covered, times the log of how much likelier that is for them."""
    false_rate = (bits.count_rows(covers & negatives) + 0.5) / (bits.count(negatives) + 1)
    n_covered = bits.count_rows(covers & positives)
    recall = (n_covered + _DOUBT * false_rate) / (bits.count(positives) + _DOUBT)
    return recall * np.log(recall / false_rate)


def chances(signs: Sequence[Sign], negatives: Bits) -> Floats:
    """For each case, the share of the negatives whose rules weigh more. A tie counts half."""
    votes = np.zeros(64 * len(negatives))
    for sign in signs:  # in one order, so that the same rules give exactly the same sum
        votes += sign.weight * bits.unpack(sign.covered)
    others = np.sort(votes[bits.unpack(negatives)])
    n_below = (others.searchsorted(votes, "left") + others.searchsorted(votes, "right")) / 2
    return (len(others) - n_below + 0.5) / (len(others) + 1)
