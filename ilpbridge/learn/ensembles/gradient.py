"""Gradient boosting of first-order trees, for classes or a number."""

import math
from typing import NamedTuple

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover.jit import Floats
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.ensembles.stages import Scores, best_scale, chances, inner_splits, log_loss
from ilpbridge.learn.model import Condition, Fitted, Link, Model
from ilpbridge.learn.options import Options
from ilpbridge.learn.trees.choice import Growth
from ilpbridge.learn.trees.grow import Grower
from ilpbridge.learn.trees.method import labels_of
from ilpbridge.learn.trees.tree import Node
from ilpbridge.logic.clauses import Clause
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.task import Task

_RATE = 0.3
_SHARE_OF_TESTS = 0.3
_LEAST_LEAVES, _MOST_LEAVES = 4, 256
_SHARE_JUDGED, _MOST_JUDGED = 0.1, 3000
_PATIENCE = 20  # trees that do not lower the loss
_LEAST_CURVATURE = 0.01


class _Rule(NamedTuple):
    conditions: list[Condition]
    outputs: Scores
    importance: float


def learn_boosted(task: Task, options: Options) -> Fitted:
    """Some cases shape no tree, but say how many trees to keep, and calibrate the classes."""
    settings, (outputs, known, _) = task.settings, labels_of(task)
    has_classes, targets = task.train.kind == "class", outputs.astype(np.float64)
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
        "variance", settings.minimal_cases, settings.max_depth, 1, _SHARE_OF_TESTS, n_leaves
    )
    scores, rules, gains = (
        np.tile(base, (len(targets), 1)),
        list[_Rule](),
        list[tuple[Clause, float]](),
    )
    lowest, n_worse, best = math.inf, 0, (0, 0, scores[judged])
    for _ in range(settings.trees):
        predicted = chances(scores) if has_classes else scores
        slopes = (targets - predicted) * known[:, None]
        curves = (predicted * (1 - predicted) if has_classes else 1) * known[:, None]
        weights = curves.mean(axis=1).clip(_LEAST_CURVATURE)
        wanted = (
            slopes[:, int(len(mean) == 2) :] / weights[:, None]
        )  # two classes mirror each other
        root = grower.grow(wanted, weights * known, growth, random)
        if not root.test:
            break
        rules += _stepped(root, slopes, curves, scores)
        gains += root.gains()
        own, n_worse = scores[judged], n_worse + 1
        loss = (
            log_loss(own, classes[judged]) if has_classes else np.sum((own - targets[judged]) ** 2)
        )
        if loss <= lowest:
            lowest, n_worse, best = loss, 0, (len(rules), len(gains), own)
        if n_worse == _PATIENCE or grower.was_stopped:
            break
    n_rules, n_gains, own = best
    scale = best_scale(own, classes[judged]) if has_classes and len(judged) else 1

    def written(outputs: Scores) -> Scores:
        return scale * (outputs - outputs.min()) if has_classes else outputs

    ranked = sorted(rules[:n_rules], key=lambda each: -each.importance)
    votes = ((rule.conditions, written(rule.outputs)) for rule in ranked)
    return grower.fitted(Model.of("ensemble", link, written(base), votes), gains[:n_gains])


def _judged(task: Task, known: Floats, classes: Numbers, random: np.random.Generator) -> Numbers:
    if task.holdout.group or task.holdout.valid is not None:
        return inner_splits(task, classes, int(random.integers(2**31)))[0].test
    n_judged = min(_MOST_JUDGED, int(_SHARE_JUDGED * known.sum()))
    return random.choice(np.flatnonzero(known), n_judged, replace=False)


def _stepped(root: Node, slopes: Scores, curves: Scores, scores: Scores) -> list[_Rule]:
    """A rule for each leaf, whose damped Newton step is added to the `scores`."""
    paths, width = list(root.leaves()), scores.shape[1]
    leaf_of = np.zeros(len(scores), dtype=np.int64)
    for number, (_, leaf) in enumerate(paths):
        leaf_of[leaf.cases] = number
    slope, curve = (
        np.column_stack([np.bincount(leaf_of, x) for x in own.T]) for own in (slopes, curves)
    )
    # Every class takes its own step, which together would go too far.
    steps = _RATE * (1 - 1 / width or 1) * slope / (1 + curve)
    scores += steps[leaf_of]
    sizes = (np.ptp(steps, axis=1) if width > 1 else abs(steps[:, 0])) * np.bincount(leaf_of) ** 0.5
    return list(map(_Rule, (conditions for conditions, _ in paths), steps, sizes.tolist()))
