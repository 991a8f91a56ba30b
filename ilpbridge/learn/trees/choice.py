"""Which of a node's tests is the best, and whether it is good enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import FloatRows, Floats
from ilpbridge.learn.trees.candidates import Table
from ilpbridge.learn.trees.splits import GAIN, N_CUTS, POSITION, YES_WEIGHT, Sample, Target
from ilpbridge.task.settings import MAX_DEPTH

_TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class Growth:
    """How a tree grows. `heuristic` is `gain` or `gainratio` for classes, or else `variance`.

    Each branch has at least `minimal_cases` of positive weight. A reduction in variance must
    have a p-value of at most `ftest`. Each node draws this `share` of its tests to choose from,
    and looks at the others only if none of those will do.
    """

    heuristic: str = "gainratio"
    minimal_cases: int = 2
    max_depth: int = MAX_DEPTH
    ftest: float = 1.0
    share: float = 1.0


class Choice(NamedTuple):
    table: Table
    number: int
    position: int


def choose(
    tables: Sequence[Table],
    target: Target,
    node: Sample,
    impurity: float,
    growth: Growth,
    random: np.random.Generator,
) -> tuple[Choice | None, list[Table]]:
    """Also returns the tables without the tests that are of no more use."""
    tables = [table.narrowed(node) for table in tables]
    ends = np.cumsum([0, *(len(table.alive) for table in tables)]).tolist()
    spans = [slice(start, end) for start, end in pairwise(ends)]
    scores, best = np.zeros((ends[-1], 4)), np.zeros(0, dtype=np.int64)
    is_tried = np.zeros(len(scores), dtype=np.bool_)
    shares = random.random(len(scores)) if growth.share < 1 else np.zeros(len(scores))
    for drawn in (shares < growth.share, shares >= growth.share):
        if len(best) or not drawn.any():
            continue
        for table, span in zip(tables, spans, strict=True):
            chosen = table.alive[drawn[span]]
            own = np.zeros((len(chosen), 4))
            table.score(target, node, chosen, own)
            scores[span][drawn[span]] = own
        is_tried |= drawn
        best = _best(scores, node, impurity, growth)
    is_useful = ~is_tried | (scores[:, N_CUTS] > 0)
    kept = [table.only(is_useful[span]) for table, span in zip(tables, spans, strict=True)]
    choices = [
        Choice(
            tables[owner], int(tables[owner].alive[row - ends[owner]]), int(scores[row, POSITION])
        )
        for row, owner in zip(best.tolist(), np.searchsorted(ends, best, "right") - 1, strict=True)
    ]
    return min(choices, key=_plainness, default=None), [each for each in kept if len(each.alive)]


def _plainness(choice: Choice) -> tuple[int, int]:
    """Of equal tests, the shortest and then the first declared is taken."""
    return choice.table.length(choice.number), choice.table.children[choice.number].step.number


def _best(scores: FloatRows, node: Sample, impurity: float, growth: Growth) -> NDArray[np.int64]:
    """The rows of the equally best tests."""
    gains: Floats = scores[:, GAIN]
    if growth.heuristic != "variance":  # a cut must pay for saying which it is
        gains = gains - np.log(scores[:, N_CUTS].clip(1)) * node.weight / node.n_cases
    rows = np.flatnonzero(gains > _TOLERANCE * impurity)
    if not len(rows):
        return rows
    merits = gains[rows]
    if growth.heuristic == "gainratio":  # which, alone, would favour the most lopsided splits
        rows = rows[merits >= merits.mean() * (1 - _TOLERANCE)]
        yes = (scores[rows, YES_WEIGHT] / node.weight).clip(_TOLERANCE, 1 - _TOLERANCE)
        merits = gains[rows] / -(yes * np.log(yes) + (1 - yes) * np.log(1 - yes))
    top = float(merits.max())
    if growth.heuristic == "variance" and not _is_significant(top, impurity, node, growth.ftest):
        return rows[:0]
    return rows[merits >= top * (1 - _TOLERANCE)]


def _is_significant(gain: float, total: float, node: Sample, level: float) -> bool:
    if level >= 1 or gain >= total * (1 - _TOLERANCE):
        return True
    from scipy.special import fdtrc  # slow to import

    freedom = node.n_cases - 2
    return bool(fdtrc(1, freedom, gain * freedom / (total - gain)) <= level)
