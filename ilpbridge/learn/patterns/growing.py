"""The kernels that take one level of the catalogue to the next.

A new literal bears only on the parts whose variables it takes. Those parts are a
shorter body, whose frequent children are known. So a body of several parts gets its
children from theirs, and their cases by an intersection, without any join.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits, count_both, intersect
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, inlined, kernel, late_entry
from ilpbridge.cover.parts import component
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn.patterns.catalogue import FORM, MEANING, Catalogue, enter, look_up, span

# The columns of `Workspace.kinds`. A CAP of 0 is none.
FAMILY, CAP, IS_BOUND = range(3)


class Workspace(NamedTuple):
    kinds: IntRows
    body: IntRows
    covered: Bits
    parts: LongRows  # the literals of each part, and then its entry
    renaming: Ints
    order: Ints
    outputs: Longs


class Links(NamedTuple):
    """The frequent children whose last literal touches every part of their parent."""

    starts: Longs  # by parent
    children: Longs
    literals: IntRows  # in the parent's variables


def new_workspace(kinds: IntRows, catalogue: Catalogue) -> Workspace:
    return Workspace(
        kinds,
        body=np.zeros((MAX_BODY, catalogue.rows.shape[1]), dtype=np.int32),
        covered=np.zeros_like(catalogue.covers[0]),
        parts=np.zeros((2, MAX_BODY), dtype=np.int64),
        renaming=np.zeros_like(catalogue.matcher.image),
        order=np.arange(MAX_BODY, dtype=np.int32),
        outputs=np.zeros(catalogue.matcher.n_columns, dtype=np.int64),
    )


@kernel
def _place(source: IntRows, picked: int, body: IntRows, length: int) -> int:
    for literal in range(len(source)):
        if picked >> literal & 1:
            for column in range(body.shape[1]):
                body[length, column] = source[literal, column]
            length += 1
    return length


@kernel
def is_used_up(kinds: IntRows, body: IntRows, kind: int) -> bool:
    n_uses = 0
    for literal in range(len(body) * (kinds[kind, CAP] > 0)):
        other = body[literal, 0]
        n_uses += kinds[other, CAP] > 0 and kinds[other, FAMILY] == kinds[kind, FAMILY]
    return bool(n_uses >= kinds[kind, CAP] > 0)


@kernel
def _may_follow(catalogue: Catalogue, kinds: IntRows, body: IntRows, last: int) -> bool:
    """Not a repeat, a second bound on the same side of a number, or one use too many."""
    goals, kind = catalogue.names[MEANING], body[last, 0]
    for literal in range(last):
        is_repeat = goals[body[literal, 0]] == goals[kind]
        for slot in range(1, body.shape[1]):
            old, new = body[literal, slot], body[last, slot]
            is_repeat &= old == new or (kinds[kind, IS_BOUND] > 0 and max(old, new) < 0)
        if is_repeat:
            return False
    return not is_used_up(kinds, body[:last], kind)


@late_entry
def admit(
    catalogue: Catalogue,
    work: Workspace,
    parents: Longs,
    added: IntRows,
    ends: Longs,
    covers: LongRows,
    may_grow: bool,
    entered: Longs,
) -> None:
    """Enter frequent children, which add to their parents the literals up to each of `ends`."""
    start = 0
    for child in range(len(ends)):
        first = _place(catalogue.rows[span(catalogue, parents[child])], -1, work.body, 0)
        length, entered[child] = _place(added[start : ends[child]], -1, work.body, first), -1
        if length == first or _may_follow(catalogue, work.kinds, work.body, first):
            entered[child] = enter(catalogue, work.body[:length], covers[child], may_grow)
        start = ends[child]


@inlined
def count_variables(body: IntRows, n_columns: int) -> int:
    for literal in range(len(body)):
        for slot in range(1, body.shape[1]):
            n_columns = max(n_columns, body[literal, slot] + 1)
    return n_columns


@kernel
def _borrow(
    catalogue: Catalogue,
    work: Workspace,
    links: Links,
    parent: int,
    picked: int,
    latest: int,
    least: int,
    may_grow: bool,
) -> None:
    """Give the parent those children of its picked literals that are no later than `latest`."""
    body, n_columns = catalogue.rows[span(catalogue, parent)], catalogue.matcher.n_columns
    lender = look_up(catalogue, FORM, body, picked)
    if lender < 0:
        return
    for literal in range(len(body)):
        for arg in body[literal, 1:]:
            if picked >> literal & 1 and arg >= n_columns:
                work.renaming[catalogue.matcher.image[arg]] = arg
    first_new = count_variables(catalogue.rows[span(catalogue, lender)], n_columns)
    shift = count_variables(body, n_columns) - first_new
    last = _place(body, picked, work.body, _place(body, ~picked, work.body, 0))
    for link in range(links.starts[lender], links.starts[lender + 1]):
        child = links.children[link]
        if child > latest or count_both(catalogue.covers[child], catalogue.covers[parent]) < least:
            continue
        work.body[last, 0] = links.literals[link, 0]
        for slot in range(1, body.shape[1]):
            arg = links.literals[link, slot]
            if arg >= n_columns:
                arg = arg + shift if arg >= first_new else work.renaming[arg]
            work.body[last, slot] = arg
        if _may_follow(catalogue, work.kinds, work.body, last):
            intersect(catalogue.covers[child], catalogue.covers[parent], work.covered)
            enter(catalogue, work.body[: last + 1], work.covered, may_grow)


@inlined
def split_parts(work: Workspace, body: IntRows, literals: Longs) -> int:
    """Write a bit for each of the `literals` of each part. Returns how many parts there are."""
    count, seen = 0, 0
    for member in range(len(body)):
        if not seen >> member & 1:
            literals[count] = component(work.outputs, body, work.order[: len(body)], member)
            seen, count = seen | literals[count], count + 1
    return count


@late_entry
def combine(
    catalogue: Catalogue,
    work: Workspace,
    links: Links,
    first: int,
    n_parts: Longs,
    most_touched: int,
    least: int,
    may_grow: bool,
) -> None:
    """For the entries from `first`, count the parts and enter the children that leave one alone.

    Any body can be reached by growing its earliest part last, so no other way is tried.
    """
    literals, entries = work.parts[0], work.parts[1]
    for parent in range(first, first + len(n_parts)):
        body = catalogue.rows[span(catalogue, parent)]
        n_parts[parent - first] = count = split_parts(work, body, literals)
        for part in range(count):
            entries[part] = look_up(catalogue, FORM, body, literals[part])
        for size in range(min(most_touched + 1, count)):
            touched = (1 << size) - 1
            while touched >> count == 0:
                picked, latest = 0, len(catalogue.cores)
                for part in range(count):
                    if touched >> part & 1:
                        picked |= literals[part]
                    else:
                        latest = min(latest, entries[part])
                _borrow(catalogue, work, links, parent, picked, latest, least, may_grow)
                if not size:
                    break
                carried = touched + (touched & -touched)  # the next number with as many bits
                touched = carried | (touched ^ carried) // (touched & -touched) >> 2
