"""The two-class confusion table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, actual: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> Self:
        tn, fp, fn, tp = np.bincount(2 * actual + predicted, minlength=4).tolist()
        return cls(tp, fp, fn, tn)

    @property
    def accuracy(self) -> float:
        return (self.tp + self.tn) / (self.tp + self.fp + self.fn + self.tn)
