"""The classic search as one kernel: best first over a bottom clause, up to a number of nodes."""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import siblings as s
from ilpbridge.cover.bits import Bits, copy, count_both
from ilpbridge.cover.jit import (
    Floats,
    IntRows,
    Ints,
    LongRows,
    inlined,
    kernel,
    late_entry,
    shared,
)
from ilpbridge.cover.lanes import on_stack
from ilpbridge.cover.meter import HALT, spend
from ilpbridge.cover.parts import Engine, component, part_of, recall
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn import refinement as r
from ilpbridge.learn.refinement import Space, Walk
from ilpbridge.learn.scores import Criteria, is_acceptable, score
from ilpbridge.task.settings import SEARCHES

MAX_NODES = 4_000_000
BREADTH_FIRST, BEST_FIRST, DEPTH_FIRST = range(len(SEARCHES))
# Heads for clauses within a tight noise limit, where the best scores lead to none.
PUREST_FIRST = len(SEARCHES)
_PARENT, _POSITION, _PART, _DEPTH, _N_POSITIVES = range(5)


class Target(NamedTuple):
    """The examples that count for a search. All of them fit the head."""

    positives: Bits
    negatives: Bits


class Agenda(NamedTuple):
    nodes: IntRows
    ranks: Floats
    heap: Ints
    path: Ints
    masks: LongRows
    best: Ints  # the length of the best body, or -1, and then its literals


def new_agenda(n_words: int) -> Agenda:
    return Agenda(
        nodes=np.zeros((MAX_NODES + 1, 5), dtype=np.int32),
        ranks=np.zeros(MAX_NODES + 1),
        heap=np.zeros(MAX_NODES + 1, dtype=np.int32),
        path=np.zeros(MAX_BODY, dtype=np.int32),
        masks=np.zeros((2, n_words), dtype=np.int64),
        best=np.zeros(MAX_BODY + 1, dtype=np.int32),
    )


@shared
def rank(strategy: int, value: float, depth: int) -> float:
    """The lowest is expanded first."""
    if strategy in (BEST_FIRST, PUREST_FIRST):
        return depth * 1e-9 - value
    return (depth if strategy == BREADTH_FIRST else -depth) - value / (2 * (1 + abs(value)))


@inlined
def _precedes(ranks: Floats, first: int, second: int) -> bool:
    return bool(ranks[first] < ranks[second] or (ranks[first] == ranks[second] and first < second))


@kernel
def _insert(heap: Ints, ranks: Floats, size: int, node: int) -> None:
    while size > 0 and _precedes(ranks, node, heap[(size - 1) // 2]):
        heap[size] = heap[(size - 1) // 2]
        size = (size - 1) // 2
    heap[size] = node


@kernel
def _take_first(heap: Ints, ranks: Floats, size: int) -> int:
    first, last, hole = heap[0], heap[size - 1], 0
    while 2 * hole + 1 < size - 1:
        child = 2 * hole + 1
        if child + 1 < size - 1 and _precedes(ranks, heap[child + 1], heap[child]):
            child += 1
        if _precedes(ranks, last, heap[child]):
            break
        heap[hole], hole = heap[child], child
    heap[hole] = last
    return first


@inlined
def _fewest_positives(criteria: Criteria, most: int, size: int, to_beat: float) -> int:
    """With which a clause of this size may be good enough, or else more than `most`."""
    low, high = criteria.minpos, most + 1
    while low < high:
        middle = (low + high) // 2
        if score(criteria, middle, 0, size) > to_beat:
            high = middle
        else:
            low = middle + 1
    return low


@inlined
def _next_children(
    engine: Engine,
    walk: Walk,
    space: Space,
    depth: int,
    position: int,
    children: LongRows,
    rows: LongRows,
) -> tuple[int, int, int]:
    """Write as many children as fit, from `position` on, and a row for each part that they change.

    Returns the next position, and the numbers of children and of rows.
    """
    literals, order, n_children, n_rows = space.literals, walk.order[: depth + 1], 0, 0
    while position < walk.steps[depth, r.QUEUE_END]:
        if not r.has_rival(walk, space.rivals, depth, position):
            if n_children == len(children):
                break
            r.push(walk, literals, depth, position)
            part = part_of(engine, literals, order, component(walk.outputs, literals, order, depth))
            r.pop(walk, literals, depth + 1)
            rows[n_rows, s.PART], row, child = part, 0, children[n_children]
            while rows[row, s.PART] != part:
                row += 1
            child[0], child[1], child[2] = position, row, walk.steps[depth + 1, r.GIVES]
            n_children, n_rows = n_children + 1, max(n_rows, row + 1)
        position += 1
    spend(engine.prover.meter, n_children * (10 + 2 * depth + len(engine.negatives) // 8))
    return position, n_children, n_rows


@late_entry
def search_agenda(
    engine: Engine,
    walk: Walk,
    agenda: Agenda,
    space: Space,
    criteria: Criteria,
    target: Target,
    strategy: int,
    max_nodes: int,
    to_beat: float,
) -> bool:
    """Leave the best acceptable body in `agenda.best`. True if the search ran to its end."""
    nodes, literals, meter = agenda.nodes, space.literals, engine.prover.meter
    positives, negatives = agenda.masks[0], agenda.masks[1]
    rows = on_stack(s.most_siblings(len(positives)), s.N_COLUMNS)
    children = on_stack(len(rows), 3)  # a position, its row and its outputs
    r.begin_bodies(walk, literals)
    p = count_both(target.positives, target.positives)
    n = count_both(target.negatives, target.negatives)
    agenda.best[0] = -1
    if space.needs == 0 and is_acceptable(criteria, p, n) and score(criteria, p, n, 1) > to_beat:
        agenda.best[0], to_beat = 0, score(criteria, p, n, 1)
    nodes[0, _DEPTH], nodes[0, _N_POSITIVES], agenda.heap[0] = 0, p, 0
    n_stored, n_built, n_open, standing = 1, 1, min(1, criteria.max_body), 0
    while n_open:
        node = _take_first(agenda.heap, agenda.ranks, n_open)
        n_open -= 1
        depth = nodes[node, _DEPTH]
        if score(criteria, nodes[node, _N_POSITIVES], 0, depth + 2) <= to_beat:
            continue
        copy(target.positives, positives)
        copy(target.negatives, negatives)
        ancestor = node
        for step in range(depth - 1, -1, -1):
            agenda.path[step] = nodes[ancestor, _POSITION]
            recall(engine, nodes[ancestor, _PART], positives, positives)
            recall(engine, nodes[ancestor, _PART], negatives, negatives)
            ancestor = nodes[ancestor, _PARENT]
        r.retrace(walk, literals, standing, agenda.path[:depth], True)
        standing = depth
        position = walk.steps[depth, r.POSITION] + 1
        while position < walk.steps[depth, r.QUEUE_END]:
            room = min(len(rows), max_nodes - n_built)
            position, n_children, n_rows = _next_children(
                engine, walk, space, depth, position, children[: max(room, 0)], rows
            )
            n_built += n_children
            if meter[HALT]:
                return False
            if n_rows:
                least = _fewest_positives(criteria, nodes[node, _N_POSITIVES], depth + 2, to_beat)
                question = s.Question(positives, least, negatives, negatives)
                s.count_siblings(engine, rows[:n_rows], question)
            for place, row, gives in children[:n_children]:
                p, n = rows[row, s.N_LIVE], rows[row, s.N_AGAINST]
                if p < criteria.minpos or score(criteria, p, 0, depth + 2) <= to_beat:
                    continue
                value, is_complete = score(criteria, p, n, depth + 2), not space.needs & ~gives
                if is_complete and value > to_beat and is_acceptable(criteria, p, n):
                    agenda.best[0], to_beat = depth + 1, value
                    for step in range(depth):
                        agenda.best[1 + step] = walk.order[step]
                    agenda.best[1 + depth] = walk.queue[place]
                if depth + 1 < criteria.max_body and (n > 0 or not is_complete):
                    own = nodes[n_stored]
                    own[_PARENT], own[_POSITION], own[_PART] = node, place, rows[row, s.PART]
                    own[_DEPTH], own[_N_POSITIVES] = depth + 1, p
                    if strategy == PUREST_FIRST:
                        value = p / (p + n + 2 * (depth + 2) + 16)
                    agenda.ranks[n_stored] = rank(strategy, value, depth + 1)
                    _insert(agenda.heap, agenda.ranks, n_open, n_stored)
                    n_stored, n_open = n_stored + 1, n_open + 1
            if spend(meter, 0) or (room <= 0 and position < walk.steps[depth, r.QUEUE_END]):
                return False
    return True
