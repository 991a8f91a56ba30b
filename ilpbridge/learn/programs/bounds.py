"""What the clauses found so far say of those that are still to be listed."""

import numpy as np

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, LongRows, Longs
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn.dominance import N_NEGATIVES, N_POSITIVES, SIZE
from ilpbridge.learn.pool import Store
from ilpbridge.learn.scores import Criteria

_MAX_RIVALS = 400


def most_positives(about: LongRows, listed: int) -> list[int]:
    """For each total size, at most how many positives the clauses described cover together."""
    best = [about[about[:, SIZE] <= size, N_POSITIVES].max(initial=0) for size in range(listed + 1)]
    most = [0]
    for room in range(1, listed + 1):
        most.append(max(most[room - size] + best[size] for size in range(1, room + 1)))
    return most


def least_cost(criteria: Criteria, most: list[int]) -> int:
    """A bound on any theory's cost, given `most_positives` for all the sizes that are listed."""
    short = (
        criteria.cost(size, 0, max(0, criteria.n_positives - p)) for size, p in enumerate(most)
    )
    return min(criteria.cost(len(most), 0, 0), *short)


def least_positives(criteria: Criteria, most: list[int], size_to_beat: int | None) -> Longs:
    """For each body length, how many positives a clause needs to be in a better theory.

    Any clause must pay for its literals. And suppose that a theory of
    `size_to_beat` covers every positive. A smaller theory with a given clause has
    only so many literals left. If all clauses of that size are listed, `most` says
    what they can cover. The clause must cover the rest.
    """
    sizes = np.arange(MAX_BODY + 3) + 1
    least = np.maximum(criteria.minpos, -(-criteria.literal_cost * sizes // criteria.fn_cost))
    if size_to_beat is None:
        return least
    for length, size in enumerate(sizes.tolist()):
        room = size_to_beat - 1 - size
        if room < len(most):
            needed = criteria.n_positives - most[room] if room >= 0 else criteria.n_positives + 1
            least[length] = max(least[length], needed)
    return least


def rivals(
    criteria: Criteria, store: Store, rows: Ints, positives: Bits
) -> tuple[LongRows, LongRows]:
    """The clauses that `is_outdone` compares with: cheap enough to replace some clause."""
    about = store.about[rows]
    costs = criteria.literal_cost * about[:, SIZE] + criteria.fp_cost * about[:, N_NEGATIVES]
    cheap = np.flatnonzero(costs <= criteria.literal_cost * (1 + criteria.max_body))
    cheap = cheap[np.argsort(-about[cheap, N_POSITIVES], kind="stable")][:_MAX_RIVALS]
    facts = np.column_stack([about[cheap, N_POSITIVES], costs[cheap]])
    return store.covers[rows[cheap]] & positives, facts
