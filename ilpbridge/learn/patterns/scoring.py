"""The kernel that finds the frequent children at the sites of many parents."""

from typing import NamedTuple

from ilpbridge.cover.bits import copy
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, kernel, late_entry, trailing_zeros
from ilpbridge.cover.join import Prover
from ilpbridge.cover.lanes import Own, task
from ilpbridge.cover.meter import HALT, HOST, LIMIT, WORK, spend
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import ARITY
from ilpbridge.cover.team import share
from ilpbridge.learn.patterns.catalogue import Catalogue, span
from ilpbridge.learn.patterns.sites import (
    GUARDED,
    N_PARTS,
    N_VARIABLES,
    PARENT,
    RELATION,
    STEP,
    VARIABLES,
    Menu,
)
from ilpbridge.learn.queries.solve import NO_ROOM, ROWS_PER_CASE, Probes, score, solve

MOST_SITES = 4096  # in one call
_WORK_ON_LANES = 60_000_000  # in one call, since they do not read the clock
_UNTRIED = 2  # in `is_left`


class Bench(NamedTuple):
    probes: Probes
    is_exact: Ints  # by step
    guard: int  # the relation
    cases: Own[IntRows]
    code: Own[Ints]
    variables: Ints  # in order, from the first that is not the head's
    whole: Own[Ints]  # room for the bindings of all of them
    picked: Own[Ints]  # and for those of a site's
    out: IntRows  # for each child, its site and its constants
    covers: LongRows
    blocks: LongRows  # at a block's first site, its children, its work, and 1 if it stopped short


@kernel
def _write_code(prover: Prover, menu: Menu, bench: Bench, body: IntRows) -> int:
    """Returns its length, or -1 if the guards make it too long."""
    length, n_literals = 0, len(body)
    for member in range(len(body)):
        kind = menu.kinds[body[member, 0]]
        if kind[GUARDED] >= 0:
            bench.code[length], bench.code[length + 1] = (
                bench.guard,
                body[member, 1 + kind[GUARDED]],
            )
            length, n_literals = length + 2, n_literals + 1
        bench.code[length] = kind[RELATION]
        for slot in range(prover.tables.relations[kind[RELATION], ARITY]):
            length += 1
            bench.code[length] = body[member, 1 + slot]
        length += 1
    return length if n_literals <= MAX_BODY else -1


@kernel
def _write_cases(covered: Longs, cases: IntRows) -> int:
    n_cases = 0
    for word in range(len(covered)):
        rest = covered[word]
        while rest:
            cases[n_cases, 0] = 64 * word + trailing_zeros(rest)
            rest &= rest - 1
            n_cases += 1
    return n_cases


@kernel
def _score(
    prover: Prover,
    seen: Longs,
    catalogue: Catalogue,
    menu: Menu,
    bench: Bench,
    sites: IntRows,
    least: int,
    is_left: Ints,
    some: tuple[int, int],
    room: tuple[int, int],
) -> tuple[int, int]:
    """Score `some` sites into a range of the bench's rows. Returns the next site and row."""
    width, n_kept, length = prover.slots.shape[1], room[0], 0
    cases = whole = rows = bench.cases
    for index in range(some[0], some[1]):
        if prover.meter[WORK] > prover.meter[LIMIT] and not prover.meter[HOST]:
            return index, n_kept
        site, n_olds = sites[index], 0
        while VARIABLES + n_olds < len(site) and site[VARIABLES + n_olds] >= 0:
            n_olds += 1
        is_new = index == some[0] or site[PARENT] != sites[index - 1, PARENT]
        if is_new:
            cases = bench.cases[: _write_cases(catalogue.covers[site[PARENT]], bench.cases)]
            length = _write_code(prover, menu, bench, catalogue.rows[span(catalogue, site[PARENT])])
            whole, variables = cases[:0], bench.variables[: site[N_VARIABLES] - width]
            if site[N_PARTS] == 1 and length >= 0:
                n_cells = 1 + len(variables)
                most = min(ROWS_PER_CASE * len(cases), len(bench.whole) // n_cells)
                whole = bench.whole[: most * n_cells].reshape((most, n_cells))
                n_rows = solve(prover, seen, cases, bench.code[:length], variables, whole)
                whole = whole[: max(n_rows, 0)]
        for column in range(VARIABLES, len(site)):
            is_new = is_new or site[column] != sites[index - 1, column]
        if is_new and n_olds:
            most = min(ROWS_PER_CASE * len(cases), len(bench.picked) // (1 + n_olds))
            rows, n_rows = bench.picked[: most * (1 + n_olds)].reshape((most, 1 + n_olds)), 0
            wanted = site[VARIABLES : VARIABLES + n_olds]
            if len(whole):
                n_rows = solve(prover, seen, whole, bench.code[:0], wanted, rows)
            elif site[N_PARTS] > 1 and length >= 0:
                n_rows = solve(prover, seen, cases, bench.code[:length], wanted, rows)
            rows = rows[: max(n_rows, 0)]  # a frequent body has some, if they can be had
        elif is_new:
            rows = cases
        n_found, fault = 0, -1
        if len(rows) and bench.is_exact[site[STEP]]:
            out, covers, step = (
                bench.out[n_kept : room[1]],
                bench.covers[n_kept : room[1]],
                site[STEP : STEP + 1],
            )
            n_found, _, fault = score(prover, seen, rows, bench.probes, step, least, out, covers)
        if prover.meter[HALT] or (fault == NO_ROOM and (n_kept or not prover.meter[HOST])):
            return index, n_kept
        is_left[index] = fault != 0
        for child in range(n_kept, n_kept + n_found):
            bench.out[child, 0] = index
        n_kept += n_found
    return some[1], n_kept


@kernel
def _score_block(
    start: int,
    end: int,
    prover: Prover,
    seen: Own[Longs],
    catalogue: Catalogue,
    menu: Menu,
    bench: Bench,
    sites: IntRows,
    least: int,
    is_left: Ints,
    room: int,
) -> None:
    meter, first = prover.meter, start * room
    site, row, meter[WORK] = start, first, 0
    meter[LIMIT] = _WORK_ON_LANES * (end - start) // len(sites)
    while site < end:
        meter[HALT], some = 0, (site, end)
        site, row = _score(
            prover, seen, catalogue, menu, bench, sites, least, is_left, some, (row, end * room)
        )
        if not meter[HALT]:
            break
        parent = sites[site, PARENT]
        while site < end and sites[site, PARENT] == parent:  # its other sites would fare no better
            site += 1
    block = bench.blocks[start]
    block[0], block[1], block[2] = row - first, meter[WORK], site < end


@late_entry
def score_sites(
    prover: Prover,
    seen: Longs,
    catalogue: Catalogue,
    menu: Menu,
    bench: Bench,
    sites: IntRows,
    least: int,
    is_left: Ints,
) -> tuple[int, int, bool]:
    """Returns how many sites it has done, how many children it wrote, and whether all went well.

    Some of those may be of later sites. A site `is_left` if the tables cannot give its children
    in this way. Threads fill half of the bench, and the rest is for the sites that they decline.
    If they lacked room or time, fewer sites should be given next.
    """
    meter, out, n_sites, n_kept, had_room = prover.meter, bench.out, len(sites), 0, True
    room = len(out) // (2 * n_sites)
    for site in range(n_sites):
        is_left[site] = _UNTRIED
        bench.blocks[site, 0] = bench.blocks[site, 1] = bench.blocks[site, 2] = 0
    given = (prover, seen, catalogue, menu, bench, sites, least, is_left, room)
    share(meter, task(_score_block, given), n_sites, min(64, 1 + n_sites // 4))
    for site in range(n_sites):
        spend(meter, bench.blocks[site, 1])
        had_room &= not bench.blocks[site, 2]
        for row in range(site * room, site * room + bench.blocks[site, 0]):
            for column in range(out.shape[1]):
                out[n_kept, column] = out[row, column]
            copy(bench.covers[row], bench.covers[n_kept])
            n_kept += 1
    start = 0
    while start < n_sites:
        end = start
        while end < n_sites and is_left[end] == _UNTRIED:
            end += 1
        if end > start:
            some, rows = (start, end), (n_kept, len(out))
            start, n_kept = _score(
                prover, seen, catalogue, menu, bench, sites, least, is_left, some, rows
            )
            if start < end:
                return start, n_kept, False
        start = end + 1
    return n_sites, n_kept, had_room
