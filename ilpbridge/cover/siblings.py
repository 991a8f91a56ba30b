"""Counting what several parts cover of the same examples, on all the threads at hand."""

from typing import NamedTuple

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import LongRows, Longs, inlined, kernel, popcount
from ilpbridge.cover.join import settle
from ilpbridge.cover.lanes import task
from ilpbridge.cover.meter import HALT, LIMIT, WORK, spend
from ilpbridge.cover.parts import Engine, code_span
from ilpbridge.cover.team import share

# The first columns of a row for each sibling. The others, which fill a cache line, are free.
PART, N_LIVE, N_AGAINST, _WORK, FREE = range(5)
N_COLUMNS, MOST_SIBLINGS = 8, 64
UNCOUNTED = -1
_WORDS_AT_ONCE = 1 << 17
# The clock is not read until all lanes are done. So each part gets only so many steps there.
_BASE_STEPS, _STEPS_PER_WORD = 1_000_000, 1500


class Question(NamedTuple):
    """How many `live` examples a part covers, and if that is at least `least`, how many `against`.

    In that case it is tried on all of `mask`, which holds those `against`.
    """

    live: Bits
    least: int
    mask: Bits
    against: Bits


@inlined
def most_siblings(n_words: int) -> int:
    return max(8, min(MOST_SIBLINGS, _WORDS_AT_ONCE // n_words))


@inlined
def _count_covered(engine: Engine, part: int, mask: Bits, counted: Bits) -> int:
    known, proved, is_settled = engine.bits[2 * part], engine.bits[2 * part + 1], False
    while True:
        untried, count = 0, 0
        for word in range(len(mask)):
            untried |= mask[word] & ~(known[word] | proved[word])
            covered = mask[word] & proved[word] & (known[word] | engine.negatives[word])
            count += popcount(covered & counted[word])
        if is_settled or not untried:
            return count
        start, end = code_span(engine, part)
        settle(engine.prover, part, engine.keys[start:end], mask, known, proved)
        is_settled = True


@inlined
def _count(engine: Engine, row: Longs, question: Question) -> None:
    p, n = _count_covered(engine, row[PART], question.live, question.live), 0
    if p >= question.least:
        n = _count_covered(engine, row[PART], question.mask, question.against)
    row[N_LIVE], row[N_AGAINST] = UNCOUNTED if engine.prover.meter[HALT] else p, n


@kernel
def _count_some(
    start: int, end: int, engine: Engine, rows: LongRows, question: Question, steps: int
) -> None:
    meter = engine.prover.meter
    for sibling in range(start, end):
        meter[WORK], meter[LIMIT], meter[HALT] = 0, steps, 0
        _count(engine, rows[sibling], question)
        rows[sibling, _WORK] = meter[WORK]


@kernel
def count_siblings(engine: Engine, rows: LongRows, question: Question) -> None:
    """Fill in the rows of some different parts. If the budget ends, some may stay `UNCOUNTED`."""
    meter, n_words = engine.prover.meter, len(question.mask)
    affordable = (meter[LIMIT] - meter[WORK]) // (1 + len(rows) // 4)  # few parts take it all
    steps = min(_BASE_STEPS + _STEPS_PER_WORD * n_words, affordable)
    share(meter, task(_count_some, (engine, rows, question, steps)), len(rows), 1 + 8 // n_words)
    for row in rows:
        meter[WORK] += row[_WORK]
    for sibling in range(len(rows)):
        if rows[sibling, N_LIVE] == UNCOUNTED and not spend(meter, 0):
            _count(engine, rows[sibling], question)
