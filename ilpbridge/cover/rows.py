"""Telling rows of integers apart by their hashes, which is quicker than sorting them."""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs
from ilpbridge.cover.keys import row_hashes

LEAST_CASES_TO_SHARE = 5000
_LEAST_CASES_PER_KEY = 3


def distinct_rows(rows: IntRows | LongRows) -> tuple[Longs, Longs]:
    """The place of one row of each value, and for each row the number of its value."""
    return np.unique(row_hashes(rows), return_index=True, return_inverse=True)[1:]


class Keys(NamedTuple):
    """The first case with each key, in order, and the key of each case."""

    firsts: Ints
    key_of: Ints


def shared_keys(ids: Ints) -> Keys | None:
    """From an id for each case, if so many share them that it pays to ask once about each."""
    if len(ids) < LEAST_CASES_TO_SHARE:
        return None
    _, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
    if _LEAST_CASES_PER_KEY * len(firsts) > len(ids):
        return None
    ranks = firsts.argsort().argsort()
    return Keys(np.sort(firsts).astype(np.int32), ranks[places].astype(np.int32))
