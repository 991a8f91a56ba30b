"""Which values are examples, and which of those are held out."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.bio.regulation.inputs import Inputs
from ilpbridge.cover.jit import FloatRows
from ilpbridge.diagnostics import InputError

Predict = Literal["direction", "level", "value"]
HoldOut = Literal["conditions", "treatments", "genes"]


@dataclass(frozen=True, slots=True)
class Protocol:
    """One in `every` is held out, from the `first`. A level changes at `threshold` either way."""

    predict: Predict = "direction"
    threshold: float = 1.2
    hold_out: HoldOut = "conditions"
    every: int = 5
    first: int = 1

    def __post_init__(self) -> None:
        for name, kind in (("predict", Predict), ("hold_out", HoldOut)):
            if getattr(self, name) not in (choices := get_args(kind)):
                problem = f"`{name}` cannot be `{getattr(self, name)}`"
                raise InputError("option", problem, f"it is one of {', '.join(choices)}")
        if not 0 < self.threshold < math.inf:
            problem = f"the threshold cannot be {self.threshold:g}"
            raise InputError("option", problem, "give a log ratio above 0, such as 1.2")
        if self.every < 2 or not 1 <= self.first <= self.every:
            problem = f"cannot hold out one in every {self.every}, from number {self.first}"
            raise InputError(
                "option", problem, "`--every` is at least 2, and `--first` at most that"
            )

    def levels(self, values: FloatRows) -> NDArray[np.int64]:
        return (values >= self.threshold).astype(np.int64) - (values <= -self.threshold)


class Cells(NamedTuple):
    """Flags by gene and condition."""

    train: NDArray[np.bool_]
    test: NDArray[np.bool_]


def divide(inputs: Inputs, protocol: Protocol) -> Cells:
    """A regulator's levels are background, so they are never examples."""
    values = inputs.expression.values
    is_example = (
        protocol.levels(values) != 0 if protocol.predict == "direction" else ~np.isnan(values)
    )
    is_example[inputs.regulators] = False
    if not is_example.any():
        problem = f"no gene but the regulators has a value of ±{protocol.threshold:g} or beyond"
        raise InputError("no-examples", problem, "lower `--threshold`, or list fewer regulators")
    is_held = _units(inputs, protocol.hold_out) % protocol.every == protocol.first - 1
    cells = Cells(is_example & ~is_held, is_example & is_held)
    if not cells.train.any() or not cells.test.any():
        problem = f"holding out {protocol.hold_out} leaves no examples to learn from or to test on"
        raise InputError("no-examples", problem, "change `--hold-out`, `--every` or `--first`")
    if protocol.predict != "value" and not np.ptp(protocol.levels(values[cells.train])):
        problem = f"at the threshold {protocol.threshold:g}, all training examples have one level"
        raise InputError("no-examples", problem, "lower `--threshold`")
    return cells


def _units(inputs: Inputs, hold_out: HoldOut) -> NDArray[np.int64]:
    """Numbered in the order of the matrix, as a row or a column of it."""
    n_genes, n_conditions = inputs.expression.values.shape
    if hold_out == "genes":
        return np.arange(n_genes)[:, None]
    if hold_out == "conditions":
        return np.arange(n_conditions)[None]
    if inputs.treatments is None:
        problem = "holding out treatments needs the treatment of each condition"
        raise InputError("option", problem, "give a table of them with `--conditions`")
    return pd.factorize(np.array(inputs.treatments, dtype=object))[0][None]
