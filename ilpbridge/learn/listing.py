"""Listing the parts of a bottom clause, from general to specific.

Listing and joining prune by one bound. A refinement covers no more positives and is
longer, so it saves at most what its parent would save without negatives. What
cannot save the `FLOOR` is dropped with all its refinements.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import siblings as s
from ilpbridge.cover.bits import Bits, copy, count_both, intersect
from ilpbridge.cover.coverage import MAX_LITERALS
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel, late_entry
from ilpbridge.cover.lanes import Own, on_stack, own_zeros, task
from ilpbridge.cover.meter import HALT, WORK, spend
from ilpbridge.cover.parts import Engine, part_of, recall
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.team import share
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
TRIALS = 256
_WAITS, _HAS_RIVAL = 0, -1  # in `Listing.children`, in place of a part
_GIVES, _ROW = s.FREE, s.FREE + 1  # more columns for a sibling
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
    children: IntRows  # for each depth, the part of each child, by its place in the queue
    trials: LongRows  # for each depth, what the next `TRIALS` joins come to
    covered: Own[Bits]  # scratch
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
        children=np.zeros((MAX_BODY, MAX_LITERALS), dtype=np.int32),
        trials=np.zeros(((MAX_BODY + 1) * TRIALS, 4), dtype=np.int64),
        covered=own_zeros(np.int64, n_words),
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


@inlined
def _fewest_positives(criteria: Criteria, aim: Aim, floor: int, n_literals: int) -> int:
    """With which a part this long `has_hope`."""
    low, high = 0, 64 * len(aim.live) + 1
    while low < high:
        middle = (low + high) // 2
        if has_hope(criteria, aim, floor, middle, n_literals):
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def _recall_some(
    start: int, end: int, engine: Engine, rows: LongRows, mask: Bits, covers: LongRows
) -> None:
    for row in rows[start:end]:
        if row[_ROW] >= 0:
            recall(engine, row[s.PART], mask, covers[row[_ROW]])


@kernel
def _meet(
    engine: Engine,
    listing: Listing,
    criteria: Criteria,
    aim: Aim,
    rows: LongRows,
    size: int,
    needs: int,
) -> None:
    """Cover some siblings that are new to this pass, list them, and mark those worth refining.

    `listing.stack[size - 1]` describes their parent.
    """
    state, meter, parent = listing.state, engine.prover.meter, listing.masks[size - 1]
    before, live = listing.stack[size - 1], listing.masks[size]
    intersect(parent, aim.live, live)
    least = _fewest_positives(criteria, aim, state[FLOOR], size)
    s.count_siblings(engine, rows, s.Question(live, least, parent, aim.negatives))
    for row in rows:
        p, n, gives, row[_ROW] = row[s.N_LIVE], row[s.N_AGAINST], row[_GIVES], -1
        if p < least:
            continue
        # Otherwise its parent, which is also a part, dominates it.
        is_better = n < before[N_NEGATIVES] or gives & ~before[GIVES] != 0
        if is_better and state[N_LISTED] < len(listing.covers):
            about, row[_ROW] = listing.about[state[N_LISTED]], state[N_LISTED]
            about[SIZE], about[N_POSITIVES], about[N_NEGATIVES], about[GIVES] = size, p, n, gives
            about[PART], about[BEST_SAVING] = row[s.PART], NO_FLOOR
            state[N_LISTED] += 1
        if (n > 0 or gives != needs) and has_hope(criteria, aim, state[FLOOR], p, size + 1):
            listing.marks[row[s.PART]] += 1
    recalling = task(_recall_some, (engine, rows, parent, listing.covers))
    share(meter, recalling, len(rows), 1 + 2048 // len(parent))
    meter[WORK] += len(rows) * (8 + len(parent) // 4)


@kernel
def _meet_children(
    engine: Engine,
    walk: Walk,
    listing: Listing,
    space: Space,
    criteria: Criteria,
    aim: Aim,
    depth: int,
) -> bool:
    """Find each child's part, and meet those that are new. False if the budget ran out."""
    literals, steps, meter = space.literals, walk.steps, engine.prover.meter
    rows = on_stack(s.most_siblings(len(aim.live)), s.N_COLUMNS)
    end, n_new, this_pass = steps[depth, r.QUEUE_END], 0, listing.state[PASS]
    for position in range(steps[depth, r.POSITION] + 1, end):
        part, work = _HAS_RIVAL, 0
        if not r.has_rival(walk, space.rivals, depth, position):
            part, work = _WAITS, 2
            if r.push(walk, literals, depth, position):
                part, work = part_of(engine, literals, walk.order[: depth + 1], -1), 4 + 2 * depth
            r.pop(walk, literals, depth + 1)
        listing.children[depth, position] = part
        if part > 0 and listing.marks[part] < this_pass:
            listing.marks[part], rows[n_new, s.PART] = this_pass, part
            rows[n_new, _GIVES] = steps[depth + 1, r.GIVES] & space.needs
            n_new += 1
        is_spent = spend(meter, work)
        if n_new and (n_new == len(rows) or position == end - 1 or is_spent):
            _meet(engine, listing, criteria, aim, rows[:n_new], depth + 1, space.needs)
            n_new, is_spent = 0, spend(meter, 0)
        if is_spent:
            listing.state[N_LISTED] *= meter[HALT] == 0
            return False
    return True


@late_entry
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
    literals, steps = space.literals, walk.steps
    state, stack, masks = listing.state, listing.stack, listing.masks
    copy(aim.examples, masks[0])
    stack[0, N_NEGATIVES], stack[0, GIVES] = count_both(aim.examples, aim.negatives), 0
    r.begin_bodies(walk, literals)
    if not _meet_children(engine, walk, listing, space, criteria, aim, 0):
        return False
    roots = walk.roots[: steps[0, r.QUEUE_END]]
    for literal in roots:
        walk.is_queued[literal] = 0
    for root in range(len(roots)):
        # A root stays marked as queued, so no later part holds it and none is met twice.
        steps[0, r.QUEUE_END] = 0
        r.enqueue(walk, 0, roots[root])
        depth, position = 0, 0
        while depth > 0 or position == 0:
            if position == steps[depth, r.QUEUE_END]:
                position = steps[depth, r.POSITION] + 1
                r.pop(walk, literals, depth)
                depth -= 1
                continue
            part = listing.children[depth, position if depth else root]
            goes_on = part == _WAITS or (part > 0 and listing.marks[part] > state[PASS])
            if not goes_on or (depth + 1 == length and state[PARTS_CUT]):
                position += 1
                continue
            r.push(walk, literals, depth, position)
            depth, position = depth + 1, position + 1
            r.reach(walk, literals, depth, True)
            if depth == length or position == steps[depth, r.QUEUE_END]:
                state[PARTS_CUT] |= position < steps[depth, r.QUEUE_END]
                r.pop(walk, literals, depth)
                depth -= 1
                continue
            if part == _WAITS:
                copy(masks[depth - 1], masks[depth])
                copy(stack[depth - 1], stack[depth])
            else:
                recall(engine, part, masks[depth - 1], masks[depth])
                stack[depth, N_NEGATIVES] = count_both(masks[depth], aim.negatives)
                stack[depth, GIVES] = steps[depth, r.GIVES]
            if not _meet_children(engine, walk, listing, space, criteria, aim, depth):
                return False
    return bool(state[N_LISTED] < len(listing.covers))
