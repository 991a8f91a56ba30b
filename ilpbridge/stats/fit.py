"""How well predicted numbers, or the probabilities of many classes, fit the truth."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.logic.hierarchy import LIKELY
from ilpbridge.stats.ranking import areas

Floats = NDArray[np.float64]
# A measure that the examples leave undefined is None.
Measures = dict[str, float | None]
NAMES = {
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "auprc": "Pooled AU(PRC)",
    "precision": "Precision",
    "recall": "Recall",
}


@dataclass(frozen=True, slots=True)
class Fit:
    """Over `total` cases. `baseline` has the measures of always predicting the training mean."""

    total: int
    measures: Measures
    baseline: Measures

    @classmethod
    def of(cls, actual: NDArray[Any], predicted: Floats, mean: Floats) -> Self:
        """Each has a row for each case, and one column for a number or one for each class."""
        measure = _of_classes if actual.dtype == np.bool_ else _of_numbers
        return cls(len(actual), measure(actual, predicted), measure(actual, mean))

    @property
    def accuracy(self) -> float:
        """R² or pooled AU(PRC), either of which is 1 at best; 0 if that is undefined."""
        return next(iter(self.measures.values())) or 0.0

    @property
    def headline(self) -> str:
        name, value = next(iter(self.measures.items()))
        return f"{NAMES[name].replace('Pooled', 'pooled')} {_shown(value)}"

    @property
    def rows(self) -> list[tuple[str, str, str]]:
        """Each measure's name, value and baseline, as people read them."""
        return [(NAMES[n], _shown(x), _shown(self.baseline[n])) for n, x in self.measures.items()]


def _shown(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:,.{3 * (abs(value) < 1000)}f}"


def _of_numbers(actual: Floats, predicted: Floats) -> Measures:
    errors = actual - predicted
    squared = float(np.mean(errors**2))
    return {
        "r2": round(1 - squared / float(actual.var()), 10) + 0.0 if np.ptp(actual) else None,
        "rmse": squared**0.5,
        "mae": float(np.abs(errors).mean()),
    }


def _of_classes(actual: NDArray[np.bool_], chances: Floats) -> Measures:
    """Pooled over pairs of a case and a class, without any class that every case has."""
    is_telling = ~actual.all(axis=0)
    n_true = int(actual.sum(axis=0)[is_telling].sum())
    if not n_true:
        return dict.fromkeys(("auprc", "precision", "recall"))
    # Most pairs have no chance at all, and two weighted ones stand for those.
    is_possible = (chances > 0) & is_telling
    truths, scores = actual[is_possible], chances[is_possible]
    n_missed = n_true - int(truths.sum())
    n_rest = len(actual) * int(is_telling.sum()) - len(truths) - n_missed
    _, area = areas(
        np.append(truths, [True, False]),
        np.append(scores, [0, 0]),
        np.append(np.ones(len(truths)), [n_missed, n_rest]),
    )
    chosen = truths[scores >= LIKELY]
    return {
        "auprc": area,
        "precision": float(chosen.mean()) if len(chosen) else None,
        "recall": int(chosen.sum()) / n_true,
    }
