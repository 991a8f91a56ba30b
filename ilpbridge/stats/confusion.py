"""The confusion table."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

BINARY = ("negative", "positive")


@dataclass(frozen=True, slots=True)
class Confusion:
    """`counts[actual][predicted]`. Of two classes, the second is the positive one."""

    counts: tuple[tuple[int, ...], ...]
    classes: tuple[str, ...] = BINARY

    @classmethod
    def of(
        cls, actual: NDArray[Any], predicted: NDArray[Any], classes: tuple[str, ...] = BINARY
    ) -> Self:
        """From the classes' numbers. An example whose `actual` is -1 is left out."""
        n = len(classes)
        cells = np.bincount((n * actual + predicted)[actual >= 0], minlength=n * n)
        return cls(tuple(map(tuple, cells.reshape(n, n).tolist())), classes)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def total(self) -> int:
        return sum(map(sum, self.counts))

    @property
    def correct(self) -> int:
        return sum(row[number] for number, row in enumerate(self.counts))

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def headline(self) -> str:
        return f"accuracy {self.accuracy:.1%}"

    @property
    def tp(self) -> int:
        return self.counts[1][1]

    @property
    def fp(self) -> int:
        return self.counts[0][1]

    @property
    def fn(self) -> int:
        return self.counts[1][0]

    @property
    def tn(self) -> int:
        return self.counts[0][0]
