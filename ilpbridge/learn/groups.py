"""Bitsets as facts for `asp/examples.lp`."""

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import LongRows
from ilpbridge.cover.meter import Meter
from ilpbridge.learn.scores import Criteria
from ilpbridge.solvers.asp import WORK_PER_FACT

_WORK_PER_WORD = 30


def is_affordable(n_rows: int, covers: LongRows, meter: Meter) -> bool:
    """Whether so many rows leave any budget once grouped, at a few facts for each."""
    return n_rows * (_WORK_PER_WORD * covers.shape[1] + 4 * WORK_PER_FACT) < meter.left


def grouped(
    covers: LongRows, positives: Bits, negatives: Bits, criteria: Criteria, meter: Meter
) -> tuple[dict[str, list[list[int]]], NDArray[np.bool_]]:
    """Merge the examples that have the same label and are in the same rows.

    Returns the groups' facts, and for each row which groups it covers.
    """
    meter.spend(_WORK_PER_WORD * covers.size)
    examples = np.flatnonzero(bits.unpack(positives | negatives))
    table = bits.unpack(np.vstack([positives, covers]))[:, examples]
    packed = np.ascontiguousarray(np.packbits(table, axis=0).T)
    columns = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, counts = np.unique(columns, return_index=True, return_counts=True)
    is_positive = table[0, first]
    groups = np.column_stack([np.arange(len(first)), counts])
    facts = {
        "cost": [[criteria.literal_cost, criteria.fp_cost, criteria.fn_cost]],
        "pos": groups[is_positive].tolist(),
        "neg": groups[~is_positive].tolist(),
    }
    return facts, table[1:, first]
