"""The kernel that grows a tree, as far down as one frame of cases and tests serves."""

import math
from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import contains, copy
from ilpbridge.cover.jit import (
    FloatRows,
    Ints,
    LongRows,
    Longs,
    inlined,
    kernel,
    late_entry,
    trailing_zeros,
)
from ilpbridge.cover.keys import mix
from ilpbridge.learn.trees import choice
from ilpbridge.learn.trees.candidates import END, IS_INERT, START, VIEW, Tests
from ilpbridge.learn.trees.choice import ERRORS, IMPURITY, N_CASES, Growth, Totals
from ilpbridge.learn.trees.frames import Cases
from ilpbridge.learn.trees.splits import FAILING, GAIN, N_CUTS, PASSING, YES_WEIGHT

# The columns of `Nodes.about`. A node's cases are those from LOW to HIGH in `order`, and once it is
# split, those before MIDDLE pass its TEST. Its KEY seeds its draws, and follows from its path
# alone. ABOVE is its parent.
LOW, MIDDLE, HIGH, DEPTH, STATE, TEST, KEY, ABOVE = range(8)
# A node is NEW until it is looked at. One that has GROWN took a test that is not inert. That and an
# OPEN one need a frame of their own.
NEW, LEAF, TOO_DEEP, WAITING, SPLIT, OPEN, GROWN = range(7)
# The cells of `Nodes.counts`. N_TO_SCORE is 0 unless the caller has been asked to score a node.
N_NODES, N_SEEN, N_WAITING, N_TO_SCORE = range(4)
# In `Nodes.scores`, the share of the node's impurity that its test gains.
SHARE = YES_WEIGHT

_WORK_PER_CALL = 20_000_000


class Sizes(NamedTuple):
    """The most `nodes` in a frame, and the words and cells of tests that are worth more."""

    nodes: int
    for_frame: int
    for_threads: int


SIZES = Sizes(nodes=4096, for_frame=30_000, for_threads=50_000)


class Nodes(NamedTuple):
    """Of one frame. `placed` mirrors `order`, with the numbers that the cases have in the task."""

    sizes: Sizes
    counts: Longs
    about: LongRows
    scores: FloatRows  # of its test
    alive: LongRows  # a bitset of the tests that may still split it
    waiting: Ints
    order: Ints
    placed: Ints
    spare: Ints  # scratch, by row
    marks: Ints  # the same


def new_nodes(placed: Ints, n_tests: int, depth: int, key: int) -> Nodes:
    n_cases, room = len(placed), min(SIZES.nodes, 2 * len(placed) + 1)
    nodes = Nodes(
        SIZES,
        np.array([1, 0, 0, 0]),
        np.empty((room, 1 + ABOVE), np.int64),
        np.empty((room, 1 + FAILING)),
        np.empty((room, 1 + n_tests // 64), np.int64),
        np.empty(room, np.int32),
        np.arange(n_cases, dtype=np.int32),
        placed,
        np.empty(n_cases, np.int32),
        np.zeros(n_cases, np.int32),
    )
    nodes.about[0] = 0, 0, n_cases, depth, NEW, 0, key, 0
    nodes.alive[0], nodes.alive[0, -1] = -1, (1 << n_tests % 64) - 1
    return nodes


def size(nodes: Nodes, node: int) -> int:
    return int(nodes.about[node, HIGH] - nodes.about[node, LOW])


@kernel
def _look_at(
    cases: Cases, tests: Tests, growth: Growth, nodes: Nodes, totals: Totals, node: int
) -> tuple[int, int]:
    """Say what becomes of a node, or else get its tests ready. Returns their number and work."""
    about = nodes.about[node]
    members = nodes.order[about[LOW] : about[HIGH]]
    choice.add_up(cases, members, growth.heuristic, totals)
    is_small = totals.figures[N_CASES] < 2 * growth.minimal_cases
    if is_small or totals.figures[IMPURITY] <= 0 or totals.figures[ERRORS] <= growth.spared:
        about[STATE] = LEAF
    elif about[DEPTH] >= growth.max_depth:
        about[STATE] = TOO_DEEP
    if about[STATE] != NEW:
        return 0, len(members)
    n_chosen, size, n_bits, views = 0, len(nodes.order), 0, 0
    for word in range(nodes.alive.shape[1]):
        rest = nodes.alive[node, word]
        while rest:
            test, own = 64 * word + trailing_zeros(rest), totals.scores[n_chosen]
            view, start, end = (
                tests.about[test, VIEW],
                tests.about[test, START],
                tests.about[test, END],
            )
            size += end - start if end >= 0 else cases.sizes[view] >> 6
            n_bits += min(len(members), cases.sizes[view]) if end < 0 else 0
            views |= 1 << min(view, 63)
            own[GAIN], own[YES_WEIGHT], own[N_CUTS] = 0.0, 0.0, 0.0
            if growth.share < 1 and mix(about[KEY], 2 + n_chosen) & 0xFFFF >= 65536 * growth.share:
                own[N_CUTS] = -1
            totals.chosen[n_chosen] = test
            n_chosen, rest = n_chosen + 1, rest & (rest - 1)
    is_full = nodes.counts[N_NODES] + 2 * (nodes.counts[N_WAITING] + 1) > len(nodes.about)
    if not n_chosen:
        about[STATE] = LEAF
    elif is_full or (3 * len(members) <= len(nodes.order) and size > nodes.sizes.for_frame):
        about[STATE] = OPEN
        return 0, len(members)
    for view in range(len(cases.sizes)):
        if views >> min(view, 63) & 1:
            choice.gather(cases, members, view, totals)
    return n_chosen, int((size + n_bits // 8) * growth.share)


@kernel
def _choose(
    cases: Cases,
    tests: Tests,
    growth: Growth,
    nodes: Nodes,
    totals: Totals,
    node: int,
    n_chosen: int,
) -> None:
    """Once its tests are scored, have a node wait with the best, or make it a leaf."""
    found = choice.best(tests, growth, totals, n_chosen)
    if found < 0 and growth.share < 1:
        for own in totals.scores[:n_chosen]:
            own[N_CUTS] += own[N_CUTS] < 0
        choice.score(cases, tests, growth, totals, n_chosen, 0, 1)
        found = choice.best(tests, growth, totals, n_chosen)
    nodes.about[node, STATE] = LEAF if found < 0 else WAITING
    if found < 0:
        return
    nodes.about[node, TEST] = totals.chosen[found]
    for cell in range(1 + FAILING):
        nodes.scores[node, cell] = totals.scores[found, cell]
    nodes.scores[node, SHARE] = totals.scores[found, GAIN] / totals.figures[IMPURITY]
    for place in range(n_chosen):
        test = totals.chosen[place]
        nodes.alive[node, test >> 6] ^= (totals.scores[place, N_CUTS] == 0) << (test & 63)
    nodes.waiting[nodes.counts[N_WAITING]] = node
    nodes.counts[N_WAITING] += 1


@inlined
def _mark_passing(cases: Cases, tests: Tests, nodes: Nodes, node: int, mark: int) -> None:
    """Mark the rows that pass a threshold. Those of no weight in its gap go to the nearer side.

    The gap narrows to exclude them, so that any cut in it agrees.
    """
    about, score = nodes.about[node], nodes.scores[node]
    test = tests.about[about[TEST]]
    for case in nodes.order[about[LOW] : about[HIGH]]:
        nodes.marks[cases.row_of[test[VIEW], case]] = -mark
    middle = score[PASSING] / 2 + score[FAILING] / 2
    for position in range(test[START], test[END]):
        row, height = tests.rows[position], tests.heights[position]
        if nodes.marks[row] == -mark:
            if not (height >= score[PASSING] or height > middle):
                score[FAILING] = height
                return
            nodes.marks[row], score[PASSING] = mark, min(height, score[PASSING])


@kernel
def _split(cases: Cases, tests: Tests, nodes: Nodes, node: int) -> None:
    about, mark = nodes.about[node], 1 + node
    test, members = tests.about[about[TEST]], nodes.order[about[LOW] : about[HIGH]]
    if test[END] >= 0:
        _mark_passing(cases, tests, nodes, node, mark)
    row_of, cover, n_yes = cases.row_of[test[VIEW]], tests.words[test[START] :], 0
    for place in range(len(members)):
        case = members[place]
        passes = (
            nodes.marks[row_of[case]] == mark if test[END] >= 0 else contains(cover, row_of[case])
        )
        members[n_yes] = nodes.spare[place - n_yes] = case
        n_yes += passes
    for place in range(len(members)):
        if place >= n_yes:
            members[place] = nodes.spare[place - n_yes]
        nodes.placed[about[LOW] + place] = cases.keys[members[place]]
    about[STATE], about[MIDDLE] = SPLIT, about[LOW] + n_yes
    for side in range(2):
        branch = nodes.counts[N_NODES]
        own, nodes.counts[N_NODES] = nodes.about[branch], branch + 1
        own[LOW], own[HIGH], own[DEPTH] = about[LOW + side], about[MIDDLE + side], about[DEPTH] + 1
        own[STATE] = NEW if side or test[IS_INERT] else GROWN
        own[KEY], own[ABOVE] = mix(about[KEY], side), node
        copy(nodes.alive[node], nodes.alive[branch])


@late_entry
def grow(
    cases: Cases,
    tests: Tests,
    growth: Growth,
    nodes: Nodes,
    totals: Totals,
    floor: float,
    most: int,
) -> tuple[int, float]:
    """Make at `most` so many splits, for a while. Returns how many, and the next one's urgency.

    That is -1 if the frame is done. With `max_leaves` it is the gain, no split is made below the
    `floor`, and none while a node waits for a frame. If N_TO_SCORE is then set, the caller must
    score that many tests, and call again.
    """
    counts, n_splits, work, is_in_turn = nodes.counts, 0, 0, True
    while n_splits < most:
        while counts[N_SEEN] < counts[N_NODES]:
            node, n_chosen = counts[N_SEEN], counts[N_TO_SCORE]
            if not n_chosen:
                n_chosen, size = _look_at(cases, tests, growth, nodes, totals, node)
                if n_chosen > 1 and len(totals.sides) > 1 and size > nodes.sizes.for_threads:
                    counts[N_TO_SCORE] = n_chosen
                    return n_splits, math.inf
                if n_chosen:
                    choice.score(cases, tests, growth, totals, n_chosen, 0, 1)
                work += size
            if n_chosen:
                _choose(cases, tests, growth, nodes, totals, node, n_chosen)
            counts[N_SEEN], counts[N_TO_SCORE] = node + 1, 0
            is_in_turn &= not growth.max_leaves or nodes.about[node, STATE] < OPEN
        last = place = counts[N_WAITING] - 1
        if last < 0:
            return n_splits, -1.0
        for other in range(last if growth.max_leaves else 0):
            if nodes.scores[nodes.waiting[other], GAIN] > nodes.scores[nodes.waiting[place], GAIN]:
                place = other
        node = nodes.waiting[place]
        urgency = nodes.scores[node, GAIN] if growth.max_leaves else 0.0
        if urgency < floor or not is_in_turn or work > _WORK_PER_CALL:
            return n_splits, urgency
        nodes.waiting[place], counts[N_WAITING] = nodes.waiting[last], last
        _split(cases, tests, nodes, node)
        n_splits += 1
    return n_splits, -1.0
