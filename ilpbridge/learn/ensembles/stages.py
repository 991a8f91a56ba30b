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


def held_out_loss(
    stages: Sequence[Stage[T]], splits: Sequence[Split], classes: Numbers, scale: float = 1
) -> float:
    """The mean log loss of each fold's stage, on the cases that it was not fitted to."""
    scores = np.vstack([own.scores[split.test] for own, split in zip(stages, splits, strict=True)])
    actual = classes[np.concatenate([split.test for split in splits])]
    return float(-np.log(chances(scale * scores)[np.arange(len(actual)), actual] + 1e-12).mean())


def best_stage(
    runs: Sequence[Iterator[Stage[T]]],
    splits: Sequence[Split],
    classes: Numbers,
    clock: Clock,
    *,
    patience: int,
    least_gain: float,
) -> tuple[Stage[T], list[Stage[T]]]:
    """Of the first run, which has all cases, and of the others, which have a split each.

    A later stage must lower the held-out loss by the `least_gain`, within `patience` stages.
    """
    lowest, n_worse = np.inf, 0
    for whole, *inner in zip(*runs, strict=True):
        n_worse += 1
        if (loss := held_out_loss(inner, splits, classes)) < lowest - least_gain:
            lowest, best, n_worse = loss, (whole, inner), 0
        if n_worse == patience or clock.expired():
            break
    return best
