"""Fitting in stages of growing detail, on all cases and on inner folds that say when to stop."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ilpbridge.clock import Clock
from ilpbridge.stats.splits import Numbers, Split, stratified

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


def inner_splits(classes: Numbers, seed: int) -> list[Split]:
    """As many as hold out enough cases to judge by. Few cases are divided twice."""
    found: list[Split] = []
    for repeat in range(_MOST_REPEATS):
        folds = stratified(classes, None, min(_FOLDS, len(classes)), seed + repeat)
        for fold in np.unique(folds):
            if sum(len(each.test) for each in found) < _CASES_TO_JUDGE:
                found.append(Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)))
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
    for number, (whole, *inner) in enumerate(zip(*runs, strict=True), 1):
        n_worse += 1
        if (loss := log_loss(*held_out(inner, splits, classes))) < lowest - least_gain:
            lowest, best, n_worse = loss, (whole, inner), 0
        if n_worse == patience or (number >= n_sure and clock.expired()):
            break
    return best
