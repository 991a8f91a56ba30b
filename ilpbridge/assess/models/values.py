"""What is particular to a model of a number, or of classes from a hierarchy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.logic.hierarchy import LIKELY, Hierarchy
from ilpbridge.logic.terms import Term
from ilpbridge.task.examples import Examples
from ilpbridge.task.task import Task

_MOST_NAMED = 5


def about_values(train: Examples) -> dict[str, Any]:
    """For `Theory.about`. A hierarchy is each class's parents, in the order of the outputs."""
    mean = [float(f"{x:.12g}") for x in train.targets[train.labels].mean(axis=0)]
    links = {"hierarchy": train.hierarchy.links} if train.hierarchy else {}
    return {"kind": train.kind, "mean": mean, **links}


def as_learned(task: Task, theory: Theory) -> Task:
    """With the classes of the theory's hierarchy first, and in its order."""
    about = theory.about
    theory.check_fit(task, has_target=about.get("kind", "class") == task.train.kind)
    if task.train.kind == "class":
        return task
    try:
        hierarchy = Hierarchy.of(about["hierarchy"]) if task.train.hierarchy else None
        np.array(about["mean"], float).reshape(len(hierarchy.names) if hierarchy else 1)
    except (KeyError, TypeError, ValueError, AttributeError):
        problem, fix = "this theory's last comment has been damaged", "restore it, or learn again"
        raise InputError("theory-format", problem, fix, Place(theory.path)) from None
    train, test = task.train.under(hierarchy), task.test and task.test.under(hierarchy)
    return replace(task, train=train, test=test)


def conclusion(train: Examples, outputs: Sequence[float]) -> Term:
    """The number, or the most specific of the likely classes."""
    if train.hierarchy is None:
        return outputs[0]
    return tuple(train.hierarchy.most_specific(np.array(outputs) >= LIKELY))


def in_words(train: Examples, outputs: Sequence[float]) -> str:
    """The number, or the likeliest classes."""
    if train.hierarchy is None:
        return f"predicts {outputs[0]:.6g}"
    places = [n for n in np.argsort(-np.array(outputs), kind="stable")[:_MOST_NAMED] if outputs[n]]
    return ", ".join(f"{train.hierarchy.names[n]} {outputs[n]:.0%}" for n in places) or "no class"
