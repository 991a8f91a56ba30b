"""Protein sequences as arrays of small numbers."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Codes: TypeAlias = NDArray[np.uint8]

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
UNKNOWN, SPACER = 20, 21
# Selenocysteine and pyrrolysine count as the residues that they are made from.
_CODE_OF = {letter: code for code, letter in enumerate(AMINO_ACIDS)} | {"U": 1, "O": 8, " ": SPACER}
_TABLE = bytes(_CODE_OF.get(chr(byte), UNKNOWN) for byte in range(256))


def joined(sequences: Sequence[str], gap: int) -> tuple[Codes, NDArray[np.int64]]:
    """All the residues, with `gap` spacers around each sequence, and where each one starts."""
    spacers = " " * gap
    text = spacers.join(["", *sequences, ""])
    steps = np.fromiter(map(len, sequences), np.int64, len(sequences)) + gap
    codes = np.frombuffer(text.encode("ascii", "replace").translate(_TABLE), np.uint8)
    return codes, gap + np.cumsum(steps) - steps
