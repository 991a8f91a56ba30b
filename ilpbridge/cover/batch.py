"""A body's bindings, kept so that all its children can be scored from them.

Level `k` holds a row for each way to prove the first `k` literals, example by
example, with the positives first. Of examples that have the same bindings, only a
leader need have rows. Each row has a hash that is a product over its
variables, so the hash of a whole level is a sum that needs no rows to be stored.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import tables as t
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel, trailing_zeros
from ilpbridge.cover.join import Prover, look_up
from ilpbridge.cover.keys import mix, mix_all
from ilpbridge.cover.lanes import Own, own_zeros
from ilpbridge.cover.meter import ANSWER, HALT, WORK, call_host, spend
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.sieve import Sieve, bit_of, forget, new_sieve, sift
from ilpbridge.cover.tables import (
    ARITY,
    CALLED,
    KIND,
    N_MISSES,
    PROLOG_ONLY,
    TRUTHS,
    WHOLE,
    Tables,
    table_for,
)

# The columns of `Batch.levels`. N_ROWS is -1 if the level is not to be had.
# N_LOST counts the negatives' rows of the level before that lead to none.
# GAP is how many rows the next level is to leave alone after these.
LITERAL, START, N_ROWS, N_POSITIVE_ROWS, N_POSITIVES, N_LOST, DIGEST, GAP = range(8)
LEVEL_COLUMNS = 8
_MAX_CELLS = 1 << 23
# Past this many, the join is quicker, since it stops at each first proof.
_ROWS_PER_EXAMPLE = 1000
_WEIGHT_SLOTS = 1 << 12


class Batch(NamedTuple):
    rows: IntRows  # each variable's value, and then the example
    hashes: Longs
    levels: Own[LongRows]
    weights: Own[LongRows]  # pairs of a pattern and its `_weight`
    sieve: Sieve
    covered: Own[Bits]  # the leaders that the level last described covers
    n_led: Ints  # for each leader, the examples that it stands for, with itself
    followers: IntRows  # their number, and then each with its leader


def new_batch(tables: Tables, n_variables: int, n_examples: int) -> Batch:
    n_rows = _MAX_CELLS // (n_variables + 1)
    return Batch(
        np.zeros((n_rows, n_variables + 1), dtype=np.int32),
        np.zeros(n_rows, dtype=np.int64),
        own_zeros(np.int64, MAX_BODY + 2, LEVEL_COLUMNS),
        own_zeros(np.int64, _WEIGHT_SLOTS, 2),
        new_sieve(tables, n_rows),
        own_zeros(np.int64, -(-n_examples // 64)),
        np.zeros(n_examples, dtype=np.int32),
        np.zeros((1 + n_examples, 2), dtype=np.int32),
    )


@inlined
def _factor(variable: int, value: int) -> int:
    return mix(variable, value) | 1


@kernel
def start(batch: Batch, slots: IntRows, leaders: Ints, positives: Bits) -> None:
    """Fill level 0 with a row for each leader. An example without one takes no part."""
    level, followers, n_rows = batch.levels[0], batch.followers, 0
    followers[0, 0] = 0
    for example, leader in enumerate(leaders):
        batch.n_led[example] = leader == example
        if 0 <= leader < example:
            batch.n_led[leader] += 1
            followers[0, 0] += 1
            followers[followers[0, 0], 0], followers[followers[0, 0], 1] = example, leader
    for side in range(2):
        level[N_POSITIVE_ROWS] = n_rows
        for example in range(len(leaders)):
            is_on_side = (positives[example >> 6] >> (example & 63) & 1) != side
            if is_on_side and batch.n_led[example] and n_rows < len(batch.rows):
                for column in range(slots.shape[1]):
                    batch.rows[n_rows, column] = slots[example, column]
                batch.rows[n_rows, -1], batch.hashes[n_rows] = example, _factor(-1, example)
                n_rows += 1
    level[START], level[N_ROWS] = 0, n_rows if n_rows < len(batch.rows) else -1
    batch.levels[1, LITERAL] = -1
    forget(batch.sieve)
    level[DIGEST] += 1  # which voids the weights, since the tables may have been emptied


@kernel
def spread(batch: Batch, meter: Longs, covered: Bits) -> None:
    """Add to a set of leaders the examples that they lead."""
    for example, leader in batch.followers[1 : 1 + batch.followers[0, 0]]:
        covered[example >> 6] |= (covered[leader >> 6] >> (leader & 63) & 1) << (example & 63)
    meter[WORK] += batch.followers[0, 0] // 8


@inlined
def _weight(batch: Batch, cells: Ints, targets: Ints, pattern: int) -> int:
    """What some answers multiply a row's hash by. `pattern` is a hash of both arrays' places."""
    memo = batch.weights[pattern >> 40 & (_WEIGHT_SLOTS - 1)]
    if memo[0] != pattern:
        weight = 0
        for cell in range(0, len(cells), len(targets)):
            product = 1
            for position in range(len(targets)):
                product *= _factor(targets[position], cells[cell + position])
            weight += product
        memo[0], memo[1] = pattern, weight
    return memo[1]


@inlined
def _store(batch: Batch, row: int, target: int, cells: Ints, n_found: int, targets: Ints) -> None:
    """Copy a row from `target` on, once for each answer."""
    rows = batch.rows
    for found in range(n_found):
        product, copy = batch.hashes[row], rows[target + found]
        for column in range(len(copy)):
            copy[column] = rows[np.uint64(row), column]
        for position in range(len(targets)):
            value = cells[found * len(targets) + position]
            copy[targets[position]] = value
            product *= _factor(targets[position], value)
        batch.hashes[target + found] = product


@kernel
def _extend_side(
    prover: Prover,
    batch: Batch,
    depth: int,
    relation: int,
    sources: Ints,
    targets: Ints,
    side: int,
    keeps_rows: bool,
) -> int:
    """Add to the next level what the positives' rows, or the negatives', lead to.

    Returns how many examples they cover, or -1 if that is in doubt or there is no room.
    """
    tables, meter, rows, picked = prover.tables, prover.meter, batch.rows, batch.sieve.picked
    parent, level, key = batch.levels[depth], batch.levels[depth + 1], tables.key
    kind, truths = tables.relations[relation, KIND], tables.relations[relation, TRUTHS]
    start = parent[START] + side * parent[N_POSITIVE_ROWS]
    end = parent[START] + parent[N_ROWS if side else N_POSITIVE_ROWS]
    covered, level[N_LOST] = batch.covered, end - start
    width, is_sifted = len(targets), kind == WHOLE and len(targets) == 0
    if is_sifted:
        end = sift(batch.sieve, tables, meter, rows, start, end, sources, side)
    how, bit, pattern = (
        CALLED if width and kind != WHOLE else kind,
        bit_of(relation),
        mix(batch.levels[0, DIGEST], mix_all(targets)),
    )
    # The work must not depend on what this lane remembers. A weight counts if it is one of many.
    n_facts, n_weighed = tables.relations[relation, t.N_ROWS], 0
    n_out, digest, n_examples, last_example, doubt = level[N_ROWS], 0, 0, -1, 0
    most_rows = _ROWS_PER_EXAMPLE * (batch.levels[0, N_ROWS] + batch.followers[0, 0])
    first, n_found, weight, n_seen, n_asked, n_kept = 0, 0, 1, 0, 0, 0
    for place in range(start, end):
        if is_sifted and not picked[np.uint64(place), 1] & bit:
            continue
        row = picked[np.uint64(place), 0] if is_sifted else place
        values, is_new = rows[np.uint64(row)], n_seen == 0
        n_seen += 1
        for position in range(len(sources)):
            source = sources[position]
            value = values[source] if source >= 0 else ~source
            is_new |= key[1 + position] != value
            key[1 + position] = value
        if is_new:  # neighbouring rows often ask the same
            first, n_found, unsure = look_up(tables, meter, how, truths, 1 + len(sources))
            doubt, n_asked = max(doubt, unsure), n_asked + 1
            if width and n_found:
                cells = tables.cells[first : first + n_found * width]
                weight = _weight(batch, cells, targets, mix(pattern, first))
                n_weighed += len(cells) // 4 * (2 * n_facts > n_found * _WEIGHT_SLOTS)
        if n_found == 0:
            continue
        if values[-1] != last_example:
            last_example, n_examples = values[-1], n_examples + batch.n_led[values[-1]]
            covered[last_example >> 6] |= 1 << (last_example & 63)
        digest += batch.hashes[np.uint64(row)] * weight
        if keeps_rows:
            target = level[START] + n_out
            if target + n_found > len(rows) or n_out > most_rows:
                doubt = 1
                break
            _store(batch, row, target, tables.cells[first:], n_found, targets)
        n_out, n_kept = n_out + n_found, n_kept + 1
    n_stored = keeps_rows * (n_out - level[N_ROWS])
    meter[WORK] += n_weighed
    spend(meter, 5 + (end - start) // 16 + (n_seen + n_asked + n_stored) // 2 + len(covered) // 16)
    level[N_ROWS], level[DIGEST] = n_out, level[DIGEST] + digest
    level[N_LOST] -= n_kept
    return -1 if doubt else n_examples


@kernel
def extend(
    prover: Prover,
    batch: Batch,
    depth: int,
    literal: Ints,
    bound: int,
    least: int,
    keeps_rows: bool,
) -> bool:
    """Describe in level `depth + 1` what one more literal makes of level `depth`.

    `bound` has a bit for each variable with a value. If fewer than `least` positives
    remain, the negatives are not tried. False if only the join can answer.
    """
    tables, meter, plan, relation = prover.tables, prover.meter, prover.plan, literal[0]
    parent, level, about = batch.levels[depth], batch.levels[depth + 1], tables.relations[relation]
    level[LITERAL], level[START] = -1, parent[START] + parent[N_ROWS] + parent[GAP]
    while parent[N_ROWS] >= 0 and about[KIND] != PROLOG_ONLY and not meter[HALT]:
        n_keys, width = 0, 0
        for slot in range(about[ARITY]):
            arg = literal[1 + slot]
            plan.bound[slot] = arg < 0 or bound >> arg & 1
            if plan.bound[slot]:
                plan.sources[0, n_keys] = arg
                n_keys += 1
            else:
                plan.targets[0, width] = arg
                width += 1
        sources, targets = plan.sources[0, :n_keys], plan.targets[0, :width]
        table = table_for(tables, meter, relation, plan.bound)
        for word in range(len(batch.covered)):
            batch.covered[word] = 0
        level[N_ROWS], level[DIGEST], n_examples = 0, 0, least
        for side in range(2):
            level[N_POSITIVE_ROWS], level[N_POSITIVES] = level[N_ROWS], n_examples
            if n_examples >= least:
                tables.key[0] = table
                n_examples = _extend_side(
                    prover, batch, depth, relation, sources, targets, side, keeps_rows
                )
        if keeps_rows:
            forget(batch.sieve)
        if tables.used[N_MISSES]:
            call_host(meter, ANSWER, 0)
        elif n_examples < 0 or meter[HALT]:
            break
        else:
            return True
    level[N_ROWS] = -1
    return False


@inlined
def _agree(rows: IntRows, first: int, second: int, variables: int) -> bool:
    is_same = rows[first, -1] == rows[second, -1]
    while variables and is_same:
        variable = trailing_zeros(variables)
        is_same = rows[first, variable] == rows[second, variable]
        variables &= variables - 1
    return bool(is_same)


@kernel
def keeps_negatives(batch: Batch, shallow: int, deep: int, bound: int) -> bool:
    """Whether each row of a negative at one level, which binds `bound`, leads to a deeper row."""
    above, below = batch.levels[shallow], batch.levels[deep]
    row, end = below[START] + below[N_POSITIVE_ROWS], below[START] + below[N_ROWS]
    for source in range(above[START] + above[N_POSITIVE_ROWS], above[START] + above[N_ROWS]):
        first = row
        while row < end and _agree(batch.rows, source, row, bound):
            row += 1
        if row == first:
            return False
    return True
