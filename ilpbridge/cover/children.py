"""Describing many children of a body from its bindings, on all the threads at hand.

One of them meanwhile finds the bindings of the sibling that is to be refined next.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.batch import (
    GAP,
    LEVEL_COLUMNS,
    LITERAL,
    N_POSITIVES,
    N_ROWS,
    START,
    Batch,
    extend,
)
from ilpbridge.cover.bits import Bits, copy
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel
from ilpbridge.cover.join import Prover
from ilpbridge.cover.lanes import task
from ilpbridge.cover.meter import HALT, WORK, spend
from ilpbridge.cover.sieve import forget
from ilpbridge.cover.team import share

_MOST_CHILDREN, _LONGEST_RUN = 256, 32
_ROWS_AT_ONCE = 1 << 24  # the clock is not read meanwhile
_ROWS_TO_SHARE = 2000
_WORK = LEVEL_COLUMNS


class Asked(NamedTuple):
    """As for `extend`. `before` marks the variables that are bound without the last literal."""

    depth: int
    bound: int
    least: int
    sibling: int  # the literal that is next to take its place, or -1
    before: int


class Children(NamedTuple):
    """The last of `levels` and `covers` is the sibling's."""

    literals: Ints
    runs: Ints  # where those over the same variables begin; they share a sifting
    levels: LongRows  # as in the batch, and then the work
    covers: LongRows


def new_children(n_words: int) -> Children:
    most = max(8, min(_MOST_CHILDREN, (1 << 20) // n_words))
    return Children(
        np.zeros(most, dtype=np.int32),
        np.zeros(most + 2, dtype=np.int32),
        np.zeros((most + 1, LEVEL_COLUMNS + 1), dtype=np.int64),
        np.zeros((most + 1, n_words), dtype=np.int64),
    )


@inlined
def most_children(children: Children, n_rows: int) -> int:
    return max(8, min(len(children.literals), _ROWS_AT_ONCE // max(1, n_rows)))


@inlined
def _gap(levels: LongRows, depth: int) -> int:
    """A sibling's rows go after those of the body, which are still in use."""
    body, parent = levels[depth], levels[depth - 1]
    return body[START] + body[N_ROWS] - parent[START] - parent[N_ROWS]


@kernel
def _describe_some(
    start: int,
    end: int,
    prover: Prover,
    batch: Batch,
    children: Children,
    levels: LongRows,
    literals: IntRows,
    asked: Asked,
) -> None:
    depth, meter = asked.depth, prover.meter
    for level in (0, max(0, depth - 1), depth):
        copy(levels[level], batch.levels[level])
    for run in range(start, end):
        forget(batch.sieve)
        for child in range(children.runs[run], children.runs[run + 1]):
            meter[WORK], meter[HALT], row = 0, 0, children.levels[child]
            literal = literals[children.literals[child]]
            extend(prover, batch, depth, literal, asked.bound, asked.least, False)
            copy(batch.levels[depth + 1], row[:_WORK])
            row[_WORK] = meter[WORK]
            if row[N_POSITIVES] >= asked.least:
                copy(batch.covered, children.covers[child])
        if children.runs[run] == children.runs[run + 1]:
            meter[WORK], meter[HALT], row = 0, 0, children.levels[-1]
            batch.levels[depth - 1, GAP] = _gap(levels, depth)
            extend(prover, batch, depth - 1, literals[asked.sibling], asked.before, 0, True)
            copy(batch.levels[depth], row[:_WORK])
            copy(batch.covered, children.covers[-1])
            batch.levels[depth - 1, GAP], row[LITERAL], row[_WORK] = 0, asked.sibling, meter[WORK]


@kernel
def describe(
    prover: Prover,
    batch: Batch,
    children: Children,
    literals: IntRows,
    uses: Longs,
    n_children: int,
    asked: Asked,
) -> None:
    """What `extend` would say of each child."""
    runs, chosen, n_runs = children.runs, children.literals, 0
    for child in range(n_children):
        is_alike = child > 0 and uses[chosen[child]] == uses[chosen[child - 1]]
        if not is_alike or child == runs[n_runs - 1] + _LONGEST_RUN:
            runs[n_runs], n_runs = child, n_runs + 1
    runs[n_runs] = runs[n_runs + 1] = n_children
    # Now and then a body is bound in its usual place, so that rows stay in the processor's cache.
    n_rows = batch.levels[asked.depth, N_ROWS]
    widest = min(16 * n_rows + (1 << 15), len(batch.rows) // 2)
    has_sibling = asked.sibling >= 0 and _gap(batch.levels, asked.depth) < widest
    n_runs += has_sibling  # as an empty one
    is_worth = (n_children + 4 * has_sibling) * n_rows > _ROWS_TO_SHARE
    describing = task(_describe_some, (prover, batch, children, batch.levels, literals, asked))
    share(prover.meter, describing, n_runs, 1 if is_worth else n_runs)
    for child in range(n_children):
        spend(prover.meter, children.levels[child, _WORK])
    prover.meter[WORK] += has_sibling * children.levels[-1, _WORK]


@inlined
def take_sibling(batch: Batch, children: Children, depth: int, covered: Bits) -> bool:
    """Put in the body's place the sibling that was bound ahead, with its leaders, if one was."""
    sibling = children.levels[-1]
    if sibling[N_ROWS] <= 0:
        return False
    copy(sibling, batch.levels[depth])
    copy(children.covers[-1], covered)
    batch.levels[depth + 1, LITERAL], sibling[N_ROWS] = -1, 0
    forget(batch.sieve)
    return True


@inlined
def take(batch: Batch, children: Children, child: int, depth: int, least: int) -> bool:
    """Put a described child in the batch, as `extend` would. False if that has yet to be done."""
    level = batch.levels[depth + 1]
    copy(children.levels[child], level)
    if level[N_POSITIVES] >= least:
        copy(children.covers[child], batch.covered)
    return bool(level[N_ROWS] >= 0)
