"""Gradient boosting of first-order trees, for classes or a number."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover.jit import Floats
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.ensembles.stages import Scores, best_scale, chances, inner_splits, log_loss
from ilpbridge.learn.model import Fitted, Link, Model
from ilpbridge.learn.options import Options
from ilpbridge.learn.trees.choice import VARIANCE, Growth
from ilpbridge.learn.trees.grow import Grower
from ilpbridge.learn.trees.method import labels_of
from ilpbridge.learn.trees.paths import Paths
from ilpbridge.learn.trees.tree import Tree
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

_RATE = 0.3
_SHARE_OF_TESTS = 0.3
_LEAST_LEAVES, _MOST_LEAVES = 4, 256
_SHARE_JUDGED, _MOST_JUDGED = 0.1, 3000
_PATIENCE = 20  # trees that do not lower the loss
_LEAST_CURVATURE = 0.01


class _Stage(NamedTuple):
    """A tree, and each leaf's outputs and importance."""

    tree: Tree
    steps: Scores
    importances: Floats


def learn_boosted(task: Task, options: Options) -> Fitted:
    """Some cases shape no tree, but say how many trees to keep, and calibrate the classes."""
    settings, (outputs, known, _) = task.settings, labels_of(task)
    # By column, since sums along the short rows would otherwise take longer than the trees.
    has_classes, targets = task.train.kind == "class", np.asfortranarray(outputs, np.float64)
    mean = known @ targets / known.sum()
    if task.train.hierarchy or (has_classes and mean.max() == 1):
        problem = "boosting needs a number, or examples of at least two classes with one each"
        raise InputError("method", problem, "add negatives, or use `--set ensemble=auto`")
    link: Link = "softmax" if has_classes else "sum"
    base = np.log(mean + 1 / known.sum()) if has_classes else mean
    random, classes = np.random.default_rng(options.seed % 2**32), targets.argmax(axis=1)
    try:
        grower = Grower(
            task,
            by_prolog=options.engine == "prolog",
            least=settings.minimal_cases,
            n_trees=_PATIENCE,
        )
        judged = _judged(task, known, classes, random)
    except StoppedError:
        return Fitted(Model.of("ensemble", link, base, []), was_stopped=True)
    known[judged] = 0
    n_leaves = min(max(math.isqrt(int(known.sum())), _LEAST_LEAVES), _MOST_LEAVES)
    growth = Growth(
        VARIANCE, settings.minimal_cases, settings.max_depth, 1, _SHARE_OF_TESTS, n_leaves
    )
    scores, stages = base + 0 * targets, list[_Stage]()
    lowest, n_worse, best = math.inf, 0, (0, scores[judged])
    for _ in range(settings.trees):
        predicted = chances(scores) if has_classes else scores
        slopes = (targets - predicted) * known[:, None]
        curves = (predicted * (1 - predicted) if has_classes else 1) * known[:, None]
        weights = curves.mean(axis=1).clip(_LEAST_CURVATURE)
        wanted = (
            slopes[:, int(len(mean) == 2) :] / weights[:, None]
        )  # two classes mirror each other
        tree = grower.grow(wanted, weights * known, growth, random)
        if not tree.splits:
            break
        stages.append(_stepped(tree, slopes, curves, scores))
        own, n_worse = scores[judged], n_worse + 1
        loss = (
            log_loss(own, classes[judged]) if has_classes else np.sum((own - targets[judged]) ** 2)
        )
        if loss <= lowest:
            lowest, n_worse, best = loss, 0, (len(stages), own)
        if n_worse == _PATIENCE or grower.was_stopped:
            break
    n_trees, own = best
    scale = best_scale(own, classes[judged]) if has_classes and len(judged) else 1

    def written(outputs: Scores) -> Scores:
        return scale * (outputs - outputs.min(axis=-1, keepdims=True)) if has_classes else outputs

    paths, stages = Paths(grower.refiner), stages[:n_trees]
    conditions = [each for stage in stages for each in paths.conditions(stage.tree)]
    steps = np.vstack([np.zeros((0, len(base))), *(stage.steps for stage in stages)])
    ranks = np.argsort(-np.concatenate([[], *(x.importances for x in stages)]), kind="stable")
    ranked = [conditions[each] for each in ranks.tolist()], written(steps[ranks])
    model = Model.numbered("ensemble", link, written(base), paths.queries, *ranked)
    return grower.fitted(model, paths.gains)


def _judged(task: Task, known: Floats, classes: Numbers, random: np.random.Generator) -> Numbers:
    if task.holdout.group or task.holdout.valid is not None:
        return inner_splits(task, classes, int(random.integers(2**31)))[0].test
    n_judged = min(_MOST_JUDGED, int(_SHARE_JUDGED * known.sum()))
    return random.choice(np.flatnonzero(known), n_judged, replace=False)


def _stepped(tree: Tree, slopes: Scores, curves: Scores, scores: Scores) -> _Stage:
    """Each leaf's damped Newton step is added to the `scores`."""
    leaf_of, width = tree.leaf_of(), scores.shape[1]
    slope, curve = (
        np.column_stack([np.bincount(leaf_of, x) for x in own.T]) for own in (slopes, curves)
    )
    # Every class takes its own step, which together would go too far.
    steps = _RATE * (1 - 1 / width or 1) * slope / (1 + curve)
    scores += steps.T.take(leaf_of, axis=1).T
    sizes = (np.ptp(steps, axis=1) if width > 1 else abs(steps[:, 0])) * np.bincount(leaf_of) ** 0.5
    return _Stage(replace(tree, order=tree.order[:0].copy()), steps, sizes)
