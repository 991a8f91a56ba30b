"""Fitting in stages of growing detail, on all cases and on inner folds that say when to stop."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.cores import Threads
from ilpbridge.stats.splits import Numbers, Split, splits, stratified
from ilpbridge.task.task import Task

Scores = NDArray[np.float64]  # log-probabilities, but for a constant, by case and class
T = TypeVar("T")
_FOLDS = 5
_CASES_TO_JUDGE = 1000
_MOST_REPEATS = 2
_SCALES = 2 ** np.linspace(-1.5, 1.5, 31)


class Stage(NamedTuple, Generic[T]):
    """What has been fitted to some cases so far, and its scores for all of them."""

    fitted: T
    scores: Scores


def inner_splits(task: Task, classes: Numbers, seed: int) -> list[Split]:
    """The user's own, or as many as hold out enough cases to judge by."""
    if (valid := task.holdout.valid) is not None:
        return [Split(np.setdiff1d(np.arange(len(classes)), valid), valid)]
    grouped = task.holdout.group and _drawn(classes, task.entities(task.holdout.group), seed)
    return grouped or _drawn(classes, None, seed)


def _drawn(classes: Numbers, entities: list[list[int]] | None, seed: int) -> list[Split]:
    """Few cases are divided twice. Too few groups give no split."""
    groups = np.array([own[0] for own in entities]) if entities else None
    n_folds = min(_FOLDS, len(classes if groups is None else np.unique(groups)))
    found: list[Split] = []
    for repeat in range(_MOST_REPEATS * (n_folds > 1)):
        folds = stratified(classes, groups, n_folds, seed + repeat)
        for split in splits(folds, entities or np.arange(len(classes))[:, None].tolist()):
            if len(split.train) and sum(len(each.test) for each in found) < _CASES_TO_JUDGE:
                found.append(split)
    return found


def chances(scores: Scores) -> Scores:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def log_loss(scores: Scores, classes: Numbers) -> float:
    given = chances(scores)[np.arange(len(classes)), classes]
    return float(-np.log(given + 1e-12).sum() / max(1, len(classes)))


def best_scale(scores: Scores, classes: Numbers) -> float:
    """The factor that best calibrates held-out scores. It changes no prediction."""
    return float(min(_SCALES, key=lambda scale: log_loss(scale * scores, classes)))


def held_out(
    stages: Sequence[Stage[T]], splits: Sequence[Split], classes: Numbers
) -> tuple[Scores, Numbers]:
    """Each fold's scores for the cases that it was not fitted to, and their classes."""
    tested = [split.test for split in splits]
    scores = [stage.scores[cases] for stage, cases in zip(stages, tested, strict=True)]
    return np.vstack(scores), classes[np.concatenate(tested)]


def best_stage(
    runs: Sequence[Iterator[Stage[T]]],
    splits: Sequence[Split],
    classes: Numbers,
    clock: Clock,
    threads: Threads,
    *,
    patience: int,
    least_gain: float,
    n_sure: int = 1,
) -> tuple[Stage[T], list[Stage[T]]]:
    """Of the first run, which has all cases, and of the others, which have a split each.

    A later stage must lower the held-out loss by the `least_gain`, within `patience` stages.
    The clock does not stop the first `n_sure`.
    """
    lowest, n_worse = np.inf, 0
    for number in count(1):
        if not (stages := [x for x in threads.each(lambda run: next(run, None), runs) if x]):
            break
        whole, *inner = stages
        n_worse += 1
        if (loss := log_loss(*held_out(inner, splits, classes))) < lowest - least_gain:
            lowest, best, n_worse = loss, (whole, inner), 0
        if n_worse == patience or (number >= n_sure and clock.expired()):
            break
    return best
