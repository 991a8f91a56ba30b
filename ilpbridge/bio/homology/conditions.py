"""What a rule may ask of a protein, as tables of truths and as Prolog."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.bio.proteins.base import MEASURES, N_LEVELS, FactBase
from ilpbridge.cover import bits
from ilpbridge.learn.signs import Conditions
from ilpbridge.logic.terms import encode

Flags = NDArray[np.bool_]

_CUTS = np.arange(1, N_LEVELS, dtype=np.uint8)
_FAMILIES = np.repeat(np.arange(len(MEASURES)), 2 * len(_CUTS))
# Of 400 pairs some fit any few proteins, and a family's lineage says little of its remote members.
_NEVER_ALONE = ("pair_ratio", "lineage")
_MEASURE_ALONE = np.array([each[0] not in _NEVER_ALONE for each in MEASURES])[_FAMILIES]


class Table(NamedTuple):
    """`is_known` says of which proteins it speaks. `literals` takes a condition and a variable."""

    conditions: Conditions
    is_known: Flags
    literals: Callable[[int, str], list[str]]


class Describer:
    """Tables with a column for each of the `shared` proteins, and then for some others.

    What it works out of a protein is kept, since relatives' searches find the same ones.
    """

    def __init__(self, base: FactBase, accessions: Mapping[str, str], shared: list[str]) -> None:
        self._base, self._accessions = base, accessions
        self._levels: dict[str, NDArray[np.uint8]] = {}
        self._entries: dict[str, NDArray[np.int32]] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        self._facts: list[tuple[str, str]] = []
        self._shared_cuts = self._cuts(shared)
        self._shared_entries = self._numbered(shared)
        self.n_shared = 64 * self._shared_cuts.shape[1]  # so that they fill whole words

    def _cuts(self, names: Sequence[str]) -> NDArray[np.int64]:
        new = [name for name in names if name not in self._levels]
        self._levels.update(zip(new, self._base.levels(new), strict=True))
        levels = np.zeros((len(MEASURES), -(-len(names) // 64) * 64), np.uint8)
        levels[:, : len(names)] = np.transpose([self._levels[name] for name in names])
        above = np.packbits(levels[:, None] > _CUTS[:, None], axis=2, bitorder="little")
        return np.hstack([above, ~above]).reshape(len(_FAMILIES), -1).view(np.int64)

    def from_sequence(self, names: Sequence[str]) -> Table:
        truths = np.hstack([self._shared_cuts, self._cuts(names)])
        is_known = np.ones(self.n_shared + len(names), np.bool_)
        return Table(Conditions(truths, _FAMILIES, _MEASURE_ALONE), is_known, _cut_literals)

    def _entry(self, name: str) -> NDArray[np.int32]:
        if name not in self._entries:
            facts = self._base.annotation(name)
            for fact in facts:
                if self._numbers.setdefault(fact, len(self._facts)) == len(self._facts):
                    self._facts.append(fact)
            self._entries[name] = np.array([self._numbers[fact] for fact in facts], np.int32)
        return self._entries[name]

    def _numbered(self, names: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """For each fact of these proteins, its protein's place and its own number."""
        entries = [self._entry(name) for name in names]
        return np.repeat(np.arange(len(names)), list(map(len, entries))), np.concatenate(entries)

    def from_entries(self, names: Sequence[str], n_positives: int) -> Table:
        """The facts of the first `n_positives`, but for identifiers that only one entry has."""
        places, numbers = self._numbered(names)
        offered = np.unique(numbers[places < n_positives])
        distinct = list({self._accessions[name]: name for name in names}.values())
        held = np.append(self._shared_entries[1], self._numbered(distinct)[1])
        offered = offered[np.bincount(held, minlength=len(self._facts))[offered] > 1]
        # By their text, so that ties do not depend on the other queries.
        offered = np.array(sorted(offered.tolist(), key=self._facts.__getitem__), np.intp)
        places = np.append(self._shared_entries[0], self.n_shared + places)
        row_of = np.full(len(self._facts), len(offered))
        row_of[offered] = np.arange(len(offered))
        is_known = np.bincount(places, minlength=self.n_shared + len(names)) > 0
        truths = np.zeros((len(offered) + 1, 64 * len(bits.pack(is_known))), np.bool_)
        truths[row_of[np.append(self._shared_entries[1], numbers)], places] = True
        packed = np.packbits(truths[:-1], axis=1, bitorder="little").view(np.int64)
        facts = [self._facts[number] for number in offered.tolist()]
        alone = np.array([predicate not in _NEVER_ALONE for predicate, _ in facts], np.bool_)

        def literals(condition: int, _: str) -> list[str]:
            predicate, value = facts[condition]
            return [f"{predicate}(Protein, {encode(value)})"]

        return Table(Conditions(packed, np.arange(len(facts)), alone), is_known, literals)


def _cut_literals(condition: int, variable: str) -> list[str]:
    measure, side, cut = np.unravel_index(condition, (len(MEASURES), 2, len(_CUTS)))
    predicate, *arguments = MEASURES[measure]
    test = f"{variable} =< {_CUTS[cut]}" if side else f"{variable} >= {_CUTS[cut] + 1}"
    return [f"{predicate}({', '.join(['Protein', *arguments, variable])})", test]
