"""One order and one naming for the many ways of writing a part.

The order is also the plan of the join, and the order in which the part is shown
and proved. It is chosen greedily, so a few equivalent parts keep different forms;
that costs a cache miss and never a wrong answer.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import IntRows, Ints, Longs, inlined, kernel
from ilpbridge.cover.keys import mix
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import ARITY, FIRST_MODE, KIND, N_MODES, PROLOG_ONLY, WHOLE


class Scratch(NamedTuple):
    starts: Longs
    before: Longs  # for each literal, a bit for each that must come first
    colours: Longs
    names: Ints
    bound: Ints


def new_scratch(n_variables: int) -> Scratch:
    return Scratch(
        starts=np.zeros(MAX_BODY + 1, dtype=np.int64),
        before=np.zeros(MAX_BODY, dtype=np.int64),
        colours=np.zeros(n_variables, dtype=np.int64),
        names=np.zeros(n_variables, dtype=np.int32),
        bound=np.zeros(n_variables, dtype=np.int32),
    )


@inlined
def is_callable(relations: IntRows, inputs: IntRows, literal: Ints, bound: Ints) -> bool:
    """Whether some mode of the literal has all its inputs among the `bound` variables."""
    first = relations[literal[0], FIRST_MODE]
    for mode in range(first, first + relations[literal[0], N_MODES]):
        fits = True
        for slot in range(relations[literal[0], ARITY]):
            if inputs[mode, slot] and not bound[literal[1 + slot]]:
                fits = False
        if fits:
            return True
    return False


@kernel
def _survey(scratch: Scratch, relations: IntRows, inputs: IntRows, code: Ints, width: int) -> int:
    """Find the literals, the order that they must keep, and a colour for each variable.

    A literal that is not a plain relation may answer differently once an output
    is bound. So a variable in such a slot keeps the literal that first binds it.
    """
    starts, colours, first_binder = scratch.starts, scratch.colours, scratch.names
    for variable in range(min(width + len(code), len(colours))):
        colours[variable], first_binder[variable], scratch.bound[variable] = 0, -1, 0
    n_literals, position, keeps_order = 0, 0, False
    while position < len(code):
        about = relations[code[position]]
        starts[n_literals], colour = position, code[position] + 1
        keeps_order |= about[KIND] == PROLOG_ONLY
        for arg in code[position + 1 : position + 1 + about[ARITY]]:
            colour = mix(colour, min(arg, width))
        for slot in range(about[ARITY]):
            arg = code[position + 1 + slot]
            if arg >= width:
                colours[arg] += mix(colour, slot)
                if first_binder[arg] < 0:
                    first_binder[arg] = n_literals
                for mode in range(about[FIRST_MODE], about[FIRST_MODE] + about[N_MODES]):
                    scratch.bound[arg] |= about[KIND] != WHOLE and not inputs[mode, slot]
        position += 1 + about[ARITY]
        n_literals += 1
    starts[n_literals] = position
    for literal in range(n_literals):
        before = (1 << literal) - 1 if keeps_order else 0
        for arg in code[starts[literal] + 1 : starts[literal + 1]]:
            if arg >= width and scratch.bound[arg] and first_binder[arg] != literal:
                before |= 1 << first_binder[arg]
        scratch.before[literal] = before
    return n_literals


@kernel
def canonicalise(
    scratch: Scratch, relations: IntRows, inputs: IntRows, outputs: Longs, code: Ints, out: Ints
) -> None:
    """Reorder and rename `code` into `out`, keeping to the modes.

    Tests come first, then literals that follow from the newest variable, then those that
    follow from the head. One with no bound variable scans its whole relation, so it comes last.
    `outputs` is non-zero for each head column that the body must bind.
    """
    width = len(outputs)
    n_literals = _survey(scratch, relations, inputs, code, width)
    starts, names, bound = scratch.starts, scratch.names, scratch.bound
    for variable in range(min(width + len(code), len(names))):
        names[variable] = variable if variable < width else -1
        bound[variable] = variable < width and not outputs[variable]
    placed, position, next_name = 0, 0, width
    for _ in range(n_literals):
        best, best_rank = -1, (0, 0, 0, 0)
        for literal in range(n_literals):
            own = code[starts[literal] : starts[literal + 1]]
            if placed >> literal & 1 or scratch.before[literal] & ~placed:
                continue
            is_new, newest, colour = 0, -1, 0
            for arg in own[1:]:
                if arg < width:
                    colour = mix(colour + 1, arg)
                    newest = max(newest, 0 if arg >= 0 and bound[arg] else -1)
                elif names[arg] < 0:
                    is_new, colour = 1, mix(colour + 2, scratch.colours[arg])
                else:
                    newest, colour = max(newest, names[arg]), mix(colour + 3, names[arg])
            if not is_callable(relations, inputs, own, bound):
                is_new = 2  # only a clause that ignores the modes gets here in the end
                colour, newest = literal, 0
            rank = (is_new, -newest, 0 if is_new == 2 else own[0] + 0, colour)
            if best < 0 or rank < best_rank:
                best, best_rank = literal, rank
        placed |= 1 << best
        out[position] = code[starts[best]]
        position += 1
        for arg in code[starts[best] + 1 : starts[best + 1]]:
            if arg >= 0 and names[arg] < 0:
                names[arg] = next_name
                next_name += 1
            if arg >= 0:
                bound[arg] = 1
            out[position] = arg if arg < 0 else names[arg]
            position += 1
