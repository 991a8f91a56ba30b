"""Which queries hold of which cases, and the leaves of a scikit-learn tree over that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cores import count_cores
from ilpbridge.cover import bits
from ilpbridge.learn.model import Condition
from ilpbridge.logic.clauses import Clause
from ilpbridge.stats.splits import Numbers

MOST_QUERIES, MOST_CELLS = 4000, 50_000_000
_CELLS_FOR_THREADS = 500_000
LEAST_CASES = 3  # that a query holds of
LEVELS = 16  # into which each number's values are cut

# Columns, each with whether it must hold.
Path = tuple[tuple[int, bool], ...]


class Gathering:
    """The first query for each way to divide the cases, while there is room.

    Its opposite is one, no longer than it, that holds just where it fails.
    """

    def __init__(self, n_cases: int) -> None:
        self._n_cases, self._room = n_cases, min(MOST_QUERIES, MOST_CELLS // n_cases)
        self._everything = bits.pack(np.ones(n_cases, dtype=np.bool_))
        self.queries: dict[bytes, Clause] = {}
        self.opposites: dict[bytes, Clause] = {}
        self.limits: set[str] = set()

    def wants(self, cases: bits.Bits) -> bool:
        return len(self.queries) < self._room and cases.tobytes() not in self.queries

    def add(self, cases: bits.Bits, query: Clause) -> None:
        others = (cases ^ self._everything).tobytes()
        if others not in self.queries:
            self.queries[cases.tobytes()] = query
        elif query.size <= self.queries[others].size:
            self.opposites.setdefault(others, query)

    def is_done(self, *, is_last: bool) -> bool:
        """After each length. Past half full, too few longer ones would fit to be worth finding."""
        if is_full := len(self.queries) >= (self._room if is_last else self._room / 2):
            self.limits.add("queries")
        return is_full or is_last

    def truths(self) -> NDArray[np.bool_]:
        """By query and case."""
        words = np.frombuffer(b"".join(self.queries), dtype=np.int64)
        return bits.unpack(words.reshape(-1, -(-self._n_cases // 64)))[:, : self._n_cases]


class Table(NamedTuple):
    """`truths` is by case and query. `limits` names those that kept queries out."""

    queries: list[Clause]
    opposites: list[Clause | None]
    truths: NDArray[np.bool_]
    classes: Numbers
    n_classes: int
    limits: list[str]

    @property
    def lengths(self) -> Numbers:
        return np.array([len(query.body) for query in self.queries], dtype=np.int64)

    @property
    def n_threads(self) -> int:
        """With a small table, threads would only wait for the interpreter."""
        return count_cores() if self.truths.size > _CELLS_FOR_THREADS else 1

    def meeting(self, path: Path) -> NDArray[np.bool_]:
        meets = np.ones(len(self.classes), dtype=np.bool_)
        for column, holds in path:
            meets &= self.truths[:, column] == holds
        return meets

    def counts(self, cases: Any) -> Numbers:
        """Of each class, among the cases that this indexes."""
        return np.bincount(self.classes[cases], minlength=self.n_classes)

    def conditions(self, path: Path) -> list[Condition]:
        """A query that must fail gives way to its opposite."""
        found = []
        for column, holds in path:
            opposite = None if holds else self.opposites[column]
            found.append((opposite, True) if opposite else (self.queries[column], holds))
        return found


def leaves(estimator: Any) -> Iterator[tuple[int, Path]]:
    """Each leaf's node, and the way to it."""
    tree = estimator.tree_
    columns, failing, holding = (
        each.tolist() for each in (tree.feature, tree.children_left, tree.children_right)
    )
    stack: list[tuple[int, Path]] = [(0, ())]
    while stack:
        node, path = stack.pop()
        if failing[node] < 0:
            yield node, path
        else:
            stack.append((failing[node], (*path, (columns[node], False))))
            stack.append((holding[node], (*path, (columns[node], True))))
