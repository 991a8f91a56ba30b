"""A finished run as plain data, which outlives its task."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import ABOUT, HEADER, Theory
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.stats.confusion import Confusion


@dataclass(frozen=True, slots=True)
class RuleResult:
    """`is_optimal` if it was proved to be the most compressive clause for its seed."""

    literals: tuple[str, ...]
    positives: int
    negatives: int
    is_optimal: bool = False
    english: str = ""

    @property
    def text(self) -> str:
        return self._written(" ")

    @property
    def laid_out(self) -> str:
        return self._written("\n    ")

    def _written(self, gap: str) -> str:
        head, *body = self.literals
        clause = f"{head} :-{gap}{f',{gap}'.join(body)}" if body else head
        # A full stop would join a symbolic atom before it.
        return clause + (" ." if clause[-1] in "+-*/\\^<>=~:.?@#&$" else ".")


@dataclass(frozen=True, slots=True)
class NearMissResult:
    """A rule that the limits kept out. Its `positives` are those that it would add."""

    rule: RuleResult
    spoilers: list[str]
    settings: dict[str, float]


@dataclass(frozen=True, slots=True)
class Alternative:
    rules: list[RuleResult]
    train: Confusion
    cost: float


@dataclass(frozen=True, slots=True, repr=False)
class Result(Tabular):
    """`docs/results.md` explains each field.

    `preamble` holds the directives that a file of the rules needs, and `about` what
    else prediction needs. `recipe` says how to repeat the run.
    """

    rules: list[RuleResult]
    train: Confusion
    test: Confusion | None
    cost: float
    uncovered: list[str]
    status: str
    limits: list[str]
    search: str
    n_candidates: int
    is_cheapest_of_candidates: bool
    is_reproved: bool
    near_miss: NearMissResult | None
    runners_up: list[Alternative]
    lower_bound: float | None
    exhausted: dict[str, int]
    preamble: list[str]
    notices: list[Diagnostic]
    about: dict[str, Any]
    recipe: Recipe = field(default_factory=Recipe)
    load_seconds: float = 0.0
    learn_seconds: float = 0.0

    @property
    def gap(self) -> float | None:
        """By how much a theory could at most be cheaper, where that is known."""
        if self.lower_bound is None or self.lower_bound > self.cost:  # not yet a solution
            return None
        return round(self.cost - self.lower_bound, 2)

    @property
    def clauses(self) -> list[str]:
        return [rule.text for rule in self.rules]

    @property
    def size(self) -> int:
        return sum(len(rule.literals) for rule in self.rules)

    @property
    def theory(self) -> Theory:
        train = self.train
        lines = [
            HEADER,
            f"% Status: {self.status}. Right on {train.correct} of {train.total} examples.",
            ":- encoding(utf8).",
            *self.preamble,
        ]
        for rule in self.rules:
            sentence = [f"% {line}" for line in textwrap.wrap(rule.english, 98)]
            counts = f"% {rule.positives} positive, {rule.negatives} negative"
            lines += ["", *sentence, counts, rule.laid_out]
        return Theory("\n".join([*lines, "", ABOUT + json.dumps(self.about), ""]))

    def columns(self) -> dict[str, Sequence[Any]]:
        return {
            "rule": self.clauses,
            "english": [rule.english for rule in self.rules],
            "positives": [rule.positives for rule in self.rules],
            "negatives": [rule.negatives for rule in self.rules],
        }

    def summary(self) -> str:
        rules = f"{len(self.rules)} rule{'s' * (len(self.rules) != 1)}"
        return f"{rules}, training accuracy {self.train.accuracy:.1%}, {self.status}"
