"""Labelling a task's examples with a theory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.covers import INFERENCES_TO_START, Flags, joined, proved
from ilpbridge.assess.decision import Decisions, Numbers, class_names, decide
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.models.outcome import MOST_DESCRIBED
from ilpbridge.assess.models.program import read_model
from ilpbridge.assess.models.truths import apply_model
from ilpbridge.assess.models.values import as_learned
from ilpbridge.assess.models.voting import decisions
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import Theory
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.learn.methods import need_classes
from ilpbridge.logic.clauses import Clause
from ilpbridge.stats.confusion import Confusion
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

_INFERENCES_PER_EXAMPLE = 100  # that the tables take to set up
_SAMPLE = 200


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Predictions(Tabular):
    """Classes are numbered as in `classes`, and an `actual` of -1 is not known.

    `rule` numbers, from 0, the rule that decided each example, or is -1.
    `fired_for` says, by rule, example and class, what each rule concludes. Where rules are
    for the positive class alone, it has that one. A model has rows for its first 100 rules.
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

    @property
    def figures(self) -> Confusion | None:
        return self.confusion

    def columns(self) -> dict[str, Sequence[Any]]:
        """`probability` is that of the predicted class, and `score` that of the second of two."""
        names = np.array([*self.classes, None], dtype=object)
        chances = self.probabilities.round(4)
        numbers = np.array([*range(1, 2 + self.rule.max()), None], dtype=object)
        return {
            "example": self.examples,
            "predicted": names[self.predicted].tolist(),
            "probability": chances[np.arange(len(self.rule)), self.predicted].tolist(),
            **({"score": chances[:, 1].tolist()} if len(self.classes) == 2 else {}),
            "rule": numbers[self.rule].tolist(),
            "actual": names[self.actual].tolist(),
        }

    def summary(self) -> str:
        counts = np.bincount(self.predicted, minlength=len(self.classes))
        line = ", ".join(f"{n:,} {name}" for n, name in zip(counts, self.classes, strict=True))
        if known := self.confusion:
            line += f"; accuracy {known.accuracy:.1%} on the {known.total:,} with labels"
        return line


Predicted: TypeAlias = Predictions | Estimates


def predict(
    task: Task, theory: Theory, on_compile: Callable[[], None], *, by_prolog: bool
) -> Predicted:
    """For the task's training examples."""
    if not theory.is_model:
        need_classes(task)
    task = as_learned(task, theory)
    if task.train.kind != "class":
        model, train = read_model(task, theory), task.train
        found = apply_model(task, model, train, on_compile, by_prolog=by_prolog)
        texts = task.case_texts(range(len(train.labels)))
        return Estimates.of(texts, train, found, theory.about["mean"])
    width, labels = task.atoms_per_case, task.train.labels
    route = _by_model if theory.is_model else _by_rules
    decided, fired_for = route(task, theory, on_compile, by_prolog=by_prolog)
    return Predictions(
        task.case_texts(range(len(labels) // width)),
        class_names(task),
        *decided,
        fired_for=fired_for,
        actual=actual_classes(labels, width),
    )


def _by_model(
    task: Task, theory: Theory, on_compile: Callable[[], None], *, by_prolog: bool
) -> tuple[Decisions, Flags]:
    model = read_model(task, theory)
    found = apply_model(task, model, task.train, on_compile, by_prolog=by_prolog)
    votes = model.votes[:MOST_DESCRIBED]
    fired_for = np.zeros((len(votes), *found.sums.shape), dtype=np.bool_)
    for row, vote, cases in zip(fired_for, votes, found.members, strict=False):
        row[cases, np.argmax(vote.outputs)] = True
    return decisions(model, found), fired_for


def _by_rules(
    task: Task, theory: Theory, on_compile: Callable[[], None], *, by_prolog: bool
) -> tuple[Decisions, Flags]:
    read, width = theory.clauses(task), task.atoms_per_case
    clauses, otherwise = [each.clause for each in read], theory.about.get("otherwise")
    theory.check_fit(task, has_target=any(c.head.relation.name for c in clauses) or not clauses)
    covers = None
    if not by_prolog and _is_slow_to_prove(task, clauses):
        load_kernels(on_compile, Clock())
        covers = joined(task, clauses)
    if covers is None:
        covers = proved(task, clauses, task.train)
    decided = decide(covers, [each.counts for each in read], otherwise, width)
    return decided, covers.reshape(len(covers), -1, width)[1:]


def _is_slow_to_prove(task: Task, clauses: list[Clause]) -> bool:
    """Judged by the first examples."""
    labels, before = task.train.labels, task.prolog.inferences
    if len(labels) < 10 * _SAMPLE or task.needs_prolog:
        return False
    proved(task, clauses, replace(task.train, labels=labels[:_SAMPLE]))
    each = (task.prolog.inferences - before) / _SAMPLE
    return len(labels) * (each - _INFERENCES_PER_EXAMPLE) > INFERENCES_TO_START
