"""`--method ensemble`: weighted rules, and boosted trees where they predict better still."""

import warnings
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.cores import Threads
from ilpbridge.learn.ensembles.boosting import boosted_stages
from ilpbridge.learn.ensembles.forest import learn_forest
from ilpbridge.learn.ensembles.gradient import learn_boosted
from ilpbridge.learn.ensembles.parts import SECONDS_TO_FIT, part_table
from ilpbridge.learn.ensembles.stages import Scores, best_scale, best_stage, held_out, inner_splits
from ilpbridge.learn.ensembles.table import MOST_CELLS, MOST_QUERIES, Path, Table
from ilpbridge.learn.ensembles.weights import penalties, weight_stages
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.stats.splits import Split
from ilpbridge.task.task import Task

# Each further literal doubles what a query's weight costs.
_DISCOUNT = 0.5
# What more weights, and more trees, must save in held-out log loss.
_GAIN_OF_WEIGHTS, _GAIN_OF_TREES = 0.0005, 0.003


def learn_ensemble(task: Task, options: Options) -> Fitted:
    kind, n_cases = task.settings.ensemble, len(task.train.labels) // task.atoms_per_case
    is_large = kind == "auto" and n_cases * MOST_QUERIES > MOST_CELLS and not task.train.hierarchy
    if kind == "boost" or is_large:  # the table of parts would be cut short
        return learn_boosted(task, options)
    if kind == "forest" or task.train.kind != "class":
        return learn_forest(task, options)
    from threadpoolctl import threadpool_limits

    table, clock = part_table(task, options), task.prolog.clock
    from sklearn.exceptions import ConvergenceWarning

    with (
        threadpool_limits(1),  # sums must not depend on how many threads share them
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),  # more steps follow
        clock.overtime(SECONDS_TO_FIT),
        Threads(table.n_threads) as threads,
    ):
        splits = inner_splits(task, table.classes, options.seed)
        base, outputs = _fit(table, splits, task.settings.trees, options.seed, clock, threads)
    ranked = sorted(outputs, key=lambda path: -_importance(table.meeting(path), outputs[path]))
    rules = [(table.conditions(path), outputs[path]) for path in ranked]
    return Fitted(Model.of("ensemble", "softmax", base, rules), table.limits, clock.expired())


def _fit(
    table: Table, splits: list[Split], n_trees: int, seed: int, clock: Clock, threads: Threads
) -> tuple[Scores, dict[Path, Scores]]:
    """The base, and the outputs of each rule."""
    classes, targets = table.classes, np.eye(table.n_classes)[table.classes]
    row_sets = [np.arange(len(classes)), *(split.train for split in splits)]
    discounts = (_DISCOUNT ** (table.lengths.clip(1, 10) - 1.0)).astype(np.float32)
    features = np.multiply(table.truths, discounts, order="C")

    path = penalties(features, targets)
    weighing = [weight_stages(features, targets, rows, path) for rows in row_sets]
    whole, inner = best_stage(
        weighing, splits, classes, clock, threads, patience=3, least_gain=_GAIN_OF_WEIGHTS, n_sure=2
    )
    boosting = [
        boosted_stages(features, targets, rows, start.scores, n_trees, seed)
        for rows, start in zip(row_sets, [whole, *inner], strict=True)
    ]
    trees, judged = best_stage(
        boosting, splits, classes, clock, threads, patience=2, least_gain=_GAIN_OF_TREES
    )
    scale = best_scale(*held_out(judged, splits, classes))

    outputs: dict[Path, Scores] = defaultdict(lambda: np.zeros(table.n_classes))
    base, weights = whole.fitted
    for column, own in np.argwhere(weights).tolist():
        outputs[((column, True),)][own] += weights[column, own] * discounts[column]
    for conditions, steps in trees.fitted:
        outputs[tuple(sorted(conditions))] += steps
    base, outputs = _merged(table, base, outputs)
    return scale * (base - base.min()), {
        conditions: scale * (own - own.min()) for conditions, own in outputs.items()
    }


def _merged(
    table: Table, base: Scores, outputs: dict[Path, Scores]
) -> tuple[Scores, dict[Path, Scores]]:
    """Rules that the same training cases meet are one, with the shortest of their bodies."""
    lengths, firsts = table.lengths, dict[bytes, Path]()
    merged: dict[Path, Scores] = defaultdict(lambda: np.zeros(table.n_classes))
    for path in sorted(
        dict.fromkeys([(), *outputs]), key=lambda path: sum(lengths[column] for column, _ in path)
    ):
        merged[firsts.setdefault(np.packbits(table.meeting(path)).tobytes(), path)] += outputs.get(
            path, 0
        )
    return base + merged.pop((), 0), merged


def _importance(meets: NDArray[np.bool_], outputs: Scores) -> float:
    """How far the rule spreads the training cases' log-odds."""
    return float(np.ptp(outputs) * meets.std())
