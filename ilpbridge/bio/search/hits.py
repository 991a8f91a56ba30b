"""What a search is asked for, and the one form in which every searcher answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.diagnostics import InputError

Searcher: TypeAlias = Literal["jackhmmer", "psiblast", "diamond"]
Hits: TypeAlias = NDArray[np.void]

# `target` is a place in the database. `identity` is a share, and positions count from 1.
HIT = np.dtype(
    [
        ("target", "<i4"),
        ("evalue", "<f8"),
        ("bits", "<f4"),
        ("identity", "<f4"),
        ("query_start", "<i4"),
        ("query_end", "<i4"),
    ]
)


@dataclass(frozen=True, slots=True)
class Search:
    """Hits up to the E-value `inclusion` shape the next round's profile.

    A hit keeps its values from the first round that found it, before the profile can drift.
    With `most_hits`, one round of jackhmmer aligns only a shortlist of the database.
    """

    searcher: Searcher = "jackhmmer"
    rounds: int = 3
    inclusion: float = 0.0005
    max_evalue: float = 10.0
    most_hits: int | None = None

    def __post_init__(self) -> None:
        if self.searcher not in (choices := get_args(Searcher)):
            problem = f"`searcher` cannot be `{self.searcher}`"
            raise InputError("option", problem, f"it is one of {', '.join(choices)}")
        if self.rounds < 1:
            raise InputError("option", "a search needs at least one round", "raise `--rounds`")
        if self.searcher == "diamond" and self.rounds > 1:
            raise InputError("option", "DIAMOND searches for one round only", "add `--rounds 1`")


def best_first(found: Hits, most: int | None) -> Hits:
    """Each target's first row, by E-value."""
    found = found[np.unique(found["target"], return_index=True)[1]]
    return found[np.lexsort((-found["bits"], found["evalue"]))][:most]


def as_frame(queries: Sequence[str], found: Sequence[Hits], targets: Sequence[str]) -> pd.DataFrame:
    """A row for each hit: `query`, and the fields of `HIT` with the target by its name."""
    frame = pd.DataFrame(np.concatenate([np.empty(0, HIT), *found]))
    frame["target"] = np.array(targets, dtype=object)[frame["target"].to_numpy()]
    frame.insert(0, "query", np.repeat(np.array(queries, dtype=object), list(map(len, found))))
    return frame
