"""Boosted trees over a table of queries, for what weights on single queries leave unexplained."""

import math
from collections.abc import Iterator

import numpy as np

from ilpbridge.learn.ensembles.stages import Scores, Stage, chances
from ilpbridge.learn.ensembles.table import Path, leaves
from ilpbridge.learn.ensembles.weights import Features
from ilpbridge.stats.splits import Numbers

Leaves = list[tuple[Path, Scores]]
_RATE = 0.3
_TREES_PER_STAGE = 5
_MOST_SAMPLED = 10_000
_LEAST_COLUMNS = 40
_LEAST_IN_LEAF = 4


def boosted_stages(
    features: Features, targets: Scores, rows: Numbers, start: Scores, n_trees: int, seed: int
) -> Iterator[Stage[Leaves]]:
    """The first stage has no tree. A sample shapes each tree, and all `rows` set its leaves."""
    from sklearn.tree import DecisionTreeRegressor

    chance, found, scores = np.random.RandomState(seed % 2**32), Leaves(), start
    n_sampled = min(_MOST_SAMPLED, math.ceil(0.7 * len(rows)))
    n_columns = features.shape[1]
    yield Stage([], scores)
    for number in range(1, 1 + n_trees * (n_columns > 0)):
        predicted = chances(scores)
        errors, sample = targets - predicted, chance.choice(rows, n_sampled, replace=False)
        tree = DecisionTreeRegressor(
            max_leaf_nodes=min(32, max(6, math.isqrt(len(targets)) // 4)),
            min_samples_leaf=_LEAST_IN_LEAF,
            max_features=min(n_columns, max(_LEAST_COLUMNS, 3 * math.isqrt(n_columns))),
            random_state=chance,
        ).fit(features[sample], errors[sample], check_input=False)
        nodes = tree.apply(features, check_input=False)
        slope, curvature = np.zeros((2, tree.tree_.node_count, targets.shape[1]))
        np.add.at(slope, nodes[rows], errors[rows])
        np.add.at(curvature, nodes[rows], (predicted * (1 - predicted))[rows])
        # Every class takes its own Newton step, which together would go too far.
        steps = _RATE * (1 - 1 / targets.shape[1]) * slope / (1 + curvature)
        scores = scores + steps[nodes]
        found += [(path, steps[node]) for node, path in leaves(tree)]
        if number % _TREES_PER_STAGE == 0 or number == n_trees:
            yield Stage(found.copy(), scores)
