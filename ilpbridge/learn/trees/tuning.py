"""Choosing how far a tree is grown and trusted, by the validation cases."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from ilpbridge.cover.jit import FloatRows
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.trees.tree import Node, estimate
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
    task: Task, held: Numbers, grow: Callable[[Settings], Node]
) -> tuple[Settings, Node | None]:
    """The best settings, and their tree of the cases not `held`. Those that were given stay."""
    settings, has_classes = task.settings, task.train.kind == "class"
    grids: dict[str, tuple[float, ...]] = {"ftest": _F_TESTS, "shrinkage": _SHRINKAGES}
    if has_classes:
        grids = {"confidence_level": _CONFIDENCE_LEVELS} if settings.pruning == "c45" else {}
    grids = {name: grid for name, grid in grids.items() if name not in settings.given}
    if not grids:
        return settings, None
    best, shape = -np.inf, None
    for values in product(*grids.values()):
        tried = replace(settings, **dict(zip(grids, values, strict=True)))  # type: ignore[arg-type]
        if shape != (shape := (tried.ftest, tried.confidence_level)):
            root = grow(tried)
        if (merit := _merit(task, held, _outputs(root, tried.shrinkage)[held])) > best:
            best, chosen, tree = merit, tried, root
    picks = " and ".join(f"`{name}={getattr(chosen, name):g}`" for name in grids)
    task.prolog.notify(Diagnostic("note", "tuned", f"the validation examples chose {picks}"))
    return chosen, tree


def _outputs(root: Node, shrinkage: float) -> FloatRows:
    outputs = np.zeros((len(root.cases), len(root.mean)))
    for _, path in root.paths():
        outputs[path[-1].cases] = estimate(path, shrinkage)
    return outputs


def _merit(task: Task, held: Numbers, outputs: FloatRows) -> float:
    train = task.train
    if train.kind == "number":
        return -float(np.square(train.targets[held] - outputs).sum())
    if train.kind == "hierarchy":
        return pooled_auprc(train.targets[held], outputs)
    actual = actual_classes(train.labels, task.atoms_per_case)[held]
    return float((actual == outputs.argmax(axis=1)).mean())
