"""Picking, in one pass, the rows of which any test over the same variables might be true.

It is a Bloom filter. Each fact sets its relation's bit at a hash of its values, taken
in any order. So a clear bit shows that a test is false, and a set one shows nothing.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel
from ilpbridge.cover.keys import mix
from ilpbridge.cover.lanes import Own, own_zeros
from ilpbridge.cover.meter import DECLINED, HALT, HOST, WORK
from ilpbridge.cover.tables import ARITY, FIRST_CELL, KIND, N_ROWS, WHOLE, Tables

_MAX_SLOTS = 1 << 21
_QUESTION, _END = range(2)


class Sieve(NamedTuple):
    slots: Ints
    is_filled: Longs
    picked: Own[IntRows]  # a row's number and its slot's bits
    sifted: Own[LongRows]  # for each side, a hash of the last question and where its answer ends


def new_sieve(tables: Tables, n_rows: int) -> Sieve:
    n_facts = int(tables.relations[:, N_ROWS].sum())
    return Sieve(
        slots=np.zeros(min(_MAX_SLOTS, 8 << n_facts.bit_length()), dtype=np.int32),
        is_filled=np.zeros(1, dtype=np.int64),
        picked=own_zeros(np.int32, n_rows, 2),
        sifted=own_zeros(np.int64, 2, 2),
    )


@inlined
def bit_of(relation: int) -> int:
    return 1 << relation % 31


@inlined
def _share(value: int) -> int:
    product = (value + 1) * 0x2545F4914F6CDD1D
    return (product ^ product >> 31) * 0x1B03738712FAD5C9


@inlined
def _slot(sieve: Sieve, shares: int) -> int:
    return shares >> 40 & (len(sieve.slots) - 1)


@kernel
def _fill(sieve: Sieve, tables: Tables, meter: Longs) -> None:
    for relation in range(len(tables.relations)):
        about = tables.relations[relation]
        for fact in range(about[N_ROWS] * (about[KIND] == WHOLE)):
            first, shares = about[FIRST_CELL] + fact * about[ARITY], 0
            for value in tables.facts[first : first + about[ARITY]]:
                shares += _share(value)
            sieve.slots[_slot(sieve, shares)] |= bit_of(relation)
        meter[WORK] += about[N_ROWS]
    sieve.is_filled[0] = 1


@inlined
def forget(sieve: Sieve) -> None:
    """To be called when rows change."""
    sieve.sifted[0, _QUESTION] = sieve.sifted[1, _QUESTION] = 0


@kernel
def sift(
    sieve: Sieve,
    tables: Tables,
    meter: Longs,
    rows: IntRows,
    start: int,
    end: int,
    args: Ints,
    side: int,
) -> int:
    """Pick from these rows into `picked`, from `start` on. Returns where the picks end.

    `args` are columns, and complemented constants. The last answer on each side is remembered.
    """
    question, fixed, last = mix(start, end), 0, sieve.sifted[side]
    for arg in args:
        question += mix(0, arg)
        fixed += _share(~arg) if arg < 0 else 0
    if last[_QUESTION] != question:
        if not sieve.is_filled[0]:
            if not meter[HOST]:  # nothing is remembered, or the next test would take it for false
                meter[HALT] = DECLINED
                return start
            _fill(sieve, tables, meter)
        n_picked = start
        for row in range(start, end):
            shares = fixed
            for arg in args:
                if arg >= 0:
                    shares += _share(rows[np.uint64(row), np.uint64(arg)])
            found = sieve.slots[np.uint64(_slot(sieve, shares))]
            sieve.picked[np.uint64(n_picked), 0], sieve.picked[np.uint64(n_picked), 1] = row, found
            n_picked += found != 0
        last[_QUESTION], last[_END] = question, n_picked
        meter[WORK] += (end - start) // 4
    return last[_END]
