"""Kernels that join a few literals to stored bindings, and keep every distinct answer.

A row of bindings is a case and then the values of the variables that follow the
head's columns. Rows are in order of case.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import plan as p
from ilpbridge.cover.bits import copy, count_both
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel, late_entry
from ilpbridge.cover.join import MISSING, Prover, look_up, take_row
from ilpbridge.cover.lanes import own_zeros
from ilpbridge.cover.meter import ANSWER, HALT, call_host, spend
from ilpbridge.cover.tables import N_MISSES

# Why there is no result: the tables cannot give it cheaply, or it does not fit.
NO_TABLE, NO_ROOM = -1, -2
ROWS_PER_CASE = 200  # past this, it is quicker to drop variables on the way
_SLOTS = 1 << 17  # so one case may have half as many rows, and one step as many children
_BASE_STEPS, _STEPS_PER_ROW = 50_000_000, 5000


class Probes(NamedTuple):
    """Some steps' codes, each followed by its sources. `starts` has where each of both begins."""

    cells: Ints
    starts: Ints


def new_seen() -> Longs:
    """A hash table of answers. A cell counts if it is at least the stamp, which is the last."""
    return own_zeros(np.int64, _SLOTS + 1)


@inlined
def _enter(seen: Longs, out: IntRows, registers: Ints, wanted: Ints, floor: int, end: int) -> int:
    """The row from `floor` on with the wanted values. If that is `end`, they are written there."""
    state = 0
    for position in range(len(wanted)):
        state = (state + registers[wanted[position]]) * -7046029254386353131
    slot, stamp = state >> 40 & (_SLOTS - 1), seen[_SLOTS]
    while seen[slot] >= stamp + floor:
        row, same = seen[slot] - stamp, 0
        while same < len(wanted) and out[row, 1 + same] == registers[wanted[same]]:
            same += 1
        if same == len(wanted):
            return row
        slot = (slot + 1) & (_SLOTS - 1)
    if end == len(out) or 2 * (end - floor) > _SLOTS:
        return NO_ROOM
    seen[slot] = stamp + end
    for position in range(len(wanted)):
        out[end, 1 + position] = registers[wanted[position]]
    return end


@kernel
def _solve(
    prover: Prover,
    seen: Longs,
    rows: IntRows,
    code: Ints,
    wanted: Ints,
    out: IntRows,
    covers: LongRows,
) -> int:
    """As `solve`. With `covers`, there is one row for all cases with an answer, and their bits."""
    tables, plan, meter = prover.tables, prover.plan, prover.meter
    levels, registers, key, width = plan.levels, plan.registers, tables.key, prover.slots.shape[1]
    is_grouped, resume, n_out = len(covers) > 0, 0, 0
    steps_left = _BASE_STEPS + _STEPS_PER_ROW * len(rows)
    seen[_SLOTS] += 1 << 32
    while True:
        n_levels = p.make_plan(plan, tables, meter, code, width + rows.shape[1] - 1)
        if n_levels < 0 or meter[HALT]:
            return NO_TABLE
        last = -1  # a different answer needs another row at this level or an earlier one
        for variable in wanted:
            last = max(last, plan.binder[variable])
        case, floor, n_sure, n_steps, is_done, is_missing, fault = -1, 0, 0, 0, False, False, 0
        for index in range(resume, len(rows)):
            if rows[index, 0] != case:
                if not is_missing:
                    resume, n_sure = index, n_out
                elif tables.used[N_MISSES] == len(tables.misses):
                    break
                case, floor, is_done = rows[index, 0], 0 if is_grouped else n_out, False
                for column in range(width):
                    registers[column] = prover.slots[case, column]
            elif is_done:
                continue
            for column in range(1, rows.shape[1]):
                registers[width + column - 1] = rows[index, column]
            level, is_entering = 0, True
            while level >= 0 and not fault:
                n_steps += 1
                if n_steps > steps_left:
                    fault = NO_TABLE
                if level == n_levels:
                    found = _enter(seen, out, registers, wanted, floor, n_out)
                    if found == n_out:
                        out[found, 0] = case
                        n_out += 1
                        for word in range(covers.shape[1] * is_grouped):
                            covers[found, word] = 0
                    if found < 0:
                        fault = found
                    elif is_grouped:
                        covers[found, case >> 6] |= 1 << (case & 63)
                    level, is_entering, is_done = last, False, len(wanted) == 0
                    continue
                if is_entering:
                    n_keys, key[0] = levels[level, p.N_KEYS], levels[level, p.TABLE]
                    for position in range(n_keys):
                        key[1 + position] = registers[plan.sources[level, position]]
                    levels[level, p.ROW], levels[level, p.ROWS_LEFT], doubt = look_up(
                        tables, meter, levels[level, p.HOW], levels[level, p.TEST], 1 + n_keys
                    )
                    is_missing |= doubt == MISSING
                if levels[level, p.ROWS_LEFT] == 0:
                    level, is_entering = level - 1, False
                else:
                    is_entering = take_row(plan, tables, level)
                    level += is_entering
            if fault:
                break
        steps_left -= n_steps
        spend(meter, 10 + n_steps)
        if tables.used[N_MISSES]:
            call_host(meter, ANSWER, 0)
        if fault or not is_missing:
            return NO_TABLE if meter[HALT] else fault if fault else n_out
        if not is_grouped:
            n_out = n_sure
            seen[_SLOTS] += 1 << 32


@late_entry
def solve(
    prover: Prover, seen: Longs, rows: IntRows, code: Ints, wanted: Ints, out: IntRows
) -> int:
    """Write each case with each of its distinct answers for `wanted`. Returns how many."""
    return _solve(prover, seen, rows, code, wanted, out, prover.plan.levels[:0])


@late_entry
def score(
    prover: Prover,
    seen: Longs,
    rows: IntRows,
    probes: Probes,
    chosen: Ints,
    least: int,
    out: IntRows,
    covers: LongRows,
) -> tuple[int, int, int]:
    """Write each child of the `chosen` probes with `least` cases: its probe, constants and bits.

    Stops at a probe without a result. Returns the children, the probes done, and the fault or 0.
    """
    cells, starts, n_kept = probes.cells, probes.starts, 0
    for done in range(len(chosen)):
        probe, first = chosen[done], n_kept
        if first == len(out):
            return n_kept, done, NO_ROOM
        code = cells[starts[2 * probe] : starts[2 * probe + 1]]
        wanted = cells[starts[2 * probe + 1] : starts[2 * probe + 2]]
        n_found = _solve(prover, seen, rows, code, wanted, out[first:], covers[first:])
        if n_found < 0:
            return n_kept, done, n_found
        for child in range(first, first + n_found):
            if count_both(covers[child], covers[child]) >= least:
                copy(covers[child], covers[n_kept])
                for column in range(out.shape[1]):
                    out[n_kept, column] = out[child, column]
                out[n_kept, 0] = probe
                n_kept += 1
    return n_kept, len(chosen), 0
