"""Which of a node's tests is the best, and whether it is good enough."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import FloatRows
from ilpbridge.learn.trees.candidates import Table
from ilpbridge.learn.trees.splits import (
    FAILING,
    GAIN,
    N_CUTS,
    PASSING,
    TOLERANCE,
    YES_WEIGHT,
    Sample,
    Target,
)
from ilpbridge.learn.trees.views import View
from ilpbridge.task.settings import MAX_DEPTH


@dataclass(frozen=True, slots=True)
class Growth:
    """How a tree grows. `heuristic` is `gain` or `gainratio` for classes, or else `variance`.

    Each branch has at least `minimal_cases` of positive weight. A reduction in variance must
    have a p-value of at most `ftest`. Each node draws this `share` of its tests to choose from,
    and looks at the others only if none of those will do. With `max_leaves`, the splits that gain
    most are made first.
    """

    heuristic: str = "gainratio"
    minimal_cases: int = 2
    max_depth: int = MAX_DEPTH
    ftest: float = 1.0
    share: float = 1.0
    max_leaves: int | None = None


class Choice(NamedTuple):
    """If the test is a threshold, its cut lies in the `gap` between two heights."""

    table: Table
    number: int
    gain: float
    gap: tuple[float, float | None]


def choose(
    tables: Sequence[Table],
    samples: Mapping[View, tuple[Target, Sample]],
    impurity: float,
    growth: Growth,
    random: np.random.Generator,
) -> tuple[Choice | None, list[Table]]:
    """Also returns the tables without the tests that are of no more use."""
    tables = [table.narrowed(samples[table.view][1]) for table in tables]
    ends = [0, *accumulate(len(table.alive) for table in tables)]
    spans = [slice(start, end) for start, end in pairwise(ends)]
    scores, (_, node) = np.zeros((ends[-1], 1 + FAILING)), samples[tables[0].view]

    def best_rows() -> list[int]:
        for table, span in zip(tables, spans, strict=True):
            table.score(*samples[table.view], scores[span])
        return _best(scores, node, impurity, growth).tolist()

    if growth.share < 1:
        scores[:, N_CUTS] -= random.random(len(scores)) >= growth.share
    if not (best := best_rows()) and growth.share < 1:
        scores[:, N_CUTS] += scores[:, N_CUTS] < 0
        best = best_rows()
    choices = []
    for row in best:
        owner, own = bisect_right(ends, row) - 1, scores[row].tolist()
        number = int(tables[owner].alive[row - ends[owner]])
        failing = None if math.isnan(own[FAILING]) else own[FAILING]
        choices.append(Choice(tables[owner], number, own[GAIN], (own[PASSING], failing)))
    is_useful = scores[:, N_CUTS] != 0
    kept = [table.only(is_useful[span]) for table, span in zip(tables, spans, strict=True)]
    return min(choices, key=_plainness, default=None), [each for each in kept if len(each.alive)]


def _plainness(choice: Choice) -> tuple[int, int, tuple[int, ...]]:
    """Of equal tests, the shortest and then the first declared is taken."""
    child = choice.table.children[choice.number]
    return choice.table.length(choice.number), child.step.number, child.variables


def _best(scores: FloatRows, node: Sample, impurity: float, growth: Growth) -> NDArray[np.int64]:
    """The rows of the equally best tests."""
    merits = gains = scores[:, GAIN]
    if (top := float(gains.max())) <= TOLERANCE * impurity:
        return np.zeros(0, dtype=np.int64)
    if growth.heuristic == "gainratio":  # which, alone, would favour the most lopsided splits
        least = gains[gains > TOLERANCE * impurity].mean() * (1 - TOLERANCE)
        yes = (scores[:, YES_WEIGHT] / node.weight).clip(TOLERANCE, 1 - TOLERANCE)
        merits = gains * (gains >= least) / -(yes * np.log(yes) + (1 - yes) * np.log(1 - yes))
        top = float(merits.max())
    if growth.heuristic == "variance" and not _is_significant(top, impurity, node, growth.ftest):
        return np.zeros(0, dtype=np.int64)
    return (merits >= top * (1 - TOLERANCE)).nonzero()[0]


def _is_significant(gain: float, total: float, node: Sample, level: float) -> bool:
    if level >= 1 or gain >= total * (1 - TOLERANCE):
        return True
    # Wallace's (1959) bounds on Student's t as a normal deviate nearly always decide.
    freedom, loss = node.n_cases - 2, -math.log1p(-gain / total)
    low, high = (math.erfc(math.sqrt(max(n, 0) * loss / 2)) for n in (freedom, freedom - 0.5))
    if not low <= level < high:
        return high <= level
    from scipy.special import fdtrc  # slow to import

    return bool(fdtrc(1, freedom, gain * freedom / (total - gain)) <= level)
