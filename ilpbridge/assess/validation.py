"""What a cross-validation found, as plain data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ilpbridge.assess.covers import Flags
from ilpbridge.assess.decision import Numbers
from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.predict import Predictions
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result, RuleResult
from ilpbridge.assess.tabular import Tabular
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.stats import significance
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit
from ilpbridge.stats.metrics import Estimate, design_effect, one_class, proportion


class Recurring(NamedTuple):
    """A rule as its first fold has it. Others may order it otherwise, or move its cuts."""

    rule: RuleResult
    n_folds: int


@dataclass(frozen=True, repr=False, eq=False)
class Folded(Tabular):
    """`folds` has what was learned for each, with its held-out figures as `test`.

    `held_out` has every example's prediction by the theory that did not see it, and
    `fold_of` numbers that fold from 0. `patterns` names each fold's rules for `recurring`.
    `groups` numbers each example's group, if whole ones were held out.
    """

    folds: list[Result]
    patterns: list[list[str]]
    fold_of: Numbers
    notices: list[Diagnostic]
    groups: Numbers | None = field(default=None, kw_only=True)
    recipe: Recipe = field(default_factory=Recipe, kw_only=True)
    seconds: float = field(default=0.0, kw_only=True)

    @property
    def recurring(self) -> list[Recurring]:
        """Every rule that any fold learned, the commonest first."""
        found: dict[str, dict[int, RuleResult]] = defaultdict(dict)
        for number, (fold, patterns) in enumerate(zip(self.folds, self.patterns, strict=True)):
            for pattern, rule in zip(patterns, fold.rules, strict=True):
                found[pattern].setdefault(number, rule)
        rules = [Recurring(next(iter(each.values())), len(each)) for each in found.values()]
        return sorted(rules, key=lambda each: (-each.n_folds, -each.rule.positives))


@dataclass(frozen=True, repr=False, eq=False)
class ValueValidation(Folded):
    """Of a number, or of classes from a hierarchy."""

    held_out: Estimates

    @property
    def fit(self) -> Fit:
        """Over all held-out examples. The baseline is each fold's training mean."""
        assert self.held_out.figures
        return self.held_out.figures

    @property
    def accuracy(self) -> float:
        return self.fit.accuracy

    def columns(self) -> dict[str, Sequence[Any]]:
        own, baseline = self.fit.measures, self.fit.baseline
        return {"measure": [*own], "value": [*own.values()], "baseline": [*baseline.values()]}

    def summary(self) -> str:
        return f"{self.fit.headline} over {len(self.folds)} folds"


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Folded):
    held_out: Predictions

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.held_out.actual, self.held_out.predicted, self.held_out.classes)

    @property
    def accuracy(self) -> float:
        return self.confusion.accuracy

    @property
    def majority(self) -> int:
        """The number of the commonest class."""
        return int(np.bincount(self.held_out.actual).argmax())

    @property
    def baseline(self) -> Estimate:
        """The accuracy of always predicting the commonest class."""
        return self._share(self.held_out.actual == self.majority)

    @property
    def _is_right(self) -> Flags:
        return self.held_out.predicted == self.held_out.actual

    def _share(self, flags: Flags) -> Estimate:
        return proportion(float(flags.mean()), len(flags) / design_effect(flags, self.groups))

    @cached_property
    def by_class(self) -> dict[str, dict[str, Estimate | None]]:
        """Each class against the rest. Of two classes, only the second."""
        held, classes = self.held_out, self.held_out.classes
        effect = design_effect(self._is_right, self.groups)
        return {
            classes[n]: one_class(
                held.actual == n, held.predicted == n, held.probabilities[:, n], effect
            )
            for n in range(len(classes) == 2, len(classes))
        }

    @property
    def metrics(self) -> dict[str, Estimate | None]:
        """Accuracy and, with two classes, the second one's measures."""
        own = self.by_class[self.held_out.classes[1]] if self.confusion.is_binary else {}
        return {"accuracy": self._share(self._is_right), **own}

    @property
    def tests(self) -> dict[str, float]:
        """p-values: two against the baseline, and one for any link of prediction and class."""
        is_commonest = self.held_out.actual == self.majority
        effect = self._effect_on_gain(is_commonest)
        return {
            "mcnemar": significance.mcnemar(self._is_right, is_commonest, effect),
            "binomial": significance.binomial(self.confusion, self.baseline.value, effect),
            "chi_square": significance.chi_square(self.confusion, effect),
        }

    def _effect_on_gain(self, rival: Flags) -> float:
        return design_effect(self._is_right.astype(int) - rival, self.groups)

    def mcnemar(self, other: "Validation") -> float:
        """The p-value for a difference in accuracy from another run on the same examples."""
        ours, theirs = self.held_out, other.held_out
        if ours.examples != theirs.examples or (ours.actual != theirs.actual).any():
            problem = "these two runs are not on the same examples"
            raise InputError("compare", problem, "cross-validate both on one task")
        return significance.mcnemar(
            self._is_right, other._is_right, self._effect_on_gain(other._is_right)
        )

    def columns(self) -> dict[str, Sequence[Any]]:
        rows = {"baseline": self.baseline} | self.metrics
        if not self.confusion.is_binary:
            for name, own in self.by_class.items():
                rows |= {f"{measure} of {name}": each for measure, each in own.items()}
        cells = [each or (None, None, None) for each in rows.values()]
        value, low, high = map(list, zip(*cells, strict=True))
        return {"measure": list(rows), "value": value, "low": low, "high": high}

    def summary(self) -> str:
        return (
            f"accuracy {self.accuracy:.1%} over {len(self.folds)} folds,"
            f" beside {self.baseline.value:.1%} for the commonest class"
        )


Validated: TypeAlias = Validation | ValueValidation
