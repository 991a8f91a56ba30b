"""Rules for classes that may overlap, each kept only if it holds up on cases it never saw.

Each fold of the training cases validates the rules that were learned from the other folds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.jit import LongRows
from ilpbridge.learn.ensembles.ruleset import simplified, tree_paths
from ilpbridge.learn.ensembles.table import Path, Table
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.splits import Numbers

# A class's tree sees only the queries that bear on it most, as the rest would mostly fit noise.
_MOST_QUERIES, _MOST_LEAVES = 200, 24
_LEAST_TO_LEARN = 3  # cases of a class


@dataclass(frozen=True, slots=True)
class Criteria:
    """What a rule must reach on validation cases. The defaults are those of King et al. (2000)."""

    correct: int = 2
    accuracy: float = 0.5
    deviation: float = 1.64

    def passes(self, correct: Any, covered: Any, prior: Any) -> Any:
        """The deviation is from guessing a class whose share is `prior`, in standard errors."""
        error = np.sqrt(covered * prior * (1 - prior))
        is_unlikely = (correct - covered * prior >= self.deviation * error) & (error > 0)
        return (correct >= self.correct) & (correct >= self.accuracy * covered) & is_unlikely


class Trial(NamedTuple):
    """A rule for the class in `column`, and its counts on the `fold` that it was not learned from.

    `cases` has a bit for every case that meets it, with a class or not.
    """

    column: int
    path: Path
    fold: int
    cases: bits.Bits
    correct: int
    covered: int


def trials(
    covers: LongRows,
    members: Members,
    columns: Iterable[int],
    folds: Numbers,
    fold: int,
    doubt: float,
    seed: int,
) -> Iterator[Trial]:
    """`covers` has a bitset for each query. A case whose fold is -1 is not looked at."""
    is_learned = (folds >= 0) & (folds != fold)
    learned, checked = bits.pack(is_learned), bits.pack(folds == fold)
    sizes = bits.count_rows(covers & learned)
    errors = np.sqrt((sizes * (1 - sizes / is_learned.sum())).clip(1))
    for column in columns:
        classes, own = members[is_learned, column].astype(np.int64), bits.pack(members[:, column])
        if not (len(covers) and _LEAST_TO_LEARN <= classes.sum() < len(classes)):
            continue
        gaps = bits.count_rows(covers & (own & learned)) - sizes * classes.mean()
        queries = np.sort(np.argsort(-abs(gaps) / errors, kind="stable")[:_MOST_QUERIES])
        truths = bits.unpack(covers[queries])[:, np.flatnonzero(is_learned)]
        for short in _paths(np.asfortranarray(truths.T), classes, doubt, seed):
            path = tuple((int(queries[n]), holds) for n, holds in short)
            cases = np.bitwise_and.reduce([covers[n] if on else ~covers[n] for n, on in path])
            correct, covered = (bits.count(cases & each) for each in (own & checked, checked))
            yield Trial(column, path, fold, cases, correct, covered)


def _paths(truths: NDArray[np.bool_], classes: Numbers, doubt: float, seed: int) -> list[Path]:
    table = Table([], [], truths, classes, 2, [])
    found = tree_paths(truths, classes, seed, _MOST_LEAVES)
    return sorted({simplified(table, path, doubt) for is_in, path in found if is_in} - {()})
