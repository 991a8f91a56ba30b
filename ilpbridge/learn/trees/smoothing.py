"""A hierarchy's tree, grown on the classes that each case's neighbours lead one to expect.

Splits then fit less of the noise in single labels, as in Breiman and Shang's born-again trees.
"""

from collections.abc import Callable

import numpy as np

from ilpbridge.cover.jit import FloatRows, Floats
from ilpbridge.learn.ensembles.axes import find_axes
from ilpbridge.learn.ensembles.ridge import LEAST_CASES, MOST_PROTOTYPES, Regression
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.trees.tree import Tree
from ilpbridge.logic.hierarchy import capped
from ilpbridge.task.task import Task

_SCALE, _RIDGE = 1.5, 1.5
_SPLIT_ON = 16  # main patterns of classes


def smoothed_tree(
    task: Task, refiner: Refiner, weights: Floats, seed: int, grow: Callable[[FloatRows], Tree]
) -> Tree | None:
    """Of the cases that have a weight, if there are enough. `grow` takes outputs for all."""
    from threadpoolctl import threadpool_limits

    assert task.train.hierarchy
    cases, members = np.flatnonzero(weights), task.train.targets
    regression = Regression(members[cases], cases, None, task.prolog.clock, seed)
    with threadpool_limits(1):  # sums must not depend on how many threads share them
        axes = find_axes(refiner, regression.relevance, cases)
        if len(cases) < LEAST_CASES or not axes:
            return None
        points = np.stack([each.places[cases] for each in axes], axis=1)
        unseen = regression.fit(points, MOST_PROTOTYPES, _SCALE, (_RIDGE,)).unseen
        patterns = unseen @ regression.patterns(unseen)[:, :_SPLIT_ON]
    outputs, labels = np.zeros((len(weights), patterns.shape[1])), np.zeros(members.shape)
    outputs[cases] = patterns
    expected = capped(regression.mean + unseen, task.train.hierarchy.parents)
    labels[cases] = (members[cases] + expected) / 2
    return grow(outputs).valued(labels, weights)
