"""How well predicted numbers, or the probabilities of many classes, fit the truth."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ilpbridge.logic.hierarchy import LIKELY

Floats = NDArray[np.float64]
# A measure that the examples leave undefined is None.
Measures = dict[str, float | None]
NAMES = {
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "auprc": "Pooled AU(PRC)",
    "interpolated_auprc": "Interpolated",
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
    if not actual[:, is_telling].any():
        return dict.fromkeys(("auprc", "interpolated_auprc", "precision", "recall"))
    chosen, is_seen = actual[(chances >= LIKELY) & is_telling], is_telling & actual.any(axis=0)
    return {
        "auprc": pooled_auprc(actual, chances),
        "interpolated_auprc": _interpolated(_Curve.of(actual, chances, is_seen)),
        "precision": float(chosen.mean()) if len(chosen) else None,
        "recall": int(chosen.sum()) / int(actual.sum(axis=0)[is_telling].sum()),
    }


class _Curve(NamedTuple):
    """For each true pair from the likeliest down, the true and all pairs likelier than it.

    Those `_or_equal` count its ties too.
    """

    true: NDArray[np.intp]
    all: NDArray[np.intp]
    true_or_equal: NDArray[np.intp]
    all_or_equal: NDArray[np.intp]

    @classmethod
    def of(cls, actual: NDArray[np.bool_], chances: Floats, classes: Any) -> "_Curve":
        chances = np.broadcast_to(chances, actual.shape)
        # Only possible pairs are sorted: in a tree, most have no chance at all.
        true, possible = (np.sort(-chances[each & classes]) for each in (actual, chances > 0))
        reached = possible.searchsorted(true, "right")
        reached[true >= 0] = len(actual) * classes.sum()
        above = true.searchsorted(true), possible.searchsorted(true)
        return cls(*above, true.searchsorted(true, "right"), reached)


def pooled_auprc(actual: NDArray[np.bool_], chances: Floats) -> float:
    """Average precision, as scikit-learn's with `average="micro"`. 0 if no class tells."""
    curve = _Curve.of(actual, chances, ~actual.all(axis=0))
    return float((curve.true_or_equal / curve.all_or_equal).sum() / max(1, len(curve.true)))


def _interpolated(curve: _Curve) -> float:
    """As Clus has it: ties are taken in evenly (Davis and Goadrich), and points joined by lines."""
    n_true = np.arange(1, 1 + len(curve.true))
    stride = (curve.all_or_equal - curve.all) / (curve.true_or_equal - curve.true)
    after = n_true / (curve.all + stride * (n_true - curve.true))
    is_next = (n_true - 1 == curve.true) & (curve.all > 0)  # false pairs may have come between
    before = np.where(is_next, curve.true / curve.all.clip(1), np.append(after[0], after[:-1]))
    return float((before + after).mean() / 2)
