"""Predictions of a number, or of classes from a hierarchy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.decision import Numbers
from ilpbridge.assess.models.voting import Tally
from ilpbridge.assess.tabular import Tabular
from ilpbridge.logic.hierarchy import LIKELY, Hierarchy
from ilpbridge.stats.fit import Fit, Floats
from ilpbridge.task.examples import Examples
from ilpbridge.task.targets import CLASS_MARK

_N_LIKELIEST = 5


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Tabular):
    """The arrays have a row for each example, with a number or one for each class.

    `outputs` are the model's, `mean` is that of its training examples, and `actual` counts only
    where it `is_known`. `rule` numbers, from 0, the first rule that the example meets, or is -1.
    """

    examples: list[str]
    hierarchy: Hierarchy | None
    outputs: Floats
    mean: Floats
    actual: NDArray[Any]
    is_known: NDArray[np.bool_]
    rule: Numbers

    @classmethod
    def of(
        cls, texts: list[str], examples: Examples, found: Tally, mean: Sequence[float]
    ) -> "Estimates":
        """The model's classes must be the first of the examples'."""
        actual, rule = examples.targets, np.full(len(examples.labels), -1)
        for number, cases in reversed(list(enumerate(found.members))):
            rule[cases] = number
        unseen = (0, actual.shape[1] - len(mean))
        outputs = np.pad(found.outputs, ((0, 0), unseen))
        means = np.broadcast_to(np.pad(mean, unseen), actual.shape)
        return cls(texts, examples.hierarchy, outputs, means, actual, examples.labels, rule)

    @classmethod
    def pooled(cls, parts: Sequence["Estimates"], texts: list[str], order: Numbers) -> "Estimates":
        """One after another, and then put in this order."""
        whole = None
        if hierarchies := [part.hierarchy for part in parts if part.hierarchy]:
            whole = reduce(Hierarchy.plus, hierarchies)
            parts = [part._under(whole) for part in parts]
        names = ("outputs", "mean", "actual", "is_known", "rule")
        arrays = {n: np.concatenate([getattr(part, n) for part in parts])[order] for n in names}
        return cls(texts, whole, **arrays)

    def _under(self, whole: Hierarchy) -> "Estimates":
        own, arrays = self.hierarchy or whole, (self.outputs, self.mean, self.actual)
        outputs, mean, actual = (whole.spread(each, own) for each in arrays)
        return replace(self, hierarchy=whole, outputs=outputs, mean=mean, actual=actual)

    @cached_property
    def figures(self) -> Fit | None:
        known = self.is_known
        if not known.any():
            return None
        return Fit.of(self.actual[known], self.outputs[known], self.mean[known])

    def chances(self, most: int | None = None) -> list[dict[str, float]]:
        """For each example, its possible classes with their probabilities, the likeliest first."""
        names, found = self.hierarchy.names if self.hierarchy else (), []
        for row in self.outputs.round(4):
            places = np.flatnonzero(row)
            places = places[np.argsort(-row[places], kind="stable")[:most]]
            found.append({names[place]: float(row[place]) for place in places})
        return found

    def columns(self) -> dict[str, Sequence[Any]]:
        """Sets of classes are written as in tables, by their most specific ones."""
        predicted: list[Any]
        more = {}
        if hierarchy := self.hierarchy:
            predicted, actual = (
                [CLASS_MARK.join(hierarchy.most_specific(row)) for row in rows]
                for rows in (self.outputs >= LIKELY, self.actual)
            )
            more["likeliest"] = [
                "; ".join(f"{name}={chance:.2f}" for name, chance in own.items())
                for own in self.chances(_N_LIKELIEST)
            ]
        else:
            predicted, actual = self.outputs[:, 0].tolist(), self.actual[:, 0].tolist()
        return {
            "example": self.examples,
            "predicted": predicted,
            **more,
            "rule": [number + 1 or None for number in self.rule.tolist()],
            "actual": [x if k else None for x, k in zip(actual, self.is_known, strict=True)],
        }

    def summary(self) -> str:
        line = f"{len(self.examples):,} {'sets of classes' if self.hierarchy else 'numbers'}"
        if known := self.figures:
            line += f"; {known.headline} on the {known.total:,} that are known"
        return line
