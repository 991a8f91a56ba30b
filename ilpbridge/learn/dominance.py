"""Dropping parts and clauses that another does at least as well as, in every respect."""

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry
from ilpbridge.cover.meter import spend

# The columns of a table that describes bitsets. GIVES has a bit for each head output bound.
# N_VARIABLES counts the body's own, where they are limited.
SIZE, N_POSITIVES, N_NEGATIVES, GIVES, N_VARIABLES = range(5)


@entry
def drop_dominated(
    covers: LongRows, about: LongRows, positives: Bits, rows: Ints, meter: Longs
) -> int:
    """Move to the front of `rows` those that no earlier one dominates, and count them.

    One dominates another if it is no larger, binds its outputs, covers its
    positives and covers no other negative. Putting it in the other's place then
    keeps any clause acceptable and makes no theory dearer. Once the budget is
    spent, the rest are kept untested.
    """
    n_kept, is_spent = 0, False
    for row in rows:
        own, is_dominated, n_tested = about[row], False, 0
        while n_tested < n_kept and not (is_dominated or is_spent):
            other = rows[n_tested]
            n_tested += 1
            if (
                (about[other, SIZE] <= own[SIZE])
                & (about[other, N_POSITIVES] >= own[N_POSITIVES])
                & (about[other, N_NEGATIVES] <= own[N_NEGATIVES])
                & (about[other, N_VARIABLES] <= own[N_VARIABLES])
                & (own[GIVES] & ~about[other, GIVES] == 0)
            ):
                is_dominated = True
                for word in range(len(positives)):
                    mine = covers[row, word]
                    if (mine ^ covers[other, word]) & ~(mine ^ positives[word]):
                        is_dominated = False
                        break
        is_spent = spend(meter, 1 + n_tested // 4)
        if not is_dominated:
            rows[n_kept] = row
            n_kept += 1
    return n_kept
