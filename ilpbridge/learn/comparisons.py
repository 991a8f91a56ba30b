"""Which modes compare a number with a cut, and in which direction."""

from typing import NamedTuple

from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.tables import TRUTHS
from ilpbridge.logic.modes import CONSTANT, INPUT, Relation

_LESS, _EQUAL, _GREATER = 0o1111, 0o2222, 0o4444  # bits of TRUTHS


class Test(NamedTuple):
    """A threshold mode. With `sign` 1 it holds of values above the cut; with -1, below."""

    value_slot: int
    cut_slot: int
    sign: int
    is_strict: bool
    truths: int


def threshold_tests(coverage: Coverage) -> dict[Relation, Test]:
    tests = {}
    for mode in coverage.language.modes.values():
        relation = mode.relation
        if "comparison" in relation.traits and set(mode.signs) == {INPUT, CONSTANT}:
            truths = int(coverage.answers.tables.relations[relation.index, TRUTHS])
            value, cut = mode.signs.index(INPUT), mode.signs.index(CONSTANT)
            sign = (bool(truths & _GREATER) - bool(truths & _LESS)) * (cut - value)
            if "lazy" not in relation.traits:
                tests[relation] = Test(value, cut, sign, not truths & _EQUAL, truths)
    return tests
