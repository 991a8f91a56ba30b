"""The refinement operator: add one literal from a space of candidates.

A walk keeps a queue of candidates. The children of a body are the candidates
after its last literal's place in the queue, and then those which that literal
brought within reach. So each set of literals is met exactly once, in an order in
which it can be called, wherever its literals stand in the space.

A literal is within reach when the inputs of one of its modes are bound or, when
listing parts, when it shares a variable with the body. In that case it may have
to wait for its inputs, and the body is not callable until it has them.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.canonical import is_callable
from ilpbridge.cover.coverage import MAX_LITERALS
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, entry, inlined, kernel
from ilpbridge.cover.parts import links
from ilpbridge.cover.plan import MAX_BODY

# The columns of `Walk.steps`, whose row `d` describes the body of `d` literals.
# CALLED has a bit for each literal that is not waiting; GIVES for each head output bound.
LITERAL, POSITION, QUEUE_END, N_CALLED, CALLED, GIVES = range(6)


class Space(NamedTuple):
    literals: IntRows  # as `Coverage.encode` writes them
    rivals: Ints  # a body holds at most one literal of each non-zero number
    needs: int  # a bit for each head output that the body must bind


class Walk(NamedTuple):
    relations: IntRows
    inputs: IntRows
    outputs: Longs
    first_holder: Ints  # for each variable, where its literals start in `holders`
    holders: Ints
    roots: Ints  # the literals that the head alone makes callable
    queue: Ints
    is_queued: Ints
    bound: Ints  # for each variable, how often it is bound
    order: Ints  # the literals that are not waiting, in the order of calling
    steps: LongRows


def new_walk(relations: IntRows, inputs: IntRows, outputs: Longs) -> Walk:
    n_variables = len(outputs) + MAX_LITERALS * inputs.shape[1] + 2
    sizes = (*[n_variables] * 2, *[MAX_LITERALS] * 3, n_variables, MAX_BODY + 1)
    first_holder, holders, roots, queue, is_queued, bound, order = (
        np.zeros(size, dtype=np.int32) for size in sizes
    )
    steps = np.zeros((MAX_BODY + 2, 6), dtype=np.int64)
    return Walk(
        relations,
        inputs,
        outputs,
        first_holder,
        holders,
        roots,
        queue,
        is_queued,
        bound,
        order,
        steps,
    )


@kernel
def begin(walk: Walk, literals: IntRows) -> int:
    """Stand at the empty body, with an empty queue. Returns the number of roots."""
    first_holder, n_variables = walk.first_holder, len(walk.outputs)
    for literal in range(len(literals)):
        for arg in literals[literal, 1:]:
            n_variables = max(n_variables, arg + 1)
    for variable in range(n_variables + 2):
        first_holder[variable] = 0
        walk.bound[variable] = variable < len(walk.outputs) and not walk.outputs[variable]
    for literal in range(len(literals)):
        for arg in literals[literal, 1:]:
            if links(walk.outputs, arg):
                first_holder[arg + 2] += 1
    for variable in range(n_variables + 1):
        first_holder[variable + 1] += first_holder[variable]
    n_roots = 0
    for literal in range(len(literals)):
        walk.is_queued[literal] = 0
        for arg in literals[literal, 1:]:
            if links(walk.outputs, arg):
                walk.holders[first_holder[arg + 1]] = literal
                first_holder[arg + 1] += 1
        if is_callable(walk.relations, walk.inputs, literals[literal], walk.bound):
            walk.roots[n_roots] = literal
            n_roots += 1
    for column in range(walk.steps.shape[1]):
        walk.steps[0, column] = 0
    walk.steps[0, POSITION] = -1
    return n_roots


@inlined
def enqueue(walk: Walk, depth: int, literal: int) -> None:
    walk.queue[walk.steps[depth, QUEUE_END]] = literal
    walk.steps[depth, QUEUE_END] += 1
    walk.is_queued[literal] = 1


@inlined
def has_rival(walk: Walk, rivals: Ints, depth: int, position: int) -> bool:
    rival, found = rivals[walk.queue[position]], False
    if rival:
        for step in range(1, depth + 1):
            found |= rivals[walk.steps[step, LITERAL]] == rival
    return found


@inlined
def push(walk: Walk, literals: IntRows, depth: int, position: int) -> bool:
    """Add the candidate at `position` to the body of `depth` literals. True if none is waiting."""
    parent, step = walk.steps[depth], walk.steps[depth + 1]
    step[LITERAL], step[POSITION], step[QUEUE_END] = (
        walk.queue[position],
        position,
        parent[QUEUE_END],
    )
    n_called, called, gives = parent[N_CALLED], parent[CALLED], parent[GIVES]
    member = depth
    while member >= 0:
        literal = walk.steps[member + 1, LITERAL]
        if not called >> member & 1 and is_callable(
            walk.relations, walk.inputs, literals[literal], walk.bound
        ):
            walk.order[n_called] = literal
            n_called, called = n_called + 1, called | 1 << member
            for arg in literals[literal, 1:]:
                if arg >= 0:
                    walk.bound[arg] += 1
                    if arg < len(walk.outputs):
                        gives |= walk.outputs[arg]
            member = depth if n_called <= depth else 0  # it may have freed a waiting literal
        elif member == depth:
            break
        member -= 1
    step[N_CALLED], step[CALLED], step[GIVES] = n_called, called, gives
    return bool(n_called > depth)


@inlined
def reach(walk: Walk, literals: IntRows, depth: int, by_sharing: bool) -> None:
    """Queue the candidates that the last literal of the body brings within reach."""
    for arg in literals[walk.steps[depth, LITERAL], 1:]:
        if links(walk.outputs, arg):
            for other in walk.holders[walk.first_holder[arg] : walk.first_holder[arg + 1]]:
                if not walk.is_queued[other] and (
                    by_sharing
                    or is_callable(walk.relations, walk.inputs, literals[other], walk.bound)
                ):
                    enqueue(walk, depth, other)


@inlined
def pop(walk: Walk, literals: IntRows, depth: int) -> None:
    """Undo `push` and `reach` for the body of `depth` literals."""
    parent, step = walk.steps[depth - 1], walk.steps[depth]
    for position in range(parent[QUEUE_END], step[QUEUE_END]):
        walk.is_queued[walk.queue[position]] = 0
    for literal in walk.order[parent[N_CALLED] : step[N_CALLED]]:
        for arg in literals[literal, 1:]:
            if arg >= 0:
                walk.bound[arg] -= 1


@entry
def begin_bodies(walk: Walk, literals: IntRows) -> None:
    """Stand at the empty body, with every root as a candidate."""
    for root in range(begin(walk, literals)):
        enqueue(walk, 0, walk.roots[root])


@entry
def retrace(walk: Walk, literals: IntRows, depth: int, path: Ints, reaches: bool) -> None:
    """Move from a body of `depth` literals to the one with these positions in the queue."""
    shared = 0
    while shared < min(depth, len(path)) and walk.steps[shared + 1, POSITION] == path[shared]:
        shared += 1
    for step in range(depth, shared, -1):
        pop(walk, literals, step)
    for step in range(shared, len(path)):
        push(walk, literals, step, path[step])
        if reaches:
            reach(walk, literals, step + 1, False)
