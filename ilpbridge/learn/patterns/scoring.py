"""The kernel that finds the frequent children at the sites of many parents."""

from typing import NamedTuple

from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, kernel, late_entry, trailing_zeros
from ilpbridge.cover.join import Prover
from ilpbridge.cover.meter import HALT
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import ARITY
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


class Bench(NamedTuple):
    probes: Probes
    is_exact: Ints  # by step
    guard: int  # the relation
    cases: IntRows
    code: Ints
    variables: Ints  # in order, from the first that is not the head's
    whole: Ints  # room for the bindings of all of them
    picked: Ints  # and for those of a site's
    out: IntRows  # for each child, its site and its constants
    covers: LongRows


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
) -> tuple[int, int]:
    """Returns how many sites it has done, and how many children they have.

    A site `is_left` if the tables cannot give its children in this way.
    """
    width, n_kept, length = prover.slots.shape[1], 0, 0
    cases = whole = rows = bench.cases
    for index in range(len(sites)):
        site, n_olds = sites[index], 0
        while VARIABLES + n_olds < len(site) and site[VARIABLES + n_olds] >= 0:
            n_olds += 1
        is_new = index == 0 or site[PARENT] != sites[index - 1, PARENT]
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
            out, covers, step = bench.out[n_kept:], bench.covers[n_kept:], site[STEP : STEP + 1]
            n_found, _, fault = score(prover, seen, rows, bench.probes, step, least, out, covers)
        if prover.meter[HALT] or (fault == NO_ROOM and n_kept):
            return index, n_kept
        is_left[index] = fault != 0
        for child in range(n_kept, n_kept + n_found):
            bench.out[child, 0] = index
        n_kept += n_found
    return len(sites), n_kept
