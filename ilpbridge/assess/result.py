"""A finished run as plain data, which outlives its task."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.tabular import Tabular
from ilpbridge.assess.theory import ABOUT, HEADER, MODEL_HEADER, Theory
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.model import Link, Vote
from ilpbridge.stats.confusion import Confusion
from ilpbridge.stats.fit import Fit


@dataclass(frozen=True, slots=True)
class RuleResult:
    """`is_optimal` if it was proved to be the most compressive clause for its seed.

    A model's rule has its `vote`, and that vote's `strength` in words. Its `positives` are
    the examples of the class that it speaks for, and its `negatives` the others. If it
    `is_estimate`, of a number or a hierarchy's classes, all its examples count as positives.
    """

    literals: tuple[str, ...]
    positives: int
    negatives: int
    is_optimal: bool = False
    english: str = ""
    vote: Vote | None = None
    strength: str = ""
    is_estimate: bool = False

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


@dataclass(slots=True)
class Branch:
    """Of a tree. A case takes the first of some branches whose `test` holds; the last has none.

    It leads either to a leaf, whose `rule` is numbered from 0, or to more `branches`.
    """

    n_cases: int
    test: str = ""
    english: str = ""
    rule: int | None = None
    branches: list["Branch"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ModelResult:
    """What a `Model` has beside its rules. `program` is all of it as Prolog.

    An ensemble's `lesser` rules have no counts. Similar examples may have a `similar_share`.
    """

    method: str
    link: Link
    base: tuple[float, ...]
    queries: list[RuleResult]
    n_rules: int
    program: str = field(repr=False)
    tree: list[Branch] = field(default_factory=list, repr=False)
    lesser: list[RuleResult] = field(default_factory=list, repr=False)
    similar_share: float = 0.0
    # Each query's share of its trees' gains, which a saved model does not keep.
    importances: list[float] = field(default_factory=list, repr=False, compare=False)


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Result(Tabular):
    """`docs/results.md` explains each field.

    `preamble` holds the directives that a file of the rules needs, and `about` what
    else prediction needs. `recipe` says how to repeat the run.
    """

    rules: list[RuleResult]
    train: Confusion | Fit
    test: Confusion | Fit | None
    cost: float
    uncovered: list[str]
    status: str
    limits: list[str]
    search: str
    n_candidates: int = 0
    is_cheapest_of_candidates: bool = False
    is_reproved: bool = True
    near_miss: NearMissResult | None = None
    runners_up: list[Alternative] = field(default_factory=list)
    lower_bound: float | None = None
    exhausted: dict[str, int] = field(default_factory=dict)
    preamble: list[str]
    notices: list[Diagnostic]
    about: dict[str, Any]
    model: ModelResult | None = None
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
    def _all_rules(self) -> list[RuleResult]:
        return self.rules + (self.model.lesser if self.model else [])

    @property
    def clauses(self) -> list[str]:
        return [rule.text for rule in self._all_rules]

    @property
    def n_rules(self) -> int:
        """An ensemble may have more than those in `rules`."""
        return self.model.n_rules if self.model else len(self.rules)

    @property
    def size(self) -> int:
        return sum(len(rule.literals) for rule in self._all_rules)

    @property
    def theory(self) -> Theory:
        train = self.train
        figure = f"Training {train.headline}"
        if isinstance(train, Confusion):
            figure = f"Right on {train.correct} of {train.total} examples"
        lines = [
            MODEL_HEADER if self.model else HEADER,
            f"% Status: {self.status}. {figure}.",
            ":- encoding(utf8).",
            *self.preamble,
        ]
        if self.model:
            lines.append(self.model.program)
        for rule in () if self.model else self.rules:
            sentence = [f"% {line}" for line in textwrap.wrap(rule.english, 98)]
            counts = f"% {rule.positives} positive, {rule.negatives} negative"
            lines += ["", *sentence, counts, rule.laid_out]
        return Theory("\n".join([*lines, "", ABOUT + json.dumps(self.about), ""]))

    def columns(self) -> dict[str, Sequence[Any]]:
        strengths = {"strength": [rule.strength for rule in self.rules]} if self.model else {}
        return {
            "rule": [rule.text for rule in self.rules],
            "english": [rule.english for rule in self.rules],
            "positives": [rule.positives for rule in self.rules],
            "negatives": [rule.negatives for rule in self.rules],
            **strengths,
        }

    def summary(self) -> str:
        rules = f"{self.n_rules} rule{'s' * (self.n_rules != 1)}"
        return f"{rules}, training {self.train.headline}, {self.status}"
