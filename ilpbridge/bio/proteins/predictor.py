"""Secondary structure from one sequence, by a small neural network over a window of residues.

`benchmarks/train_predictor.py` makes the weights and measures their accuracy.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from ilpbridge.bio.residues import SPACER, Codes, joined

FORMAT = 1
STATES = "HEC"
REACH = 8  # residues to each side
_AT_ONCE = 4096  # residues, so that the hidden layer stays in the processor's cache


@dataclass(frozen=True, slots=True)
class Predictor:
    """`window[offset, residue]` adds to the hidden layer, and `output` takes that to the states."""

    window: NDArray[np.float32]
    output: NDArray[np.float32]
    bias: NDArray[np.float32]

    def states(self, codes: Codes) -> NDArray[np.intp]:
        """A place in `STATES` for each residue but the `REACH` at each end."""
        found = np.empty(len(codes) - 2 * REACH, np.intp)
        for start in range(0, len(found), _AT_ONCE):
            some = codes[start : start + _AT_ONCE + 2 * REACH].astype(np.intp)
            size = len(some) - 2 * REACH
            hidden = self.window[0].take(some[:size], axis=0)
            for offset in range(1, len(self.window)):
                hidden += self.window[offset].take(some[offset : offset + size], axis=0)
            scores = np.maximum(hidden, 0, out=hidden) @ self.output + self.bias
            found[start : start + size] = scores.argmax(axis=1)
        return found

    def predict(self, sequences: Sequence[str]) -> list[str]:
        codes, starts = joined(sequences, REACH)
        letters = np.frombuffer(STATES.encode(), np.uint8)[self.states(codes)].tobytes().decode()
        spans = zip((starts - REACH).tolist(), map(len, sequences), strict=True)
        return [letters[start : start + length] for start, length in spans]


@functools.cache
def built_in() -> Predictor:
    with (files(__package__) / "predictor.npz").open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        assert stored["format"] == FORMAT and stored["window"].shape[1] == SPACER + 1
        return Predictor(*(stored[name].astype(np.float32) for name in Predictor.__slots__))
