"""Columns as Prolog facts, for the task folder that a study writes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ilpbridge.logic.terms import encode

_ROWS_AT_ONCE = 100_000


def facts(name: str, *columns: ArrayLike) -> str:
    """One fact for each row, on a line of its own. Text becomes atoms, and numbers stay numbers."""
    texts = [_as_prolog(column) for column in columns]
    opening, pieces = f"{encode(name)}(", []
    for start in range(0, len(texts[0]), _ROWS_AT_ONCE):
        rows = zip(*(each[start : start + _ROWS_AT_ONCE] for each in texts), strict=True)
        pieces.append(opening + f").\n{opening}".join(map(",".join, rows)) + ").\n")
    return "".join(pieces)


def _as_prolog(column: ArrayLike) -> np.ndarray:
    codes, values = pd.factorize(pd.Series(column), use_na_sentinel=False)
    return np.array([encode(value) for value in values.tolist()], dtype=object)[codes]
