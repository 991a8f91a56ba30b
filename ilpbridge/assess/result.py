"""A finished run as plain data, which outlives its task."""

from dataclasses import dataclass
from pathlib import Path

from ilpbridge.diagnostics import Diagnostic
from ilpbridge.stats.confusion import Confusion


@dataclass(frozen=True, slots=True)
class RuleResult:
    """`is_optimal` if it was proved to be the most compressive clause for its seed."""

    literals: tuple[str, ...]
    positives: int
    negatives: int
    is_optimal: bool = False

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


@dataclass(frozen=True, slots=True)
class Result:
    """`docs/results.md` explains each field.

    `sources` are the files that the task was read from. `preamble` holds the
    directives that a file of the rules needs.
    """

    sources: list[Path]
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
