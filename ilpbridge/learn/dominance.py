"""Dropping parts and clauses that another does at least as well as, in every respect."""

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry, popcount
from ilpbridge.cover.meter import spend

# The columns of a table that describes bitsets. GIVES has a bit for each head output bound.
# N_VARIABLES counts the body's own, where they are limited.
SIZE, N_POSITIVES, N_NEGATIVES, GIVES, N_VARIABLES = range(5)


@entry
def drop_dominated(
    covers: LongRows, about: LongRows, positives: Bits, rows: Ints, meter: Longs, rate: float
) -> int:
    """Move to the front of `rows` those that no earlier one dominates, and count them.

    One dominates another if it is no larger, binds its outputs, covers its
    positives and covers no other negative. Putting it in the other's place then
    keeps any clause acceptable and makes no theory dearer. A whole clause may also
    do worse on `rate` examples for each literal that it saves. Once the budget is
    spent, the rest are kept untested.
    """
    n_kept, is_spent = 0, False
    for row in rows:
        own, is_dominated, n_tested, n_words = about[row], False, 0, 0
        while n_tested < n_kept and not (is_dominated or is_spent):
            other = rows[n_tested]
            n_tested += 1
            spare = int(rate * (own[SIZE] - about[other, SIZE]))
            if (
                (about[other, SIZE] <= own[SIZE])
                & (about[other, N_POSITIVES] + spare >= own[N_POSITIVES])
                & (about[other, N_NEGATIVES] - spare <= own[N_NEGATIVES])
                & (about[other, N_VARIABLES] <= own[N_VARIABLES])
                & (own[GIVES] & ~about[other, GIVES] == 0)
            ):
                word = 0
                while spare >= 0 and word < len(positives):
                    mine = covers[row, word]
                    spare -= popcount((mine ^ covers[other, word]) & ~(mine ^ positives[word]))
                    word += 1
                is_dominated, n_words = spare >= 0, n_words + 2 + word
        is_spent = spend(meter, 1 + n_tested // 4 + n_words // 6)
        if not is_dominated:
            rows[n_kept] = row
            n_kept += 1
    return n_kept
