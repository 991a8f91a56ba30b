"""Predicting a hierarchy's classes from similar cases: kernel ridge regression, twice.

The first layer goes from a case's place on the axes to a few main patterns of classes, and the
second from those to each class. The second learns from what the first predicts for cases that
it has not seen, which ridge regression gives without being fitted again.
"""

from dataclasses import replace

import numpy as np

from ilpbridge.learn.ensembles.axes import find_axes, rungs_of
from ilpbridge.learn.ensembles.ridge import LEAST_CASES, MOST_PROTOTYPES, Regression
from ilpbridge.learn.model import Model
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.similarity import WHOLE, Floats, Layer, Similarity
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

_MOST_OUTPUTS = 500_000  # classes times the second layer's prototypes
_PATTERN_SIZE = 10_000  # so that rounding to whole numbers loses little
# Each layer's scale, and the ridges to choose from.
_FIRST, _SECOND = (1.5, (4.5, 1.5, 0.5, 0.1)), (0.5, (9.0, 3.0, 1.0))
_SHARES, _LEAST_GAIN = (0.3, 0.5, 0.7, 0.85), 0.002


def with_similarity(
    task: Task, forest: Model, unseen: Floats, refiner: Refiner, groups: Numbers, seed: int
) -> Model:
    """If it predicts better so. `unseen` has what the trees predict for cases they left out."""
    assert task.train.hierarchy
    regression = Regression(task.train.targets, groups, task.holdout.valid, task.prolog.clock, seed)
    if len(groups) < LEAST_CASES or not (axes := find_axes(refiner, regression.relevance)):
        return forest
    first = regression.fit(np.stack([each.places for each in axes], 1), MOST_PROTOTYPES, *_FIRST)
    basis = regression.patterns(first.unseen)
    basis *= _PATTERN_SIZE / (np.linalg.norm(first.unseen @ basis) / len(groups) ** 0.5 or 1)
    most = min(MOST_PROTOTYPES // 3, _MOST_OUTPUTS // len(basis))
    second = regression.fit(first.unseen @ basis, most, *_SECOND)

    change = regression.mean + second.unseen - unseen
    merit, share = max((regression.merit(unseen + each * change), each) for each in _SHARES)
    if merit < regression.merit(unseen) + _LEAST_GAIN:
        return forest
    layers = (
        Layer(fit.scale, fit.centres, np.round(outputs).astype(np.int64))
        for fit, outputs in ((first, first.outputs @ basis), (second, WHOLE * second.outputs))
    )
    numbers = {query: number for number, query in enumerate(forest.queries, 1)}
    numbered = tuple(
        tuple(
            (numbers.setdefault(query, 1 + len(numbers)), step)
            for query, step in rungs_of(refiner, each)
        )
        for each in axes
    )
    similarity = Similarity(share, numbered, tuple(layers), task.train.hierarchy.parents)
    return replace(forest, queries=tuple(numbers), similarity=similarity)
