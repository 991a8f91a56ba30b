"""Growing each part from one head variable, so that examples which it cannot tell apart are one.

Head variables are ranked by how many values they take. Where literals may come in any order,
a part can be grown from a literal that holds its highest variable. So a part need never gain
a higher one, and examples that agree on all the others have the same bindings below it.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import IntRows, Longs
from ilpbridge.learn.listing import Aim
from ilpbridge.learn.programs.bindings import takes_any_order
from ilpbridge.learn.programs.growth import Universe


class Ranks(NamedTuple):
    of_literals: Longs  # that of its highest variable
    leaders: IntRows  # for each rank and example, the first that is like it, or -1 if it is unused


def rank(coverage: Coverage, universe: Universe, aim: Aim) -> Ranks:
    examples = np.array(bits.members(aim.examples & (aim.live | aim.negatives)), dtype=np.int32)
    values = coverage.slots[examples]
    columns = [column for column in range(values.shape[1]) if universe.head >> column & 1]
    columns.sort(key=lambda column: len(np.unique(values[:, column])))
    everything = np.arange(len(universe.literals), dtype=np.int32)
    if not takes_any_order(coverage.engine.prover, universe, everything):
        columns = []
    leaders = np.full((max(1, len(columns)), len(coverage.slots)), -1, dtype=np.int32)
    of_literals = np.zeros_like(universe.uses)
    kinds = bits.unpack(aim.live)[examples].astype(np.int64)
    for place, column in enumerate(columns):
        of_literals[universe.uses >> column & 1 == 1] = place
        pairs = kinds << 32 | values[:, column]
        _, firsts, kinds = np.unique(pairs, return_index=True, return_inverse=True)
        leaders[place, examples] = examples[firsts[kinds]]
    leaders[-1, examples] = examples
    return Ranks(of_literals, leaders)
