"""Proving a part on many examples by joining answer tables.

The join backtracks and stops at an example's first proof, so it stores no
bindings. On failure it jumps to the latest level that had a share in it, and it
remembers the outcome of a suffix that depends on just one or two values.
"""

from typing import NamedTuple

from ilpbridge.cover import plan as p
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import IntRows, Ints, Longs, inlined, kernel, leading_zeros, trailing_zeros
from ilpbridge.cover.keys import FIRST, SECOND, add, find
from ilpbridge.cover.lanes import Own
from ilpbridge.cover.meter import (
    ANSWER,
    DECLINED,
    FULL,
    GAVE_UP,
    HALT,
    HOST,
    LIMIT,
    PROVE,
    WORK,
    call_host,
    spend,
)
from ilpbridge.cover.plan import Plan, make_plan
from ilpbridge.cover.tables import (
    COMPARED,
    EQUAL,
    N_MISSES,
    PENDING,
    WHOLE,
    Tables,
    compares,
    is_number,
)

MEMO_SLOTS = 1 << 14
_FAILED, _PROVED, _UNDECIDED, MISSING, _TOO_DEAR = range(5)
# A part may take this many steps, and so many more for each example.
_BASE_STEPS, _STEPS_PER_EXAMPLE = 2_000_000, 200


class Prover(NamedTuple):
    tables: Tables
    plan: Plan
    slots: IntRows  # for each example, the id in each head column
    memo: Own[Longs]  # pairs of a key and a stamp; the last cell counts stamps
    todo: Own[Bits]  # the examples that are left to the Prolog route
    meter: Own[Longs]


@kernel
def _ask_later(tables: Tables, meter: Longs, length: int) -> None:
    """Enter the call in `tables.key` as pending, unless enough are already."""
    if not meter[HOST]:
        meter[HALT] = DECLINED
    elif tables.used[N_MISSES] < len(tables.misses):
        offset = add(tables.keys, tables.key, length, PENDING, 0)
        if offset == 0:
            meter[HALT] = FULL
        else:
            tables.misses[tables.used[N_MISSES]] = offset
            tables.used[N_MISSES] += 1


@inlined
def look_up(
    tables: Tables, meter: Longs, how: int, truths: int, length: int
) -> tuple[int, int, int]:
    """The first cell and the number of rows for `tables.key`, and non-zero if there may be more."""
    key, keys, numbers = tables.key, tables.keys, tables.numbers
    if how == EQUAL:
        return 0, int(key[1] == key[2]), 0
    if how == COMPARED and is_number(numbers, key[1]) and is_number(numbers, key[2]):
        return 0, int(compares(numbers, truths, key[1], key[2])), 0
    offset = find(keys, key, length)
    if offset != 0 and keys[offset + FIRST] != PENDING:
        n_rows = keys[offset + SECOND]
        return keys[offset + FIRST], max(n_rows, ~n_rows), _UNDECIDED * (n_rows < 0)
    if how != WHOLE and offset == 0:
        _ask_later(tables, meter, length)
    return 0, 0, MISSING * (how != WHOLE)


@inlined
def take_row(plan: Plan, tables: Tables, level: int) -> bool:
    """Bind a level's variables from its next row. False if a repeated one does not fit."""
    row, registers, fits = plan.levels[level], plan.registers, True
    row[p.ROWS_LEFT] -= 1
    for position in range(row[p.WIDTH]):
        target = plan.targets[level, position]
        value = tables.cells[row[p.ROW] + position]
        if target >= 0:
            registers[target] = value
        elif registers[~target] != value:
            fits = False
    row[p.ROW] += row[p.WIDTH]
    return fits


@inlined
def _prove(prover: Prover, n_levels: int, stamp: int, most_work: int) -> int:
    """Prove the example whose head columns are in the registers."""
    tables, plan, memo, meter = prover.tables, prover.plan, prover.memo, prover.meter
    levels, registers, key = plan.levels, plan.registers, tables.key
    level, doubts, outcome = 0, 0, _FAILED
    while level < n_levels:
        meter[WORK] += 1
        if meter[WORK] > most_work:
            return _TOO_DEAR
        row = levels[level]
        row[p.CONFLICTS], row[p.ROWS_LEFT] = row[p.DEPENDS], 0
        is_remembered = False
        if row[p.LEFT] >= 0:
            values = (registers[row[p.LEFT]] << 32) | registers[row[p.RIGHT]]
            slot = 2 * ((values + (level << 20)) * 0x2545F4914F6CDD1D >> 40 & (MEMO_SLOTS - 1))
            row[p.MEMO_SLOT], row[p.MEMO_KEY], row[p.DOUBTS_BEFORE] = slot, values, doubts
            if memo[slot] == values and memo[slot + 1] >> 1 == stamp + level:
                if memo[slot + 1] & 1:
                    break
                row[p.CONFLICTS], is_remembered = row[p.SUFFIX_DEPENDS], True
        if not is_remembered:
            length = 1 + row[p.N_KEYS]
            key[0] = row[p.TABLE]
            for position in range(1, length):
                key[position] = registers[plan.sources[level, position - 1]]
            row[p.ROW], row[p.ROWS_LEFT], doubt = look_up(
                tables, meter, row[p.HOW], row[p.TEST], length
            )
            if row[p.SIFTED]:
                row[p.SIFTED] += row[p.ROWS_LEFT]
            if doubt:
                doubts, outcome = doubts + 1, max(outcome, doubt)

        while True:  # take the next row, here or at a level that we jump back to
            row = levels[level]
            if row[p.ROWS_LEFT] > 0:
                if take_row(plan, tables, level):
                    break
                continue
            conflicts = row[p.CONFLICTS]
            back = 63 - leading_zeros(conflicts)
            for failed in range(back + 1, level + 1):
                row = levels[failed]
                if row[p.LEFT] >= 0 and row[p.DOUBTS_BEFORE] == doubts:
                    memo[row[p.MEMO_SLOT]] = row[p.MEMO_KEY]
                    memo[row[p.MEMO_SLOT] + 1] = (stamp + failed) << 1
            if back < 0:
                return outcome
            levels[back, p.CONFLICTS] |= conflicts ^ (1 << back)
            level = back
        level += 1
    for proved in range(level):
        row = levels[proved]
        if row[p.LEFT] >= 0:
            memo[row[p.MEMO_SLOT]] = row[p.MEMO_KEY]
            memo[row[p.MEMO_SLOT] + 1] = (stamp + proved) << 1 | 1
    return _PROVED


@kernel
def settle(prover: Prover, part: int, code: Ints, mask: Bits, known: Bits, proved: Bits) -> None:
    """Try every example of `mask` that is in neither `known` nor `proved`.

    An example that stays undecided is put in `proved` alone. A lane stops at its meter's limit.
    """
    plan, meter, todo = prover.plan, prover.meter, prover.todo
    prover.memo[-1] += 64
    while not meter[HALT]:
        n_levels = make_plan(plan, prover.tables, meter, code, prover.slots.shape[1])
        if meter[HALT]:
            return
        for word in range(len(mask)):
            todo[word] = mask[word] & ~(known[word] | proved[word])
        if n_levels < 0:
            call_host(meter, PROVE, part)
            return
        most_work, is_missing = meter[WORK] + _BASE_STEPS, False
        cap = 2**62 if meter[HOST] else meter[LIMIT]
        for word in range(len(mask)):
            rest = todo[word]
            while rest:
                example, bit = 64 * word + trailing_zeros(rest), rest & -rest
                rest ^= bit
                for column in plan.columns[1 : 1 + plan.columns[0]]:
                    plan.registers[column] = prover.slots[example, column]
                most_work += _STEPS_PER_EXAMPLE
                outcome = _prove(prover, n_levels, prover.memo[-1], min(most_work, cap))
                if outcome >= MISSING and not meter[HOST]:
                    meter[HALT] = DECLINED
                    return
                if outcome == MISSING:
                    is_missing = True
                    continue
                if outcome <= _PROVED:
                    known[word] |= bit
                if outcome != _FAILED:
                    proved[word] |= bit
                if outcome == _TOO_DEAR:
                    meter[GAVE_UP] = 1
            spend(meter, 0)
        for level in range(n_levels):  # only now, so that sifting makes no proof too dear
            meter[WORK] += plan.levels[level, p.SIFTED] >> 2
        if prover.tables.used[N_MISSES]:
            call_host(meter, ANSWER, 0)
        if not is_missing:
            return
