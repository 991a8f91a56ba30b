"""The cases as a test sees them.

With examples such as `level(Gene, Condition, _)`, a test of the gene alone is the same for all
of that gene's cases. So it is proved once for each gene, and scored on their sums.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import Ints
from ilpbridge.cover.rows import shared_keys
from ilpbridge.learn.queries.refiner import Refiner

_MOST_MERGED_CELLS = 1 << 26


class View(NamedTuple):
    """A row for each value of the head's `column` or, without one, for each case.

    The `refiner` asks about one case of each row.
    """

    refiner: Refiner
    column: int | None
    row_of: Ints


def views_of(refiner: Refiner, n_outputs: int, *, by_prolog: bool) -> list[View]:
    """The first has every case. Prolog, as the reference, is asked about each."""
    views = [View(refiner, None, np.arange(refiner.n_cases, dtype=np.int32))]
    for column, kind in enumerate(refiner.root.types):
        if kind is None or by_prolog or refiner.root.body:
            continue
        keys = shared_keys(refiner.slots[:, column])
        if keys and len(keys.firsts) * n_outputs <= _MOST_MERGED_CELLS:
            views.append(View(refiner.over(keys.firsts), column, keys.key_of))
    return views
