"""A random forest of first-order trees, for a target of any kind."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.learn.ensembles.members import LEAST_TREES, Members
from ilpbridge.learn.ensembles.prototypes import with_similarity
from ilpbridge.learn.ensembles.stages import Scores, best_scale
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.learn.trees.method import growth_of, labels_of
from ilpbridge.learn.trees.paths import Conditions, Paths
from ilpbridge.task.task import Task

# By its first tree's size, a forest has about so many leaves, or outputs in them, times `effort`.
MOST_LEAVES, MOST_OUTPUTS = 3000, 1_000_000
_SHARE_OF_TESTS = 0.3
_LEAST_IN_LEAF = {"class": 2, "number": 3, "hierarchy": 5}
# A hierarchy's leaves hold this many times the cases over the room, which fits some 30 trees.
_CROWDING = 12


class _Leaf(NamedTuple):
    conditions: Conditions
    importance: float
    outputs: Scores


def learn_forest(task: Task, options: Options) -> Fitted:
    """Each tree has a bootstrap sample. The cases that it leaves out judge it."""
    settings, (outputs, known, _), kind = task.settings, labels_of(task), task.train.kind
    mean = known @ outputs / known.sum()
    room = settings.effort * min(MOST_LEAVES, MOST_OUTPUTS / len(mean))
    least = _LEAST_IN_LEAF[kind]
    if "minimal_cases" in settings.given:
        least = settings.minimal_cases
    elif kind == "hierarchy":
        least = max(least, int(known.sum() * min(_CROWDING / room, 0.05)))
    growth = growth_of(task)._replace(minimal_cases=least, ftest=1.0, share=_SHARE_OF_TESTS)
    try:
        members = Members(task, options, growth)
    except StoppedError:
        return Fitted(Model.of("ensemble", "mean", mean, []), was_stopped=True)
    grower, groups, trees = members.grower, members.groups, {0: members.grow(0)}
    n_wanted = min(settings.trees, max(LEAST_TREES, math.ceil(room / len(trees[0].leaves))))
    if n_wanted > 1 and not grower.was_stopped:
        trees |= members.whole_trees(range(1, n_wanted))
    leaves, paths, n_trees = list[_Leaf](), Paths(grower.refiner), len(trees)
    unseen, n_unseen = np.zeros(outputs.shape), np.zeros((len(outputs), 1))
    for number, grown in trees.items():
        tree = grown.valued(outputs, weights := members.weights(number))
        means, left_out = tree.means[tree.leaves], weights == 0
        own = np.log(tree.chances()) if kind == "class" else means
        importances = tree.weights[tree.leaves] * np.square(means - mean).sum(axis=1)
        leaves += map(_Leaf, paths.conditions(tree), importances.tolist(), own)
        unseen[left_out] += own[tree.leaf_of()[left_out]]
        n_unseen[left_out] += 1
    unseen = np.where(n_unseen, unseen / n_unseen.clip(1), mean)
    merged, times = _merged(leaves)
    conditions, own = [x.conditions for x in merged], np.array([x.outputs for x in merged])
    if kind == "class":
        judged = np.flatnonzero(n_unseen)
        judged = (
            judged if task.holdout.valid is None else np.intersect1d(judged, task.holdout.valid)
        )
        scale = best_scale(unseen[judged], outputs[judged].argmax(axis=1)) / n_trees
        own = scale * np.array(times)[:, None] * (own - own.min(axis=1, keepdims=True))
        model = Model.numbered("ensemble", "softmax", 0 * mean, paths.queries, conditions, own)
    else:
        model = Model.numbered("ensemble", "mean", mean, paths.queries, conditions, own)
        votes = (vote._replace(times=n) for vote, n in zip(model.votes, times, strict=True))
        model = replace(model, votes=tuple(votes))
    if kind == "hierarchy" and settings.ensemble != "forest" and not grower.was_stopped:
        from threadpoolctl import threadpool_limits

        try:
            with threadpool_limits(1):  # sums must not depend on how many threads share them
                model = with_similarity(task, model, unseen, grower.refiner, groups, options.seed)
        except StoppedError:
            grower.was_stopped = True
    return grower.fitted(model, paths.gains)


def _merged(leaves: list[_Leaf]) -> tuple[list[_Leaf], list[int]]:
    """One for those with the same conditions, the most important first; and how many they were."""
    alike = defaultdict(list)
    for leaf in leaves:
        alike[frozenset(leaf.conditions)].append(leaf)
    sets = sorted(alike.values(), key=lambda own: -sum(each.importance for each in own))
    means = [
        own[0]._replace(outputs=np.mean([x.outputs for x in own], axis=0)) if own[1:] else own[0]
        for own in sets
    ]
    return means, list(map(len, sets))
