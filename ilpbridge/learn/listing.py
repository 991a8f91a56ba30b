"""Listing the parts of a bottom clause, from general to specific.

Listing and joining prune by one bound. A refinement covers no more positives and is
longer, so it saves at most what its parent would save without negatives. What
cannot save the `FLOOR` is dropped with all its refinements.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits, copy, count_both, intersect
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry, inlined, kernel
from ilpbridge.cover.meter import HALT, WORK, spend
from ilpbridge.cover.parts import Engine, cover, part_of, recall
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn import refinement as r
from ilpbridge.learn.dominance import GIVES, N_NEGATIVES, N_POSITIVES, SIZE
from ilpbridge.learn.refinement import Space, Walk
from ilpbridge.learn.scores import Criteria, saving
from ilpbridge.memory import room

# More columns of `Listing.about`. BEST_SAVING is that of the best clause to hold the part.
PART, BEST_SAVING = 5, 6
# The fields of `Listing.state`. PARTS_CUT and JOINS_CUT say that a longer limit would find more.
N_LISTED, N_KEPT, FLOOR, PASS, PARTS_CUT, JOINS_CUT, N_BEST = range(7)
NO_FLOOR = -(2**62)
_MAX_PARTS = 1 << 17
_MAX_BYTES = 64 << 20


class Aim(NamedTuple):
    examples: Bits  # the training examples that fit the head
    live: Bits  # the positives among them that count
    negatives: Bits
    head: int  # its number in the pool
    seeks_best: bool  # whether each better clause raises the floor
    max_variables: int  # besides the head's
    least: Longs  # for each body length, the fewest positives that such a clause must cover
    rivals: LongRows  # the positives of some clauses in the pool, most first
    rival_facts: LongRows  # for each, their number, and what its literals and negatives cost


class Listing(NamedTuple):
    covers: LongRows
    about: LongRows
    rows: Ints  # the parts worth joining, smallest first
    marks: Ints  # for each cached part, the last pass to meet it, doubled, plus 1 to refine it
    masks: LongRows  # the coverage at each depth
    stack: LongRows  # the columns of `about` for each depth, with the next row to try as PART
    best: Ints  # the parts of the best clause
    code: Ints
    state: Longs

    def undominated(self) -> Ints:
        return self.rows[: self.state[N_KEPT]]


def new_listing(engine: Engine, least_rows: int = 0) -> Listing:
    n_words = engine.bits.shape[1]
    capacity = max(least_rows, min(_MAX_PARTS, room(_MAX_BYTES) // (8 * n_words)))
    return Listing(
        covers=np.zeros((capacity, n_words), dtype=np.int64),
        about=np.zeros((capacity, 7), dtype=np.int64),
        rows=np.zeros(capacity, dtype=np.int32),
        marks=np.zeros(len(engine.entries), dtype=np.int32),
        masks=np.zeros((MAX_BODY + 2, n_words), dtype=np.int64),
        stack=np.zeros((MAX_BODY + 2, 7), dtype=np.int64),
        best=np.zeros(MAX_BODY, dtype=np.int32),
        code=np.zeros(len(engine.code) + MAX_BODY, dtype=np.int32),
        state=np.zeros(7, dtype=np.int64),
    )


@inlined
def has_hope(criteria: Criteria, aim: Aim, floor: int, p: int, n_literals: int) -> bool:
    return p >= aim.least[n_literals] and saving(criteria, p, 0, 1 + n_literals) >= floor


@kernel
def is_outdone(
    criteria: Criteria, aim: Aim, meter: Longs, covered: Bits, p: int, n_literals: int
) -> bool:
    """Whether a rival can replace any clause this long that covers at most these `p` positives.

    It can if its literals, its negatives and the positives that it would lose cost
    no more than that clause's literals alone.
    """
    for rival in range(len(aim.rivals)):
        most_lost = criteria.literal_cost * (1 + n_literals) - aim.rival_facts[rival, 1]
        if criteria.fn_cost * (p - aim.rival_facts[rival, 0]) > criteria.literal_cost * n_literals:
            break
        if most_lost >= 0:
            meter[WORK] += 1 + len(covered) // 16
            if criteria.fn_cost * (p - count_both(covered, aim.rivals[rival])) <= most_lost:
                return True
    return False


@kernel
def _meet(
    engine: Engine,
    listing: Listing,
    criteria: Criteria,
    aim: Aim,
    part: int,
    depth: int,
    needs: int,
) -> bool:
    """Cover a part that is new to this pass, and list it. True if it is worth refining.

    `listing.stack[depth]` holds its outputs, and the row before describes its parent.
    """
    state, parent, covered = listing.state, listing.masks[depth - 1], listing.masks[depth]
    intersect(parent, aim.live, covered)
    cover(engine, part, covered, covered)
    p = count_both(covered, covered)
    if not has_hope(criteria, aim, state[FLOOR], p, depth):
        return False
    cover(engine, part, parent, covered)
    n, before = count_both(covered, aim.negatives), listing.stack[depth - 1]
    gives, row = listing.stack[depth, GIVES] & needs, state[N_LISTED]
    # Otherwise its parent, which is also a part, dominates it.
    if row < len(listing.covers) and (n < before[N_NEGATIVES] or gives & ~before[GIVES]):
        copy(covered, listing.covers[row])
        about = listing.about[row]
        about[SIZE], about[N_POSITIVES], about[N_NEGATIVES], about[GIVES] = depth, p, n, gives
        about[PART], about[BEST_SAVING] = part, NO_FLOOR
        state[N_LISTED] += 1
    return (n > 0 or gives != needs) and has_hope(criteria, aim, state[FLOOR], p, depth + 1)


@entry
def list_parts(
    engine: Engine,
    walk: Walk,
    listing: Listing,
    space: Space,
    criteria: Criteria,
    aim: Aim,
    length: int,
) -> bool:
    """Add the parts of up to `length` literals to this pass. True if none was left out."""
    literals, steps, meter = space.literals, walk.steps, engine.prover.meter
    state, stack, masks = listing.state, listing.stack, listing.masks
    copy(aim.examples, masks[0])
    stack[0, N_NEGATIVES], stack[0, GIVES] = count_both(aim.examples, aim.negatives), 0
    for root in range(r.begin(walk, literals)):
        # A root stays marked as queued, so no later part holds it and none is met twice.
        steps[0, r.QUEUE_END] = 0
        r.enqueue(walk, 0, walk.roots[root])
        depth, position = 0, 0
        while depth > 0 or position == 0:
            if position == steps[depth, r.QUEUE_END]:
                position = steps[depth, r.POSITION] + 1
                r.pop(walk, literals, depth)
                depth -= 1
                continue
            if r.has_rival(walk, space.rivals, depth, position):
                position += 1
                continue
            is_callable = r.push(walk, literals, depth, position)
            depth, position = depth + 1, position + 1
            goes_on, part = True, 0
            if is_callable:
                part = part_of(engine, literals, walk.order[:depth], -1)
                stack[depth, GIVES] = steps[depth, r.GIVES]
                if listing.marks[part] < state[PASS]:
                    goes_on = _meet(engine, listing, criteria, aim, part, depth, space.needs)
                    listing.marks[part] = state[PASS] + goes_on
                    spend(meter, 8 + masks.shape[1] // 4)
                goes_on = listing.marks[part] > state[PASS]
            if spend(meter, 2 + 2 * depth * is_callable):
                state[N_LISTED] *= meter[HALT] == 0
                return False
            if goes_on and (depth < length or not state[PARTS_CUT]):
                r.reach(walk, literals, depth, True)
                if depth == length and position < steps[depth, r.QUEUE_END]:
                    state[PARTS_CUT] = 1
            if not goes_on or depth == length:
                r.pop(walk, literals, depth)
                depth -= 1
            elif is_callable:
                recall(engine, part, masks[depth - 1], masks[depth])
                stack[depth, N_NEGATIVES] = count_both(masks[depth], aim.negatives)
            else:
                copy(masks[depth - 1], masks[depth])
                stack[depth, N_NEGATIVES] = stack[depth - 1, N_NEGATIVES]
                stack[depth, GIVES] = stack[depth - 1, GIVES]
    return bool(state[N_LISTED] < len(listing.covers))
