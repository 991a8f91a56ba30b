"""For each query: its examples, its rules, and what they say of its hits in the twilight zone."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ilpbridge.assess.result import RuleResult
from ilpbridge.bio.homology.conditions import Describer, Table
from ilpbridge.bio.proteins.base import FactBase
from ilpbridge.cover import bits
from ilpbridge.learn.signs import chances, learn_signs
from ilpbridge.logic.terms import encode

MOST_POSITIVES, MOST_NEGATIVES, LEAST_NEGATIVES = 128, 1024, 10
_NEUTRAL = 0.1  # a hit gains if it does better by the rules than nine in ten unrelated proteins


@dataclass(frozen=True, slots=True)
class Examples:
    """`unrelated` is the sample of the database that all queries share, with this one's `hits`."""

    query: str
    positives: list[str]
    twilight: list[str]
    unrelated: list[str]
    hits: frozenset[str]

    @property
    def negatives(self) -> list[str]:
        return [name for name in self.unrelated if name not in self.hits]


class Verdict(NamedTuple):
    """Of one kind of rule, for each twilight hit: its evidence, and its best rule or None.

    Evidence is in powers of ten, and is 0 where the rules cannot speak.
    """

    rules: list[RuleResult]
    evidence: NDArray[np.float64]
    reasons: list[RuleResult | None]


def choose_examples(
    hits: pd.DataFrame, queries: Sequence[str], database: Sequence[str], seed: int
) -> Iterator[Examples]:
    """`hits` are best first, with `is_sure`. A protein that a search misses is unrelated."""
    sample = random.Random(seed).sample(sorted(database), min(len(database), MOST_NEGATIVES))
    targets, is_sure = hits["target"].to_numpy(object), hits["is_sure"].to_numpy()
    rows_of = hits.groupby("query", sort=False).indices
    for query in queries:
        rows = np.asarray(rows_of.get(query, ()), np.intp)
        sure, twilight = targets[rows[is_sure[rows]]], targets[rows[~is_sure[rows]]]
        spread = np.linspace(0, len(sure) - 1, min(len(sure), MOST_POSITIVES)).round().astype(int)
        yield Examples(query, list(sure[spread]), list(twilight), sample, frozenset(targets[rows]))


class Inducer:
    def __init__(self, base: FactBase, accessions: Mapping[str, str], unrelated: list[str]) -> None:
        self._describer = Describer(base, accessions, unrelated)

    def verdicts(self, examples: Examples) -> tuple[Verdict, Verdict]:
        """By database entries, and by sequence alone."""
        if not examples.positives:
            return _silent(examples), _silent(examples)
        names = examples.positives + examples.twilight
        return (
            self._verdict(examples, self._describer.from_entries(names, len(examples.positives))),
            self._verdict(examples, self._describer.from_sequence(names)),
        )

    def _verdict(self, examples: Examples, table: Table) -> Verdict:
        first = self._describer.n_shared
        end = first + len(examples.positives)
        is_positive, is_negative = np.zeros((2, len(table.is_known)), np.bool_)
        is_positive[first:end] = True
        is_negative[: len(examples.unrelated)] = [
            name not in examples.hits for name in examples.unrelated
        ]
        positives, negatives = (bits.pack(x & table.is_known) for x in (is_positive, is_negative))
        if bits.count(negatives) < LEAST_NEGATIVES:
            return _silent(examples)
        if not (signs := learn_signs(table.conditions, positives, negatives)):
            return _silent(examples)
        rules = [
            RuleResult(
                _clause(examples.query, table, sign.conditions),
                bits.count(sign.covered & positives),
                bits.count(sign.covered & negatives),
            )
            for sign in signs
        ]
        twilight = slice(end, len(table.is_known))
        evidence = np.log10(_NEUTRAL / chances(signs, negatives)[twilight])
        evidence *= 1 - 1 / (bits.count(positives) + 1)  # few positives share much by chance
        meets = bits.unpack(np.array([sign.covered for sign in signs]))[:, twilight]
        reasons = [rules[column.argmax()] if column.any() else None for column in meets.T]
        return Verdict(rules, np.where(table.is_known[twilight], evidence, 0), reasons)


def _silent(examples: Examples) -> Verdict:
    return Verdict([], np.zeros(len(examples.twilight)), [None] * len(examples.twilight))


def _clause(query: str, table: Table, conditions: Sequence[int]) -> tuple[str, ...]:
    variables = ["Level"] if len(conditions) == 1 else [f"Level{n + 1}" for n in range(9)]
    body = (table.literals(*pair) for pair in zip(conditions, variables, strict=False))
    return f"homologous({encode(query)}, Protein)", *(each for part in body for each in part)
