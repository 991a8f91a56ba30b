"""Classes ordered as a tree or a DAG, of which a case may have several."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Members = NDArray[np.bool_]  # by case and class
LIKELY = 0.5  # the least probability of a predicted class


def capped(chances: NDArray[np.float64], parents: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    """From 0 to 1, and no higher for a class than for any of its parents."""
    by_class = chances.clip(0, 1).T.copy()
    for place, own in enumerate(parents):
        by_class[place] = by_class[[place, *own]].min(axis=0)
    return by_class.T


@dataclass(frozen=True)
class Hierarchy:
    """Each class comes after its `parents`, which are places in `names`. A top class has none."""

    names: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, parents: Mapping[str, Iterable[str]]) -> Self:
        """From each class's parents by name, in order."""
        places = {name: place for place, name in enumerate(parents)}
        above = (tuple(sorted(places[each] for each in own)) for own in parents.values())
        return cls(tuple(places), tuple(above))

    @cached_property
    def links(self) -> dict[str, list[str]]:
        """What `of` takes."""
        pairs = zip(self.names, self.parents, strict=True)
        return {name: [self.names[each] for each in own] for name, own in pairs}

    def only(self, is_kept: Sequence[bool]) -> Self:
        """Those kept must include their ancestors."""
        pairs = zip(self.links.items(), is_kept, strict=True)
        return self.of(dict(link for link, kept in pairs if kept))

    def plus(self, other: "Hierarchy") -> Self:
        """With the classes that only the other has at the end."""
        return self.of(self.links | {k: v for k, v in other.links.items() if k not in self.links})

    def spread(self, cells: NDArray[Any], part: "Hierarchy") -> NDArray[Any]:
        """From a column for each class of a part of this, to one for each of all."""
        places = {name: place for place, name in enumerate(self.names)}
        wide = np.zeros((len(cells), len(places)), dtype=cells.dtype)
        wide[:, [places[name] for name in part.names]] = cells
        return wide

    def closed(self, members: Members) -> Members:
        """With the ancestors of each case's classes."""
        by_class = members.T.copy()
        for place in reversed(range(len(self.names))):
            by_class[list(self.parents[place])] |= by_class[place]
        return np.ascontiguousarray(by_class.T)

    def most_specific(self, row: Members) -> list[str]:
        """Those of one case's classes that are no parent of another."""
        places = np.flatnonzero(row).tolist()
        above = {each for place in places for each in self.parents[place]}
        return [self.names[place] for place in places if place not in above]
