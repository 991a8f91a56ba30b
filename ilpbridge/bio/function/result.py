"""What a study of gene function found, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.tabular import Tabular
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.ensembles.verdicts import NONE
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.significance import at_least
from ilpbridge.stats.splits import Numbers


class Score(NamedTuple):
    """A prediction is correct if it is one of the gene's classes. With none, the accuracy is 0."""

    correct: int
    predicted: int
    genes: int

    @classmethod
    def of(cls, columns: Numbers, members: Members) -> Self:
        made = np.flatnonzero(columns != NONE)
        return cls(int(members[made, columns[made]].sum()), len(made), len(columns))

    @property
    def accuracy(self) -> float:
        return self.correct / max(1, self.predicted)

    @property
    def coverage(self) -> float:
        return self.predicted / max(1, self.genes)


@dataclass(frozen=True, slots=True)
class Tested:
    """Predictions at one level, and those `agreed` by several rules, against the genes' classes."""

    number: int
    score: Score
    agreed: Score
    default: float
    overall: float

    @classmethod
    def of(cls, number: int, columns: Numbers, n_agreeing: Numbers, members: Members) -> "Tested":
        """The `default` always names the commonest class; `overall`, where no rule predicts."""
        agreed = Score.of(np.where(n_agreeing > 1, columns, NONE), members)
        commonest = np.full_like(columns, members.sum(axis=0).argmax())
        filled = np.where(columns == NONE, commonest, columns)
        default, overall = (Score.of(each, members).accuracy for each in (commonest, filled))
        return cls(number, Score.of(columns, members), agreed, default, overall)

    @property
    def p_value(self) -> float:
        return at_least(self.score.correct, self.score.predicted, self.default)


@dataclass(frozen=True, slots=True)
class Rule:
    """`clause` has the counts on validation genes, and `test` those on held-out ones.

    It `spans` clusters if its correct held-out genes are in several, and `reaches` a new one if
    one of those holds no training gene.
    """

    name: str
    clause: RuleResult
    test: Score
    spans: bool
    reaches: bool
    n_unassigned: int


class Prediction(NamedTuple):
    gene: str
    level: int
    identifier: str
    title: str
    estimated_accuracy: float
    agreeing_rules: int
    rule: Rule


@dataclass(frozen=True, slots=True)
class Level:
    """`every_rule` scores the rules with no least accuracy, and `best_hit` the baseline."""

    tested: Tested
    every_rule: Score
    best_hit: Score
    estimated_accuracy: float
    rules: list[Rule]
    predictions: list[Prediction]


@dataclass(frozen=True, repr=False, eq=False)
class Function(Tabular):
    """`to_frame` has the predictions for the genes that have no class."""

    levels: list[Level]
    genes: dict[str, int]
    held_out: list[str]
    without_hits: list[str]
    n_facts: int
    n_queries: int
    min_accuracy: float
    seconds: dict[str, float]
    notices: list[Diagnostic]
    recipe: Recipe = field(default_factory=Recipe)

    def columns(self) -> dict[str, Sequence[Any]]:
        made = sorted((x for each in self.levels for x in each.predictions), key=lambda x: x[:2])
        return {
            "gene": [each.gene for each in made],
            "level": [each.level for each in made],
            "class": [each.identifier for each in made],
            "name": [each.title for each in made],
            "estimated_accuracy": [round(each.estimated_accuracy, 3) for each in made],
            "agreeing_rules": [each.agreeing_rules for each in made],
            "rule": [each.rule.name for each in made],
            "clause": [each.rule.clause.text for each in made],
            "english": [each.rule.clause.english for each in made],
        }

    def summary(self) -> str:
        n_rules = sum(len(each.rules) for each in self.levels)
        n_genes = len({x.gene for each in self.levels for x in each.predictions})
        n_open = self.genes["unassigned"]
        return f"{n_rules:,} rules give a class to {n_genes:,} of {n_open:,} unassigned genes"


@dataclass(frozen=True, repr=False, eq=False)
class Hindsight(Tabular):
    """Saved predictions against a later annotation, on the genes that have a class by then."""

    levels: list[Tested]
    n_genes: int
    notices: list[Diagnostic]

    def columns(self) -> dict[str, Sequence[Any]]:
        return {
            "level": [each.number for each in self.levels],
            "predicted": [each.score.predicted for each in self.levels],
            "correct": [each.score.correct for each in self.levels],
            "accuracy": [each.score.accuracy for each in self.levels],
            "default_accuracy": [each.default for each in self.levels],
            "p_value": [each.p_value for each in self.levels],
            "agreed": [each.agreed.predicted for each in self.levels],
            "agreed_accuracy": [each.agreed.accuracy for each in self.levels],
        }

    def summary(self) -> str:
        return f"{self.n_genes:,} of the predicted genes have a class now"
