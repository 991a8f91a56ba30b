"""A body's bindings, kept so that all its children can be scored from them.

Level `k` holds a row for each way to prove the first `k` literals, example by
example, with the positives first. Each row has a hash that is a product over its
variables, so the hash of a whole level is a sum that needs no rows to be stored.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel, trailing_zeros
from ilpbridge.cover.join import Prover, look_up
from ilpbridge.cover.keys import mix
from ilpbridge.cover.meter import ANSWER, HALT, call_host, spend
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import (
    ARITY,
    CALLED,
    KIND,
    N_MISSES,
    PROLOG_ONLY,
    TRUTHS,
    WHOLE,
    table_for,
)

# The columns of `Batch.levels`. N_ROWS is -1 if the level is not to be had.
LITERAL, START, N_ROWS, N_POSITIVE_ROWS, DIGEST = range(5)
_MAX_CELLS = 1 << 23
# Past this many, the join is quicker, since it stops at each first proof.
_ROWS_PER_EXAMPLE = 1000


class Batch(NamedTuple):
    rows: IntRows  # each variable's value, and then the example
    hashes: Longs
    levels: LongRows


def new_batch(n_variables: int) -> Batch:
    n_rows = _MAX_CELLS // (n_variables + 1)
    return Batch(
        np.zeros((n_rows, n_variables + 1), dtype=np.int32),
        np.zeros(n_rows, dtype=np.int64),
        np.zeros((MAX_BODY + 2, 5), dtype=np.int64),
    )


@inlined
def _factor(variable: int, value: int) -> int:
    return mix(variable, value) | 1


@kernel
def start(batch: Batch, slots: IntRows, positives: Bits, negatives: Bits) -> None:
    """Fill level 0 with a row for each example."""
    level, n_rows = batch.levels[0], 0
    for side in range(2):
        examples = negatives if side else positives
        level[N_POSITIVE_ROWS] = n_rows
        for word in range(len(examples)):
            rest = examples[word]
            while rest and n_rows < len(batch.rows):
                example = 64 * word + trailing_zeros(rest)
                rest &= rest - 1
                for column in range(slots.shape[1]):
                    batch.rows[n_rows, column] = slots[example, column]
                batch.rows[n_rows, -1], batch.hashes[n_rows] = example, _factor(-1, example)
                n_rows += 1
    level[START], level[N_ROWS] = 0, n_rows if n_rows < len(batch.rows) else -1
    batch.levels[1, LITERAL] = -1


@kernel
def extend(
    prover: Prover,
    batch: Batch,
    depth: int,
    literal: Ints,
    bound: int,
    least: int,
    keeps_rows: bool,
    covered: Bits,
) -> bool:
    """Describe in level `depth + 1` what one more literal makes of level `depth`.

    `bound` has a bit for each variable with a value. If fewer than `least` positives
    remain, the negatives are not tried. False if only the join can answer.
    """
    tables, meter, plan, rows = prover.tables, prover.meter, prover.plan, batch.rows
    parent, level = batch.levels[depth], batch.levels[depth + 1]
    about, key, sources, targets = (
        tables.relations[literal[0]],
        tables.key,
        plan.sources[0],
        plan.targets[0],
    )
    level[N_ROWS], level[START] = -1, parent[START] + parent[N_ROWS]
    while parent[N_ROWS] >= 0 and about[KIND] != PROLOG_ONLY and not meter[HALT]:
        n_keys, width = 0, 0
        for slot in range(about[ARITY]):
            arg = literal[1 + slot]
            plan.bound[slot] = arg < 0 or bound >> arg & 1
            if plan.bound[slot]:
                sources[n_keys] = arg
                n_keys += 1
            else:
                targets[width] = arg
                width += 1
        how = CALLED if width and about[KIND] != WHOLE else about[KIND]
        key[0] = table_for(tables, meter, literal[0], plan.bound)
        for word in range(len(covered)):
            covered[word] = 0
        n_out, digest, n_examples, last_example, doubt = 0, 0, 0, -1, 0
        first, n_found, weight, n_seen = 0, 0, 0, 0
        boundary = parent[START] + parent[N_POSITIVE_ROWS]
        for row in range(parent[START], level[START] + 1):
            if row == boundary:
                level[N_POSITIVE_ROWS] = n_out
                if n_examples < least:
                    break
            if row == level[START]:
                break
            is_new = n_seen == 0
            n_seen += 1
            for position in range(n_keys):
                source = sources[position]
                value = rows[row, source] if source >= 0 else ~source
                is_new |= key[1 + position] != value
                key[1 + position] = value
            if is_new:  # neighbouring rows often ask the same
                first, n_found, unsure = look_up(tables, meter, how, about[TRUTHS], 1 + n_keys)
                doubt, weight = max(doubt, unsure), 0 if width else 1
                for cell in range(first, first + n_found * width, max(1, width)):
                    product = 1
                    for position in range(width):
                        product *= _factor(targets[position], tables.cells[cell + position])
                    weight += product
                n_seen += n_found * width // 2
            if n_found == 0:
                continue
            if rows[row, -1] != last_example:
                last_example, n_examples = rows[row, -1], n_examples + 1
                covered[last_example >> 6] |= 1 << (last_example & 63)
            digest += batch.hashes[row] * weight
            if keeps_rows:
                target = level[START] + n_out
                if (
                    target + n_found > len(rows)
                    or n_out > _ROWS_PER_EXAMPLE * batch.levels[0, N_ROWS]
                ):
                    return False
                for found in range(n_found):
                    product = batch.hashes[row]
                    for column in range(rows.shape[1]):
                        rows[target + found, column] = rows[row, column]
                    for position in range(width):
                        value = tables.cells[first + found * width + position]
                        rows[target + found, targets[position]] = value
                        product *= _factor(targets[position], value)
                    batch.hashes[target + found] = product
                n_seen += n_found
            n_out += n_found
        spend(meter, 10 + n_seen + len(covered) // 8)
        if tables.used[N_MISSES]:
            call_host(meter, ANSWER, 0)
        elif doubt:
            return False
        else:
            level[N_ROWS], level[DIGEST] = n_out, digest
            return not meter[HALT]
    return False
