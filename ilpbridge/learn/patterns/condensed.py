"""Closed and maximal queries.

A query is closed if no other that it subsumes has the same examples, and maximal if
it subsumes no other. Specialising may merge variables as well as add literals, so
the links from parents to children do not settle this.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import Longs, late_entry
from ilpbridge.cover.keys import row_hashes
from ilpbridge.learn.patterns.catalogue import MEANING, Catalogue, bodies
from ilpbridge.learn.patterns.subsumption import subsumes

_AT_ONCE = 1000  # Ctrl-C is heard between kernels


class _Rivals(NamedTuple):
    """A feature is a goal, or a goal with a constant in one slot. A substitution loses none,
    so a query is tried only against those that hold its rarest.
    """

    entries: Longs
    signatures: Longs  # for each query, a bit for each feature's hash
    first: Longs  # and the run of `holders` that it is tried against
    last: Longs
    holders: Longs
    their_signatures: Longs


def closed(catalogue: Catalogue, entries: Longs) -> NDArray[np.bool_]:
    """A flag for each of `entries`, which are judged among themselves."""
    return _most_specific(catalogue, entries, row_hashes(catalogue.covers[entries]))


def maximal(catalogue: Catalogue, entries: Longs) -> NDArray[np.bool_]:
    flags = closed(catalogue, entries)  # whatever subsumes another subsumes a closed one
    flags[flags] = _most_specific(catalogue, entries[flags], np.zeros(flags.sum(), dtype=np.int64))
    return flags


def _most_specific(catalogue: Catalogue, entries: Longs, groups: Longs) -> NDArray[np.bool_]:
    rows, owners = bodies(catalogue, entries)
    rows[:, 0] = catalogue.names[MEANING, rows[:, 0]]
    is_feature = rows < 0
    is_feature[:, 0] = True
    literals, slots = np.nonzero(is_feature)
    owners = owners[literals]
    features = row_hashes(np.column_stack([rows[literals, 0], slots, rows[literals, slots]]))
    signatures = np.zeros(len(entries), dtype=np.int64)
    np.bitwise_or.at(signatures, owners, 1 << (features >> 58 & 63))

    features += groups[owners]
    by_feature = np.argsort(features, kind="stable")
    _, first, sizes = np.unique(features[by_feature], return_index=True, return_counts=True)
    runs, holders = np.repeat(np.arange(len(sizes)), sizes), owners[by_feature]
    rarest = np.full(len(entries), np.iinfo(np.int64).max)
    np.minimum.at(rarest, holders, sizes[runs] << 32 | runs)
    rarest &= 0xFFFFFFFF
    rivals = _Rivals(
        entries, signatures, first[rarest], (first + sizes)[rarest], holders, signatures[holders]
    )
    is_subsuming = np.zeros(len(entries), dtype=np.int64)
    for start in range(0, len(entries), _AT_ONCE):
        _mark(catalogue, rivals, start, min(len(entries), start + _AT_ONCE), is_subsuming)
    return is_subsuming == 0


@late_entry
def _mark(catalogue: Catalogue, rivals: _Rivals, start: int, end: int, marks: Longs) -> None:
    covers, names = catalogue.covers, catalogue.names[MEANING]
    for query in range(start, end):
        own, signature = rivals.entries[query], rivals.signatures[query]
        general = catalogue.rows[catalogue.starts[own] : catalogue.starts[own + 1]]
        for place in range(rivals.first[query], rivals.last[query]):
            if signature & ~rivals.their_signatures[place] or rivals.holders[place] == query:
                continue
            other, word = rivals.entries[rivals.holders[place]], 0
            while word < covers.shape[1] and not covers[other, word] & ~covers[own, word]:
                word += 1
            specific = catalogue.rows[catalogue.starts[other] : catalogue.starts[other + 1]]
            if word == covers.shape[1] and subsumes(catalogue.matcher, general, specific, names):
                marks[query] = 1
                break
