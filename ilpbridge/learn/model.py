"""What every method but `rules` learns: queries, and rules that vote by their truth.

A tree has a rule for each leaf, whose conditions are the tests on its path, in order.
A forest has those of all its trees. A weighted rule has one condition.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import FloatRows
from ilpbridge.learn.similarity import Similarity
from ilpbridge.logic.clauses import Clause

# With `mean`, a case gets the mean of the outputs of the rules that hold, or the base if none
# does. With `sum` they are added to the base. With `softmax`, those sums are log-probabilities.
Link = Literal["mean", "sum", "softmax"]
# A query, and whether it must hold or fail.
Condition = tuple[Clause, bool]
_DIGITS = 6


class Vote(NamedTuple):
    """A condition numbers a query from 1, and is negative if that must fail.

    There is an output for each class (negative, then positive), or each numeric target.
    A rule that several trees of a forest share is cast so many `times`.
    """

    conditions: tuple[int, ...]
    outputs: tuple[float, ...]
    times: int = 1

    @property
    def favourite(self) -> int:
        """The place of its first greatest output."""
        return self.outputs.index(max(self.outputs))


@dataclass(frozen=True, slots=True)
class Model:
    """A query is a clause, which is tried on the first atom of each case.

    Unless their order has a meaning, the most important votes come first.
    """

    method: str
    link: Link
    base: tuple[float, ...]
    queries: tuple[Clause, ...] = ()
    votes: tuple[Vote, ...] = ()
    similarity: Similarity | None = None

    @classmethod
    def of(
        cls,
        method: str,
        link: Link,
        base: Iterable[float],
        rules: Iterable[tuple[Sequence[Condition], Iterable[float]]],
    ) -> Self:
        """From each rule's conditions and outputs."""
        numbers: dict[Clause, int] = {}

        def signed(query: Clause, holds: bool) -> int:
            return numbers.setdefault(query, 1 + len(numbers)) * (1 if holds else -1)

        own = [(tuple(signed(*each) for each in tests), [*outputs]) for tests, outputs in rules]
        conditions, outputs = [each[0] for each in own], [each[1] for each in own]
        return cls.numbered(method, link, base, numbers, conditions, np.array(outputs, float))

    @classmethod
    def numbered(
        cls,
        method: str,
        link: Link,
        base: Iterable[float],
        queries: Iterable[Clause],
        conditions: Sequence[tuple[int, ...]],
        outputs: FloatRows,
    ) -> Self:
        """From each rule's numbered conditions, and its row of outputs."""
        values, places = np.unique(outputs, return_inverse=True)
        rows = np.array(_rounded(values.tolist()))[places].reshape(outputs.shape).tolist()
        votes = tuple(map(Vote, conditions, map(tuple, rows)))
        return cls(method, link, _rounded(base), tuple(queries), votes)

    def conditions(self, vote: Vote) -> list[Condition]:
        return [(self.queries[abs(number) - 1], number > 0) for number in vote.conditions]


class Fitted(NamedTuple):
    """`limits` are as for rules. It `was_stopped` by the clock, and is the best so far.

    The `tables` that it was learned from need not be made again to score it. `gains` has
    what each of its first queries gains in its trees.
    """

    model: Model
    limits: Sequence[str] = ()
    was_stopped: bool = False
    tables: Coverage | None = None
    gains: Sequence[float] = ()

    @property
    def importances(self) -> list[float]:
        """Each query's share of the gains, if there are any."""
        n_others, total = len(self.model.queries) - len(self.gains), sum(self.gains)
        return [*_rounded(x / total for x in self.gains), *[0.0] * n_others] if total else []


def _rounded(numbers: Iterable[float]) -> tuple[float, ...]:
    """Short enough to read, but keeping the fraction of a large number."""
    return tuple(
        round(float(x), _DIGITS) if abs(x) >= 1 else float(f"{x:.{_DIGITS}g}") + 0.0
        for x in numbers
    )
