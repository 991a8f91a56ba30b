"""Dropping parts and clauses that another does at least as well as, in every respect."""

from typing import NamedTuple

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry, inlined, kernel, popcount
from ilpbridge.cover.lanes import on_stack, task
from ilpbridge.cover.meter import spend
from ilpbridge.cover.team import share

# The columns of a table that describes bitsets. GIVES has a bit for each head output bound.
# N_VARIABLES counts the body's own, where they are limited.
SIZE, N_POSITIVES, N_NEGATIVES, GIVES, N_VARIABLES = range(5)
_AT_ONCE = 256


class _Table(NamedTuple):
    covers: LongRows
    about: LongRows
    positives: Bits
    rate: float


@inlined
def _test(table: _Table, row: int, others: Ints) -> tuple[bool, int, int]:
    """Whether one of the others dominates a row, and how many rows and words it took to tell."""
    covers, about, positives, own = table.covers, table.about, table.positives, table.about[row]
    is_dominated, n_tested, n_words = False, 0, 0
    while n_tested < len(others) and not is_dominated:
        other = others[n_tested]
        n_tested += 1
        spare = int(table.rate * (own[SIZE] - about[other, SIZE]))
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
    return is_dominated, n_tested, n_words


@kernel
def _test_some(
    start: int, end: int, table: _Table, rows: Ints, others: Ints, found: LongRows
) -> None:
    for place in range(start, end):
        found[place, 0], found[place, 1], found[place, 2] = _test(table, rows[place], others)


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
    table, found = (
        _Table(covers, about, positives, rate),
        on_stack(_AT_ONCE, 3),
    )
    n_kept, is_spent = 0, False
    for first in range(0, len(rows), _AT_ONCE):
        some, n_before = rows[first : first + _AT_ONCE], n_kept
        if not is_spent:
            testing = task(_test_some, (table, some, rows[:n_before], found))
            share(meter, testing, len(some), 1 + 2048 // (1 + n_before))
        for place, row in enumerate(some):
            is_dominated = False
            if not is_spent:
                newer = rows[n_before : n_before if found[place, 0] else n_kept]
                is_dominated, n_tested, n_words = _test(table, row, newer)
                is_dominated |= found[place, 0] > 0
                n_tested, n_words = n_tested + found[place, 1], n_words + found[place, 2]
                is_spent = spend(meter, 1 + n_tested // 4 + n_words // 6)
            if not is_dominated:
                rows[n_kept] = row
                n_kept += 1
    return n_kept
