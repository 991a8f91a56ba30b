"""A random forest of first-order trees, for a target of any kind."""

from dataclasses import replace

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.learn.ensembles.stages import Scores, best_scale
from ilpbridge.learn.model import Condition, Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.learn.trees.grow import Grower
from ilpbridge.learn.trees.method import growth_of, labels_of
from ilpbridge.learn.trees.tree import chances
from ilpbridge.task.task import Task

# No tree is begun once the forest has this many leaves, or outputs in them, times `effort`.
MOST_LEAVES, MOST_OUTPUTS = 3000, 1_000_000
_LEAST_TREES = 5
_SHARE_OF_TESTS = 0.3
_LEAST_IN_LEAF = {"class": 2, "number": 3, "hierarchy": 5}


def learn_forest(task: Task, options: Options) -> Fitted:
    """Each tree has a bootstrap sample. The cases that it leaves out calibrate the classes."""
    settings, (outputs, known, scales) = task.settings, labels_of(task)
    has_classes, mean = task.train.kind == "class", known @ outputs / known.sum()
    least = _LEAST_IN_LEAF[task.train.kind]
    least = settings.minimal_cases if "minimal_cases" in settings.given else least
    growth = replace(growth_of(task), minimal_cases=least, ftest=1.0, share=_SHARE_OF_TESTS)
    try:
        grower = Grower(task, by_prolog=options.engine == "prolog", least=least)
    except StoppedError:
        return Fitted(Model.of("ensemble", "mean", mean, []), was_stopped=True)
    random, n_trees = np.random.default_rng(options.seed % 2**32), 0
    room = settings.effort * min(MOST_LEAVES, MOST_OUTPUTS / len(mean))
    leaves: list[tuple[float, list[Condition], Scores]] = []
    unseen, n_unseen = np.zeros(outputs.shape), np.zeros(len(outputs))
    while n_trees < max(1, settings.trees) and (n_trees < _LEAST_TREES or len(leaves) < room):
        weights = random.multinomial(int(known.sum()), known / known.sum()).astype(np.float64)
        root = grower.grow(outputs, weights, growth, random, scales)
        if grower.was_stopped and n_trees:
            break
        n_trees += 1
        for conditions, path in root.paths():
            leaf = path[-1]
            own = np.log(chances(path)) if has_classes else leaf.mean
            leaves.append((leaf.weight * float(np.square(leaf.mean - mean).sum()), conditions, own))
            left_out = leaf.cases[(weights[leaf.cases] == 0) & (known[leaf.cases] > 0)]
            unseen[left_out] += own
            n_unseen[left_out] += 1
    leaves.sort(key=lambda each: -each[0])
    if has_classes:
        judged = np.flatnonzero(n_unseen)
        scale = best_scale(unseen[judged] / n_unseen[judged, None], outputs[judged].argmax(axis=1))
        rules = [(tests, scale * (own - own.min()) / n_trees) for _, tests, own in leaves]
        model = Model.of("ensemble", "softmax", np.zeros(len(mean)), rules)
    else:
        model = Model.of("ensemble", "mean", mean, (each[1:] for each in leaves))
    return Fitted(model, sorted(grower.limits), grower.was_stopped)
