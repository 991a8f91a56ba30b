"""Of the theories that cost the same, the one with the fewest errors.

On held-out examples it is right more often than the one with the fewest literals.
"""

import contextlib

from ilpbridge.clock import StoppedError
from ilpbridge.cover.jit import LongRows, Longs
from ilpbridge.learn.local_search import improve, new_choice
from ilpbridge.learn.run import Run

_SCALE = 1 << 16  # more than any theory has literals, so a tie-break never outweighs a cost
_PATIENCE_PER_CLAUSE = 10


def with_fewest_errors(run: Run, covers: LongRows, sizes: Longs, rows: list[int]) -> list[int]:
    """A local search from the theory `rows`, within the budget, for one that is no dearer."""
    if not len(sizes):
        return rows
    own, meter = run.criteria, run.coverage.meter
    criteria = own._replace(
        literal_cost=_SCALE * own.literal_cost - 1,
        fp_cost=_SCALE * own.fp_cost,
        fn_cost=_SCALE * own.fn_cost,
    )
    costs = sizes * criteria.literal_cost
    choice = new_choice(covers, costs, run.positives, run.negatives, run.seed)
    best = choice.theories[0]
    best[: 1 + len(rows)] = len(rows), *rows
    improve(choice, criteria, meter.registers, _PATIENCE_PER_CLAUSE * len(sizes))
    with contextlib.suppress(StoppedError):
        meter.check()
    return best[1 : 1 + best[0]].tolist()
