"""Telling rows of integers apart by their hashes, which is quicker than sorting them."""

import numpy as np

from ilpbridge.cover.jit import IntRows, LongRows, Longs
from ilpbridge.cover.keys import row_hashes


def distinct_rows(rows: IntRows | LongRows) -> tuple[Longs, Longs]:
    """The place of one row of each value, and for each row the number of its value."""
    return np.unique(row_hashes(rows), return_index=True, return_inverse=True)[1:]
