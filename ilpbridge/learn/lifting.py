"""From ground literals to a bottom clause, with a variable for each term of each type."""

from typing import NamedTuple

from ilpbridge.cover.jit import IntRows, Ints, entry
from ilpbridge.cover.keys import FIRST, add, find

# The columns of `Lifter.modes`. Each slot's type follows, as a number, or IS_CONSTANT.
RELATION, ARITY, TYPES = range(3)
IS_CONSTANT = -1


class Lifter(NamedTuple):
    modes: IntRows
    keys: Ints  # empty before each call
    key: Ints
    literals: IntRows
    origins: IntRows  # for each body variable, the literal that first binds it, and by which mode
    uses: Ints


@entry
def lift(lifter: Lifter, head_terms: IntRows, cells: Ints, n_columns: int) -> int:
    """Fill `literals` without repeats from the reply to `saturate/6`, and count them.

    `head_terms` has the type, the id and the column of each variable of the head.
    """
    keys, key, literals = lifter.keys, lifter.key, lifter.literals
    for row in range(len(head_terms)):
        key[0], key[1] = ~head_terms[row, 0], head_terms[row, 1]
        add(keys, key, 2, head_terms[row, 2], 0)
    n_literals, next_variable, position = 0, n_columns, 0
    while position < len(cells):
        mode, literal = lifter.modes[cells[position]], literals[n_literals]
        literal[0] = mode[RELATION]
        for slot in range(len(literal) - 1):
            if slot >= mode[ARITY]:
                literal[1 + slot] = -1
            elif mode[TYPES + slot] == IS_CONSTANT:
                literal[1 + slot] = ~cells[position + 1 + slot]
            else:
                key[0], key[1] = ~mode[TYPES + slot], cells[position + 1 + slot]
                offset = find(keys, key, 2)
                if offset == 0:
                    offset = add(keys, key, 2, next_variable, 0)
                    lifter.origins[next_variable, 0] = n_literals
                    lifter.origins[next_variable, 1] = cells[position]
                    next_variable += 1
                literal[1 + slot] = keys[offset + FIRST]
        if find(keys, literal, len(literal)) == 0:
            add(keys, literal, len(literal), 0, 0)
            n_literals += 1
        position += 1 + mode[ARITY]
    return n_literals


@entry
def drop_twins(lifter: Lifter, literals: IntRows, n_columns: int) -> int:
    """Copy to `lifter.literals` the first of those that differ only in variables used once."""
    keys, key, uses = lifter.keys, lifter.key, lifter.uses
    for is_counting in (False, True):
        for literal in range(len(literals)):
            for arg in literals[literal, 1:]:
                if arg >= 0:
                    uses[arg] = uses[arg] + 1 if is_counting else 0
    n_kept, width = 0, literals.shape[1]
    for literal in range(len(literals)):
        key[0] = literals[literal, 0]
        for slot in range(1, width):
            arg = literals[literal, slot]
            key[slot] = len(uses) if arg >= n_columns and uses[arg] == 1 else arg
        if find(keys, key, width) == 0:
            add(keys, key, width, 0, 0)
            for slot in range(width):
                lifter.literals[n_kept, slot] = literals[literal, slot]
            n_kept += 1
    return n_kept
