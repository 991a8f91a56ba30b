"""What some clauses cover, and what they would add to a theory."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ilpbridge.assess.any_theory import assess_theory
from ilpbridge.assess.covers import Flags, proved
from ilpbridge.assess.draft import Draft
from ilpbridge.assess.predict import Predictions, predict
from ilpbridge.assess.reprove import Assessor
from ilpbridge.assess.result import Result, RuleResult
from ilpbridge.assess.theory import Theory
from ilpbridge.task.task import Task


class Atoms(NamedTuple):
    positives: list[str]
    negatives: list[str]


class Standing(NamedTuple):
    """A theory's result, and the training examples that it covers."""

    result: Result
    covered: Flags


@dataclass(frozen=True, slots=True)
class Trial:
    """`text` is what was tried, and `before` and `after` are the theory without and with it.

    `added` are the examples that only the latter covers, and `lost` those that a cut or an
    error keeps it from covering.
    """

    text: str
    rules: list[RuleResult]
    covered: Atoms
    added: Atoms
    lost: Atoms
    before: Result
    after: Result


def standing(task: Task, theory: Theory) -> Standing:
    if task.train.kind != "class":
        return Standing(assess_theory(task, theory), task.train.labels & theory.is_model)
    if theory.is_model:
        found = predict(task, theory, lambda: None, by_prolog=False)
        assert isinstance(found, Predictions)
        atoms = found.predicted[:, None] == (np.arange(len(task.classes)) if task.classes else 1)
        return Standing(assess_theory(task, theory), atoms.ravel())
    result, covers = _proved(task, theory)
    return Standing(result, covers[0])


def try_rules(task: Task, theory: Draft, before: Standing, tried: Draft) -> Trial:
    after, covers = _proved(task, theory.plus(tried).theory)
    own = np.logical_or.reduce(covers[1 + len(theory.rules) :])
    return Trial(
        tried.theory.text,
        after.rules[len(theory.rules) :],
        covered=_atoms(task, own),
        added=_atoms(task, covers[0] & ~before.covered),
        lost=_atoms(task, before.covered & ~covers[0]),
        before=before.result,
        after=after,
    )


def _proved(task: Task, theory: Theory) -> tuple[Result, Flags]:
    clauses = [each.clause for each in theory.clauses(task)]
    covers = proved(task, clauses, task.train)
    return Assessor(task).given(clauses, covers), covers


def _atoms(task: Task, chosen: Flags) -> Atoms:
    def texts(side: Flags) -> list[str]:
        ids = np.flatnonzero(chosen & side).tolist()
        return task.prolog.ask("example_lines", ids).split("\n")[:-1] if ids else []

    return Atoms(texts(task.train.labels), texts(~task.train.labels))
