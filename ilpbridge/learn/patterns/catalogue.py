"""The frequent bodies met so far, found again under any renaming or reordering.

A redundant body is kept although it is not listed, since one more literal may make it
say something new: `atom(A), atom(B)` is the only way to `atom(A), atom(B), near(A, B)`.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import keys
from ilpbridge.cover.bits import Bits, copy, count_both
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, kernel, late_entry, popcount, shared
from ilpbridge.cover.keys import FIRST, add, find
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn.patterns.subsumption import (
    GENERAL,
    SPECIFIC,
    Matcher,
    colour,
    maps,
    new_matcher,
    reduce,
    whole,
)

# The two indexes. Bodies with one FORM have the same children; those with one MEANING
# are equivalent under θ-subsumption.
FORM, MEANING = range(2)
N_ENTRIES, IS_FULL = range(2)
_MEAN_LENGTH = 16  # that there is room for


class Catalogue(NamedTuple):
    matcher: Matcher
    names: IntRows  # for each index, what each kind of literal counts as
    rows: IntRows  # the literals of all entries: a kind, and the arguments
    starts: Longs
    cores: Longs  # for each entry that is listed, a bit for each literal that is not redundant
    covers: LongRows
    table: Ints  # both indexes
    key: Ints
    state: Longs


def new_catalogue(
    names: IntRows, n_columns: int, max_arity: int, n_words: int, capacity: int
) -> Catalogue:
    """Memory is not touched until entries need it."""
    return Catalogue(
        new_matcher(n_columns, max_arity),
        names,
        rows=np.zeros((capacity * _MEAN_LENGTH + MAX_BODY, 1 + max_arity), dtype=np.int32),
        starts=np.zeros(capacity + 1, dtype=np.int64),
        cores=np.zeros(capacity, dtype=np.int64),
        covers=np.zeros((capacity, n_words), dtype=np.int64),
        table=keys.new_keys(15 * capacity),
        key=np.zeros(3, dtype=np.int32),
        state=np.zeros(2, dtype=np.int64),
    )


@shared
def span(catalogue: Catalogue, entry: int) -> slice:
    """Of an entry's body in `rows`. A kernel cannot return an array."""
    return slice(catalogue.starts[entry], catalogue.starts[entry + 1])


@kernel
def look_up(catalogue: Catalogue, which: int, body: IntRows, picked: int) -> int:
    """The entry whose body, or by MEANING whose core, is a renaming of the picked literals.

    If there is none, this is -1 and `catalogue.key` is where they belong. The hash only
    proposes entries, so two bodies are never taken for one.
    """
    matcher, key, names = catalogue.matcher, catalogue.key, catalogue.names[which]
    digest = colour(matcher, GENERAL, body, picked, names)
    key[0], key[1], key[2] = digest, digest >> 32, which
    while True:
        offset = find(catalogue.table, key, 3)
        if offset == 0:
            return -1
        entry = catalogue.table[offset + FIRST] + 0
        other = catalogue.rows[span(catalogue, entry)]
        allowed = catalogue.cores[entry] if which == MEANING else whole(other)
        colour(matcher, SPECIFIC, other, allowed, names)
        if popcount(allowed) == popcount(picked) and maps(
            matcher, body, picked, other, allowed, True
        ):
            return entry
        key[2] += 2


@kernel
def enter(catalogue: Catalogue, body: IntRows, covered: Bits, may_grow: bool) -> int:
    """Keep a frequent body if it has a new meaning, or has a new form and may grow.

    Returns the entry with its form, or -1.

    Bodies come shortest first, so the one listed for a meaning is the shortest that the
    modes allow. That is its core, unless the modes do not allow the core.
    """
    entry = catalogue.state[N_ENTRIES]
    start = catalogue.starts[entry]
    known = look_up(catalogue, FORM, body, whole(body)) if may_grow else -1
    if known >= 0:
        return known
    form = catalogue.key[0], catalogue.key[1], catalogue.key[2]
    core = reduce(catalogue.matcher, body, catalogue.names[MEANING])
    if look_up(catalogue, MEANING, body, core) >= 0:
        core = 0
    if not (core or may_grow):
        return -1
    if entry == len(catalogue.cores) or start + len(body) > len(catalogue.rows):
        catalogue.state[IS_FULL] = 1
        return -1
    if core:
        add(catalogue.table, catalogue.key, 3, entry, 0)
    if may_grow:
        catalogue.key[0], catalogue.key[1], catalogue.key[2] = form
        add(catalogue.table, catalogue.key, 3, entry, 0)
    for literal in range(len(body)):
        for column in range(body.shape[1]):
            catalogue.rows[start + literal, column] = body[literal, column]
    copy(covered, catalogue.covers[entry])
    catalogue.cores[entry], catalogue.starts[entry + 1] = core, start + len(body)
    catalogue.state[N_ENTRIES] += 1
    return entry


def bodies(catalogue: Catalogue, entries: Longs) -> tuple[IntRows, Longs]:
    """All the entries' literals, and for each the place of its entry in `entries`."""
    starts = catalogue.starts[entries]
    lengths = catalogue.starts[entries + 1] - starts
    owners = np.repeat(np.arange(len(entries)), lengths)
    shifts = starts - (np.cumsum(lengths) - lengths)
    return catalogue.rows[np.arange(len(owners)) + shifts[owners]], owners


def supports(catalogue: Catalogue, entries: Longs, cases: Bits) -> Longs:
    """How many of the cases each entry covers."""
    counts = np.zeros(len(entries), dtype=np.int64)
    _count(catalogue.covers, entries, cases, counts)
    return counts


@late_entry
def _count(covers: LongRows, entries: Longs, cases: Bits, counts: Longs) -> None:
    for place in range(len(entries)):
        counts[place] = count_both(covers[entries[place]], cases)
