"""From the code of a part to a plan for joining its tables.

A code is each literal's relation followed by its arguments. A plan has a level
for each literal, in order.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, kernel
from ilpbridge.cover.lanes import Own, own_zeros
from ilpbridge.cover.tables import (
    ARITY,
    CALLED,
    KIND,
    OPEN_SLOTS,
    OPENED,
    PROLOG_ONLY,
    TRUTHS,
    WHOLE,
    Tables,
    table_for,
)

MAX_BODY = 62
# The columns of `Plan.levels`. DEPENDS has a bit for each level that binds an input.
# If all that the levels from here on need is one or two values, those are LEFT and
# RIGHT, SUFFIX_DEPENDS marks the levels that bind them, and the outcome is memoised.
# Where constants are left open, SIFTED counts from 1 the rows to be tested against them.
HOW, TABLE, TEST, N_KEYS, WIDTH, DEPENDS, LEFT, RIGHT, SUFFIX_DEPENDS, SIFTED = range(10)
# The rest hold the state of a proof.
ROW, ROWS_LEFT, CONFLICTS, MEMO_SLOT, MEMO_KEY, DOUBTS_BEFORE = range(10, 16)
_UNBOUND, _BY_HEAD = -2, -1


class Plan(NamedTuple):
    levels: Own[LongRows]
    sources: Own[IntRows]  # for each level, the registers that make its key
    targets: Own[IntRows]  # and those that its rows fill, complemented to test instead
    registers: Own[Ints]  # head columns, body variables, and from the end down, constants
    binder: Own[Ints]  # the level that binds each variable
    last_use: Own[Ints]
    columns: Own[Ints]  # the number of head columns in use, and then which
    bound: Own[Ints]  # scratch


def new_plan(n_columns: int, max_arity: int) -> Plan:
    n_registers = n_columns + MAX_BODY * max_arity + 1
    return Plan(
        own_zeros(np.int64, MAX_BODY, 16),
        *(own_zeros(np.int32, MAX_BODY, max_arity + 1) for _ in range(2)),
        *(own_zeros(np.int32, n_registers) for _ in range(5)),
    )


@kernel
def _choose_memos(plan: Plan, n_levels: int, n_variables: int, n_columns: int) -> None:
    """Memoise where a variable has just gone out of use, so that the same values may recur."""
    for level in range(n_levels):
        row = plan.levels[level]
        row[LEFT], row[RIGHT], row[SUFFIX_DEPENDS] = -1, -1, 0
        n_live, has_shrunk = 0, level == 0 and plan.columns[0] < n_columns
        for variable in range(n_variables):
            if plan.last_use[variable] >= 0 and plan.binder[variable] < level:
                if plan.last_use[variable] >= level:
                    row[LEFT], row[RIGHT] = variable, variable if n_live == 0 else row[LEFT]
                    n_live += 1
                    if plan.binder[variable] >= 0:
                        row[SUFFIX_DEPENDS] |= 1 << plan.binder[variable]
                elif plan.last_use[variable] == level - 1:
                    has_shrunk = True
        if n_live > 2 or not has_shrunk or level == n_levels - 1:
            row[LEFT] = -1


@kernel
def make_plan(plan: Plan, tables: Tables, meter: Longs, code: Ints, n_columns: int) -> int:
    """Returns the number of levels, or -1 if only Prolog can prove this part."""
    n_variables = n_columns
    for variable in range(min(n_columns + len(code), len(plan.binder))):
        plan.binder[variable] = _BY_HEAD if variable < n_columns else _UNBOUND
        plan.last_use[variable] = -1
    plan.columns[0] = 0
    constant, position, level = len(plan.registers), 0, 0
    while position < len(code):
        relation = code[position]
        arity, how = tables.relations[relation, ARITY], tables.relations[relation, KIND]
        if how == PROLOG_ONLY:
            return -1
        n_keys, width, depends, open_slots = 0, 0, 0, 0
        if tables.relations[tables.relations[relation, OPENED], KIND] == CALLED:
            for slot in range(min(arity, 31)):
                open_slots |= (code[position + 1 + slot] < 0) << slot
            open_slots &= tables.relations[relation, OPEN_SLOTS]
        for slot in range(arity):
            arg = code[position + 1 + slot]
            plan.bound[slot] = arg < 0 or _UNBOUND < plan.binder[arg] < level
            if arg < 0:
                constant -= 1
                plan.registers[constant] = ~arg
                if open_slots >> min(slot, 31) & 1:
                    plan.bound[slot], plan.targets[level, width] = 0, ~constant
                    width += 1
                else:
                    plan.sources[level, n_keys] = constant
                    n_keys += 1
                continue
            if plan.bound[slot]:
                plan.sources[level, n_keys] = arg
                n_keys += 1
                if arg >= n_columns:
                    depends |= 1 << plan.binder[arg]
                elif plan.last_use[arg] < 0:
                    plan.columns[0] += 1
                    plan.columns[plan.columns[0]] = arg
            else:
                is_repeated = plan.binder[arg] == level
                if is_repeated and how != WHOLE:
                    return -1  # `p(X, X)` need not answer as `p(X, Y)` does
                plan.targets[level, width] = ~arg if is_repeated else arg
                plan.binder[arg] = level
                width += 1
            plan.last_use[arg] = level
            n_variables = max(n_variables, arg + 1)
        row = plan.levels[level]
        row[HOW] = CALLED if width and how != WHOLE else how
        asked = tables.relations[relation, OPENED] if open_slots else relation
        row[TABLE], row[SIFTED] = table_for(tables, meter, asked, plan.bound), open_slots != 0
        row[TEST] = tables.relations[relation, TRUTHS]
        row[N_KEYS], row[WIDTH], row[DEPENDS] = n_keys, width, depends
        position += 1 + arity
        level += 1
    _choose_memos(plan, level, n_variables, n_columns)
    return level
