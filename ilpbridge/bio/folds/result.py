"""What the study found, as plain data."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.tabular import Tabular
from ilpbridge.bio.folds.classify import Classified
from ilpbridge.bio.folds.one_fold import FoldResult
from ilpbridge.diagnostics import Diagnostic


@dataclass(frozen=True, repr=False, eq=False)
class FoldStudy(Tabular):
    """`classified` has the new domains. With no labels there are no `folds`, and it has all."""

    folds: list[FoldResult]
    classified: Classified
    notices: list[Diagnostic] = field(default_factory=list)
    recipe: Recipe = field(default_factory=Recipe)
    seconds: float = 0.0

    @property
    def accuracy(self) -> float | None:
        """The mean of the folds' cross-validated accuracies."""
        accuracies = [each.validation.accuracy for each in self.folds]
        return statistics.fmean(accuracies) if accuracies else None

    def columns(self) -> dict[str, Sequence[Any]]:
        tables = [each.validation.confusion for each in self.folds]
        return {
            "fold": [each.fold for each in self.folds],
            "name": [each.name for each in self.folds],
            "domains": [each.n_domains for each in self.folds],
            "accuracy": [each.accuracy for each in tables],
            "sensitivity": [each.tp / (each.tp + each.fn) for each in tables],
            "specificity": [each.tn / (each.tn + each.fp) for each in tables],
            "n_rules": [each.result.n_rules for each in self.folds],
        }

    def held_out(self) -> dict[str, list[Any]]:
        """For each fold's sample, every domain's prediction by the rules that did not see it."""
        table: dict[str, list[Any]] = {}
        for each in self.folds:
            own = each.validation.held_out.columns()
            columns = {
                "fold": [each.fold] * len(each.domains),
                "domain": each.domains,
                **{name: own[name] for name in ("predicted", "score", "actual")},
                "split": (each.validation.fold_of + 1).tolist(),
            }
            for name, cells in columns.items():
                table.setdefault(name, []).extend(cells)
        return table

    def summary(self) -> str:
        if self.accuracy is None:
            return f"{len(self.classified.verdicts):,} domains, with no labels"
        return f"mean held-out accuracy {self.accuracy:.1%} over {len(self.folds)} folds"
