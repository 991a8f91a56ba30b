"""Labelling a task's examples with a theory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.covers import Flags, joined, proved
from ilpbridge.assess.decision import Numbers, actual_classes, class_names, decide
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import Theory
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.logic.clauses import Clause
from ilpbridge.stats.confusion import Confusion
from ilpbridge.task.task import Task

# Prolog makes about this many inferences in the time that the tables take to set up.
_INFERENCES_TO_START, _INFERENCES_PER_EXAMPLE = 3_000_000, 25
_SAMPLE = 200


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Predictions(Tabular):
    """Classes are numbered as in `classes`, and an `actual` of -1 is not known.

    `rule` numbers, from 0, the rule that decided each example, or is -1.
    `fired_for` says, by rule, example and class, what each rule concludes. Where rules are
    for the positive class alone, it has that one.
    """

    examples: list[str]
    classes: tuple[str, ...]
    predicted: Numbers
    probabilities: NDArray[np.float64]
    rule: Numbers
    fired_for: Flags
    actual: Numbers

    @property
    def fired(self) -> Flags:
        """A row for each rule, saying which examples it covers."""
        return np.logical_or.reduce(self.fired_for, axis=2)

    @property
    def confusion(self) -> Confusion | None:
        is_labelled = (self.actual >= 0).any()
        return Confusion.of(self.actual, self.predicted, self.classes) if is_labelled else None

    def columns(self) -> dict[str, Sequence[Any]]:
        """`probability` is that of the second of two classes; with more, of the predicted one."""
        names = np.array([*self.classes, None], dtype=object)
        shown = 1 if len(self.classes) == 2 else self.predicted
        numbers = np.array([*range(1, 2 + self.rule.max()), None], dtype=object)
        return {
            "example": self.examples,
            "predicted": names[self.predicted].tolist(),
            "probability": self.probabilities[np.arange(len(self.rule)), shown].round(4).tolist(),
            "rule": numbers[self.rule].tolist(),
            "actual": names[self.actual].tolist(),
        }

    def summary(self) -> str:
        counts = np.bincount(self.predicted, minlength=len(self.classes))
        line = ", ".join(f"{n:,} {name}" for n, name in zip(counts, self.classes, strict=True))
        if known := self.confusion:
            line += f"; accuracy {known.accuracy:.1%} on the {known.total:,} with labels"
        return line


def predict(
    task: Task, theory: Theory, on_compile: Callable[[], None], *, by_prolog: bool
) -> Predictions:
    """For the task's training examples."""
    read, width, labels = theory.clauses(task), task.atoms_per_case, task.train.labels
    clauses, otherwise = [each.clause for each in read], theory.about.get("otherwise")
    _check_fit(task, theory, any(c.head.relation.name for c in clauses) or not clauses)
    covers = None
    if not by_prolog and _is_slow_to_prove(task, clauses):
        load_kernels(on_compile, Clock())
        covers = joined(task, clauses)
    if covers is None:
        covers = proved(task, clauses, task.train)
    decisions = decide(covers, [each.counts for each in read], otherwise, width)
    return Predictions(
        task.case_texts(range(len(labels) // width)),
        class_names(task),
        *decisions,
        fired_for=covers.reshape(len(covers), -1, width)[1:],
        actual=actual_classes(labels, width),
    )


def _is_slow_to_prove(task: Task, clauses: list[Clause]) -> bool:
    """Judged by the first examples."""
    labels, before = task.train.labels, task.prolog.inferences
    if len(labels) < 10 * _SAMPLE or task.needs_prolog:
        return False
    proved(task, clauses, replace(task.train, labels=labels[:_SAMPLE]))
    each = (task.prolog.inferences - before) / _SAMPLE
    return len(labels) * (each - _INFERENCES_PER_EXAMPLE) > _INFERENCES_TO_START


def _check_fit(task: Task, theory: Theory, has_target: bool) -> None:
    if not has_target or theory.about.get("classes", list(task.classes)) != list(task.classes):
        problem = "this theory is not about what the task's examples are about"
        fix = "give a task with the same target as the one that it was learned from"
        raise InputError("wrong-theory", problem, fix, Place(theory.path))
