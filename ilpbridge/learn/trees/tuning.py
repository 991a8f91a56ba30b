"""Choosing how far a tree is grown and trusted, by the validation cases."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ilpbridge.cover.jit import FloatRows
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.trees.tree import Tree
from ilpbridge.stats.fit import pooled_auprc
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.settings import Settings
from ilpbridge.task.task import Task

# Of equally good values the first is taken, which is the default.
_CONFIDENCE_LEVELS = (0.25, 0.1, 0.01, 0.001, 0.5)
_F_TESTS = (0.05, 0.01, 0.005, 0.001, 0.125)
_SHRINKAGES = (0, 3, 10, 30, 100, 300, 1000)


def tuned(
    task: Task, held: Numbers, grow: Callable[[Settings], Tree]
) -> tuple[Settings, Tree | None]:
    """The best settings, and their tree of the cases not `held`. Those that were given stay."""
    settings, kind = task.settings, task.train.kind
    shapes: list[dict[str, Any]] = [{"ftest": level} for level in _F_TESTS]
    shapes += [{"smoothing": "true"}] * (kind == "hierarchy")
    trusts: list[dict[str, Any]] = [{"shrinkage": each} for each in _SHRINKAGES]
    if kind == "class":
        levels = _CONFIDENCE_LEVELS if settings.pruning == "c45" else ()
        shapes, trusts = [{"confidence_level": level} for level in levels], []
    shapes, trusts = _open(shapes, settings), _open(trusts, settings)
    if len(shapes) == len(trusts) == 1:
        return settings, None
    # One tree is grown as far as any shape goes, and is then cut back to each.
    loosest = max(shape.get("ftest", settings.ftest) for shape in shapes)
    best, whole = -np.inf, grow(replace(settings, pruning="none", ftest=loosest))
    for shape in shapes:
        own = replace(settings, **shape)
        if own.smoothing == "true" and kind == "hierarchy":
            grown = (
                whole if (own.smoothing, own.ftest) == (settings.smoothing, loosest) else grow(own)
            )
        else:
            grown = (
                whole.pruned(own.confidence_level)
                if kind == "class"
                else whole.significant(own.ftest)
            )
        leaves = grown.leaf_of()[held]
        for trust in trusts:
            shrinkage = trust.get("shrinkage", settings.shrinkage)
            if (merit := _merit(task, held, grown.estimates(shrinkage)[leaves])) > best:
                best, chosen, tree = merit, shape | trust, grown
    picks = " and ".join(f"`{name}={value}`" for name, value in chosen.items()) or "the settings"
    task.prolog.notify(Diagnostic("note", "tuned", f"the validation examples chose {picks}"))
    return replace(settings, **chosen), tree


def _open(changes: list[dict[str, Any]], settings: Settings) -> list[dict[str, Any]]:
    """Those that change no setting that was given. No change stands in for a first that does."""
    kept = [each for each in changes if settings.given.keys().isdisjoint(each)]
    return kept if kept and kept[0] is changes[0] else [{}, *kept]


def _merit(task: Task, held: Numbers, outputs: FloatRows) -> float:
    train = task.train
    if train.kind == "number":
        return -float(np.square(train.targets[held] - outputs).sum())
    if train.kind == "hierarchy":
        return pooled_auprc(train.targets[held], outputs)
    actual = actual_classes(train.labels, task.atoms_per_case)[held]
    return float((actual == outputs.argmax(axis=1)).mean())
