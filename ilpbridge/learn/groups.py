"""Bitsets as facts for `asp/examples.lp`."""

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import LongRows
from ilpbridge.learn.scores import Criteria


def grouped(
    covers: LongRows, positives: Bits, negatives: Bits, criteria: Criteria
) -> tuple[dict[str, list[list[int]]], NDArray[np.bool_]]:
    """Merge the examples that have the same label and are in the same rows.

    Returns the groups' facts, and for each row which groups it covers.
    """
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
