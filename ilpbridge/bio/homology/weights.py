"""How far the rules may move a hit, and how well that works where the truth is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.ranking import areas
from ilpbridge.stats.significance import chi_square

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Setting(NamedTuple):
    """A score is -log10(E-value) + `weight` * evidence.

    A hit is accepted if that, with its query's `richness`, reaches the `threshold`.
    """

    weight: float
    threshold: float


# From `benchmarks/homology.py --development`.
SHIPPED = {"search": Setting(0.0, 1.52), "all": Setting(1.6, 1.7), "sequence": Setting(1.3, 1.28)}
N_FOLDS = 10
_WEIGHTS = np.arange(41) / 10
_LEAST_OF_EACH = 20  # true and false pairs, to do better than the shipped setting


def richness(twilight: pd.DataFrame) -> Floats:
    """For each hit, the odds that its query's other hits lend it, in powers of ten.

    Chance gives a query one hit with an E-value up to 1, so any more there are mostly relatives.
    """
    n_likely = (twilight["evalue"] <= 1).groupby(twilight["query"]).transform("sum")
    return np.log10(1 + n_likely.to_numpy(np.float64))


def best_setting(
    search: Floats,
    evidence: Floats,
    prior: Floats,
    is_true: Flags,
    shipped: Setting,
    *,
    is_fixed: bool = False,
) -> Setting:
    """The weight with the greatest AUROC, and then the threshold with the fewest errors."""
    if min(is_true.sum(), (~is_true).sum()) < _LEAST_OF_EACH:
        return shipped
    weights = [shipped.weight] if is_fixed else _WEIGHTS.tolist()
    weight = max(
        weights, key=lambda w: (areas(is_true, search + w * evidence)[0], -abs(w - shipped.weight))
    )
    values, places = np.unique(search + weight * evidence + prior, return_inverse=True)
    savings = np.append(0, np.bincount(places, np.where(is_true, -1, 1)).cumsum())
    gaps = np.concatenate([values[:1] - 1, (values[:-1] + values[1:]) / 2, values[-1:] + 1])
    return Setting(weight, float(gaps[savings.argmax()]))


def held_out(superfamilies: NDArray[np.object_], seed: int) -> Iterator[Flags]:
    """The hits of each fold's queries, and last those whose query has no superfamily (`""`)."""
    known = np.random.default_rng(seed % 2**32).permutation(sorted(set(superfamilies) - {""}))
    fold_of = {name: number % N_FOLDS for number, name in enumerate(known)}
    folds = np.array([fold_of.get(name, N_FOLDS) for name in superfamilies], np.intp)
    return (folds == fold for fold in np.unique(folds))


@dataclass(frozen=True, slots=True)
class Scored:
    """One ranking of the twilight pairs whose truth is known, each scored by other superfamilies.

    `setting` is the one that all the pairs together would choose.
    """

    actual: Flags
    scores: Floats
    shipped_auroc: float
    shipped_accuracy: float
    confusion: Confusion
    setting: Setting

    @property
    def auroc(self) -> float:
        return areas(self.actual, self.scores)[0]

    def roc(self) -> list[list[float]]:
        """The curve's points, each a false and a true positive rate."""
        places = np.unique(-self.scores, return_inverse=True)[1]
        rates = [np.bincount(places, x).cumsum() / x.sum() for x in (~self.actual, self.actual)]
        return [[0.0, 0.0], *np.transpose(rates).round(4).tolist()]

    def chi_square(self, other: "Scored") -> float:
        """The p-value of the study's two-sample test, that both are right equally often."""
        tables = (self.confusion, other.confusion)
        return chi_square(Confusion(tuple((x.correct, x.total - x.correct) for x in tables)))
