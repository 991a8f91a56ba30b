"""Association rules: of the examples that satisfy part of a query, how many satisfy all of it."""

import itertools
from collections.abc import Iterator

import numpy as np

from ilpbridge.cover.bits import count_both
from ilpbridge.cover.jit import IntRows, LongRows, Longs, inlined, late_entry
from ilpbridge.learn.patterns.catalogue import MEANING, Catalogue, look_up
from ilpbridge.learn.patterns.subsumption import whole

MAX_CONCLUSION = 4
# The columns of a rule. CONCLUDED has a bit for each literal of the query that is concluded.
# N_ALONE counts the examples of the conclusion, if that is a query in its own right, or is 0.
QUERY, CONCLUDED, N_PREMISE, N_ALONE, _PREMISE, N_COLUMNS = range(6)
_AT_ONCE = 100_000


def association_rules(
    catalogue: Catalogue, entries: Longs, min_confidence: float
) -> Iterator[LongRows]:
    """Batches of rules. QUERY is a place in `entries`; a premise is any listed query."""
    lengths = catalogue.starts[entries + 1] - catalogue.starts[entries]
    for length in np.unique(lengths[lengths > 1]).tolist():
        sizes = range(1, min(length, MAX_CONCLUSION + 1))
        chosen = (each for size in sizes for each in itertools.combinations(range(length), size))
        splits = np.array([sum(1 << literal for literal in each) for each in chosen])
        places, step = np.flatnonzero(lengths == length), 1 + _AT_ONCE // len(splits)
        for start in range(0, len(places), step):
            rules = np.zeros((step * len(splits), N_COLUMNS), dtype=np.int64)
            some = places[start : start + step]
            yield rules[: _split(catalogue, entries, some, splits, min_confidence, rules)].copy()


@inlined
def _stands_apart(body: IntRows, picked: int, n_columns: int) -> bool:
    is_apart = True
    for literal in range(len(body)):
        for other in range(len(body)):
            if picked >> literal & ~picked >> other & 1:
                for arg in body[literal, 1:]:
                    for others_arg in body[other, 1:]:
                        is_apart &= arg < n_columns or arg != others_arg
    return is_apart


@late_entry
def _split(
    catalogue: Catalogue,
    entries: Longs,
    places: Longs,
    splits: Longs,
    min_confidence: float,
    rules: LongRows,
) -> int:
    covers, n_rules = catalogue.covers, 0
    for place in places:
        query, first_rule = entries[place], n_rules
        body, n_both = (
            catalogue.rows[catalogue.starts[query] : catalogue.starts[query + 1]],
            count_both(covers[query], covers[query]),
        )
        for concluded in splits:
            premise = look_up(catalogue, MEANING, body, whole(body) ^ concluded)
            is_new = premise >= 0 and premise != query
            for earlier in range(first_rule, n_rules):  # a symmetric query splits alike twice
                is_new &= rules[earlier, _PREMISE] != premise
            n_premise = count_both(covers[premise], covers[premise]) if is_new else 0
            if n_premise and n_both / n_premise >= min_confidence:
                rule, alone = rules[n_rules], -1
                if _stands_apart(body, concluded, catalogue.matcher.n_columns):
                    alone = look_up(catalogue, MEANING, body, concluded)
                rule[QUERY], rule[CONCLUDED], rule[_PREMISE] = place, concluded, premise
                rule[N_PREMISE] = n_premise
                rule[N_ALONE] = count_both(covers[alone], covers[alone]) if alone >= 0 else 0
                n_rules += 1
    return n_rules
