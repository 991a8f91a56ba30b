"""The one fact base of proteins. Facts are worked out only for those that are asked about."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.bio.facts import facts
from ilpbridge.bio.proteins.annotations import ANNOTATED, Annotations
from ilpbridge.bio.proteins.measures import measure
from ilpbridge.bio.proteins.predictor import STATES, built_in
from ilpbridge.bio.residues import AMINO_ACIDS

N_LEVELS = 10
_RESIDUES = AMINO_ACIDS.lower()
# Each number that is put into levels, as a predicate and its arguments between protein and level.
MEASURES: list[tuple[str, ...]] = [
    *(("residue_ratio", each) for each in _RESIDUES),
    *(("pair_ratio", *pair) for pair in itertools.product(_RESIDUES, repeat=2)),
    ("molecular_weight",),
    ("chain_length",),
    ("isoelectric_point",),
    *(("structure_ratio", each) for each in ("helix", "strand", "coil")),
]
FROM_SEQUENCE = tuple(dict.fromkeys(each[0] for each in MEASURES))
PREDICATES = (*ANNOTATED, *FROM_SEQUENCE)
_MOST_FOR_LEVELS, _AT_ONCE = 2000, 1000


class FactBase:
    """Levels are tenths of `sequences`, so they mean the same whichever proteins are asked about.

    `accessions` gives each protein's entry in `annotations`. By default that is its own name; if
    they are given, a protein that has none gets no annotation. One that is not in `structures`
    has its secondary structure predicted.
    """

    def __init__(
        self,
        sequences: Mapping[str, str],
        annotations: Annotations | None = None,
        accessions: Mapping[str, str] | None = None,
        structures: Mapping[str, str] | None = None,
    ) -> None:
        self._sequences, self._annotations = sequences, annotations or Annotations()
        self._accessions, self._structures = accessions, structures or {}

    def annotation(self, name: str) -> list[tuple[str, str]]:
        """Predicates of `ANNOTATED`, each with a value."""
        accession = name if self._accessions is None else self._accessions.get(name, "")
        return self._annotations.of(accession)

    def levels(self, names: Sequence[str]) -> NDArray[np.uint8]:
        """From 1 to `N_LEVELS`, with a column for each of `MEASURES`. Ties take the lowest."""
        found = np.ones((len(names), len(MEASURES)), np.uint8)
        for start in range(0, len(names), _AT_ONCE):
            numbers = self._numbers(names[start : start + _AT_ONCE])
            for cuts in self._cuts:
                found[start : start + _AT_ONCE] += numbers > cuts
        return found

    def _numbers(self, names: Sequence[str]) -> NDArray[np.float32]:
        sequences = [self._sequences[name] for name in names]
        predicted = built_in().predict(sequences)
        states = (self._structures.get(*pair) for pair in zip(names, predicted, strict=True))
        shares = np.array([[each.count(s) / len(each) for s in STATES] for each in states], "f4")
        return np.column_stack([measure(sequences), shares])

    @cached_property
    def _cuts(self) -> NDArray[np.float32]:
        names = sorted(self._sequences)
        numbers = self._numbers(names[:: -(-len(names) // _MOST_FOR_LEVELS)])
        return np.quantile(numbers, np.arange(1, N_LEVELS) / N_LEVELS, axis=0, method="lower")

    def tables(
        self, names: Sequence[str], predicates: Collection[str] = PREDICATES
    ) -> dict[str, pd.DataFrame]:
        """For each predicate, a row for each fact: `protein`, then the other arguments."""
        found = {}
        if wanted := [each for each in ANNOTATED if each in predicates]:
            rows = [(name, *fact) for name in names for fact in self.annotation(name)]
            frame = pd.DataFrame(rows, columns=["protein", "predicate", "value"], dtype=object)
            for each in wanted:
                found[each] = frame.loc[frame["predicate"] == each, ["protein", "value"]]
        if wanted := [each for each in FROM_SEQUENCE if each in predicates]:
            levels = self.levels(names)
            found |= {each: _level_table(each, names, levels) for each in wanted}
        return found

    def prolog(self, names: Sequence[str], predicates: Collection[str] = PREDICATES) -> str:
        """The same facts as text, to go with `prolog/bio/proteins.pl`."""
        tables = self.tables(names, predicates).items()
        return "".join(facts(name, *(table[c] for c in table)) for name, table in tables)


def without(declarations: str, absent: Collection[str]) -> str:
    """Without the lines that offer these predicates to rules, since they have no facts."""
    for name in absent:
        line = rf"^(:- modeb|:- determination|english)\(.*\b{name}[(/].*\n"
        declarations = re.sub(line, "", declarations, flags=re.MULTILINE)
    return declarations


def _level_table(predicate: str, names: Sequence[str], levels: NDArray[np.uint8]) -> pd.DataFrame:
    columns = [column for column, each in enumerate(MEASURES) if each[0] == predicate]
    table = {"protein": pd.Categorical(list(names)).repeat(len(columns))}
    arguments = zip(*(MEASURES[column][1:] for column in columns), strict=True)
    for label, values in zip(("value", "second"), arguments, strict=False):
        table[label] = pd.Categorical(values)[np.tile(np.arange(len(columns)), len(names))]
    return pd.DataFrame(table | {"level": levels[:, columns].ravel()})
