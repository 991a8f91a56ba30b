"""Describing many children of a body from its bindings, on all the threads at hand."""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.batch import LEVEL_COLUMNS, N_POSITIVES, N_ROWS, Batch, extend
from ilpbridge.cover.bits import copy
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel
from ilpbridge.cover.join import Prover
from ilpbridge.cover.lanes import task
from ilpbridge.cover.meter import HALT, WORK, spend
from ilpbridge.cover.sieve import forget
from ilpbridge.cover.team import share

_MOST_CHILDREN, _LONGEST_RUN = 256, 32
_ROWS_AT_ONCE = 1 << 24  # the clock is not read meanwhile
_ROWS_TO_SHARE = 4000
_WORK = LEVEL_COLUMNS


class Children(NamedTuple):
    literals: Ints
    runs: Ints  # where those over the same variables begin; they share a sifting
    levels: LongRows  # as in the batch, and then the work
    covers: LongRows


def new_children(n_words: int) -> Children:
    most = max(8, min(_MOST_CHILDREN, (1 << 20) // n_words))
    return Children(
        np.zeros(most, dtype=np.int32),
        np.zeros(most + 1, dtype=np.int32),
        np.zeros((most, LEVEL_COLUMNS + 1), dtype=np.int64),
        np.zeros((most, n_words), dtype=np.int64),
    )


@inlined
def most_children(children: Children, n_rows: int) -> int:
    return max(8, min(len(children.literals), _ROWS_AT_ONCE // max(1, n_rows)))


@kernel
def _describe_some(
    start: int,
    end: int,
    prover: Prover,
    batch: Batch,
    children: Children,
    levels: LongRows,
    literals: IntRows,
    asked: tuple[int, int, int],
) -> None:
    (depth, bound, least), meter = asked, prover.meter
    copy(levels[0], batch.levels[0])
    copy(levels[depth], batch.levels[depth])
    for run in range(start, end):
        forget(batch.sieve)
        for child in range(children.runs[run], children.runs[run + 1]):
            meter[WORK], meter[HALT], level = 0, 0, children.levels[child]
            extend(prover, batch, depth, literals[children.literals[child]], bound, least, False)
            copy(batch.levels[depth + 1], level[:_WORK])
            level[_WORK] = meter[WORK]
            if level[N_POSITIVES] >= least:
                copy(batch.covered, children.covers[child])


@kernel
def describe(
    prover: Prover,
    batch: Batch,
    children: Children,
    literals: IntRows,
    uses: Longs,
    n_children: int,
    asked: tuple[int, int, int],
) -> None:
    """What `extend` would say of each child, if `asked` with this depth, `bound` and `least`."""
    runs, chosen, n_runs = children.runs, children.literals, 0
    for child in range(n_children):
        is_alike = child > 0 and uses[chosen[child]] == uses[chosen[child - 1]]
        if not is_alike or child == runs[n_runs - 1] + _LONGEST_RUN:
            runs[n_runs], n_runs = child, n_runs + 1
    runs[n_runs] = n_children
    is_worth = n_children * batch.levels[asked[0], N_ROWS] > _ROWS_TO_SHARE
    describing = task(_describe_some, (prover, batch, children, batch.levels, literals, asked))
    share(prover.meter, describing, n_runs, 1 if is_worth else n_runs)
    for child in range(n_children):
        spend(prover.meter, children.levels[child, _WORK])


@inlined
def take(batch: Batch, children: Children, child: int, depth: int, least: int) -> bool:
    """Put a described child in the batch, as `extend` would. False if that has yet to be done."""
    level = batch.levels[depth + 1]
    copy(children.levels[child], level)
    if level[N_POSITIVES] >= least:
        copy(children.covers[child], batch.covered)
    return bool(level[N_ROWS] >= 0)
