"""`--method tree`: one tree, grown and pruned as the task's settings say."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover.jit import Floats
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.model import Fitted, Model
from ilpbridge.learn.options import Options
from ilpbridge.learn.trees.choice import HEURISTICS, Growth
from ilpbridge.learn.trees.grow import Grower
from ilpbridge.learn.trees.paths import Paths
from ilpbridge.learn.trees.smoothing import smoothed_tree
from ilpbridge.learn.trees.targets import Outputs
from ilpbridge.learn.trees.tree import Tree
from ilpbridge.learn.trees.tuning import tuned
from ilpbridge.logic.hierarchy import Hierarchy
from ilpbridge.task.settings import Settings
from ilpbridge.task.task import Task

_DECAY = 0.75  # a class counts this much of its parents
# Of the cases, in a leaf. Smoothed labels pass almost any F-test, so this is what ends the tree.
_LEAST_SMOOTHED_SHARE = 0.01


class Labels(NamedTuple):
    """As `Grower.grow` takes them. A case whose target is unknown has the weight 0."""

    outputs: Outputs
    weights: Floats
    scales: Floats | None = None


def labels_of(task: Task) -> Labels:
    train = task.train
    if train.kind != "class":
        scales = np.sqrt(_class_weights(train.hierarchy)) if train.hierarchy else None
        return Labels(np.nan_to_num(train.targets), train.labels.astype(np.float64), scales)
    flags = train.labels.reshape(-1, task.atoms_per_case)
    flags = flags if task.classes else np.hstack([~flags, flags])
    return Labels(flags & (flags.cumsum(axis=1) == 1), np.where(flags.any(axis=1), 1.0, 0.0))


def _class_weights(hierarchy: Hierarchy) -> Floats:
    weights = np.full(len(hierarchy.names), _DECAY)
    for number, parents in enumerate(hierarchy.parents):
        weights[number] *= weights[list(parents)].mean() if parents else 1
    return weights


def growth_of(task: Task) -> Growth:
    settings = task.settings
    heuristic = HEURISTICS[settings.heuristic if task.train.kind == "class" else "variance"]
    return Growth(heuristic, settings.minimal_cases, settings.max_depth, settings.ftest)


def learn_tree(task: Task, options: Options) -> Fitted:
    settings, (outputs, weights, scales) = task.settings, labels_of(task)
    if task.train.kind == "class" and not task.classes and task.train.labels.all():
        fix = "add some, or sample them: `--set closed_world=2`"
        raise InputError("method", "a tree needs negative examples", fix)
    try:
        grower = Grower(task, by_prolog=options.engine == "prolog", least=settings.minimal_cases)
    except StoppedError:
        mean = weights @ outputs / weights.sum()
        return Fitted(Model.of("tree", "mean", mean, [((), mean)]), was_stopped=True)
    has_classes = task.train.kind == "class"

    def grow(chosen: Settings, counted: Floats) -> Tree:
        growth = growth_of(replace(task, settings=chosen))
        random = np.random.default_rng(options.seed)
        if chosen.smoothing == "true" and task.train.hierarchy:
            least = max(growth.minimal_cases, round(counted.sum() * _LEAST_SMOOTHED_SHARE))
            is_given = "minimal_cases" in chosen.given
            coarse = growth if is_given else growth._replace(minimal_cases=least)
            on = partial(grower.grow, weights=counted, growth=coarse, random=random)
            with suppress(StoppedError):
                if tree := smoothed_tree(task, grower.refiner, counted, options.seed, on):
                    return tree
        is_pruned = has_classes and chosen.pruning == "c45"
        # No split sets a lone error apart, and at these levels pruning undoes any that does not.
        if is_pruned and growth.minimal_cases > 1 and 0.25 <= chosen.confidence_level <= 0.5:
            growth = growth._replace(spared=1.0)
        tree = grower.grow(outputs, counted, growth, random, scales).valued(outputs, counted)
        return tree.pruned(chosen.confidence_level) if is_pruned else tree

    tree = None
    if (valid := task.holdout.valid) is not None:
        counted = weights * ~np.isin(np.arange(len(weights)), valid)
        settings, tree = tuned(task, valid, partial(grow, counted=counted))
    if tree is None or not grower.was_stopped:
        tree = grow(settings, weights)
    paths = Paths(grower.refiner)
    conditions = paths.conditions(tree)
    leaves = tree.chances() if has_classes else tree.estimates(settings.shrinkage)
    model = Model.numbered("tree", "mean", tree.means[0], paths.queries, conditions, leaves)
    return grower.fitted(model, paths.gains)
