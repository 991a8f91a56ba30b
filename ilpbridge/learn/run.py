"""What all the searches of one run share."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.learn.agenda import Agenda, new_agenda
from ilpbridge.learn.bottom import Saturator
from ilpbridge.learn.refinement import Walk, new_walk
from ilpbridge.learn.scores import Criteria, is_acceptable
from ilpbridge.learn.thresholds import Thresholds
from ilpbridge.logic.clauses import Clause
from ilpbridge.task.task import Task


class Rule(NamedTuple):
    """A clause, the training examples that it covers, and whether it is its seed's best.

    It `loops` if its theory needs tabling to end.
    """

    clause: Clause
    covered: Bits
    is_optimal: bool = False
    loops: bool = False


@dataclass
class Run:
    """`positives` and `negatives` leave out what the background proves by itself.

    `theory` is always the best so far, and `limits` names those that ended a search.
    An exact run seeks the smallest theory that covers all positives and no negative.
    """

    task: Task
    coverage: Coverage
    criteria: Criteria
    positives: Bits
    negatives: Bits
    seed: int
    on_theory: Callable[[str, list[Rule]], None]
    is_exact: bool = False
    theory: list[Rule] = field(default_factory=list)
    limits: set[str] = field(default_factory=set)
    walk: Walk = field(init=False)
    agenda: Agenda = field(init=False)
    saturator: Saturator = field(init=False)
    thresholds: Thresholds = field(init=False)

    def __post_init__(self) -> None:
        tables = self.coverage.answers.tables
        self.walk = new_walk(tables.relations, tables.inputs, self.coverage.engine.outputs)
        self.agenda = new_agenda(self.coverage.n_words)
        self.saturator = Saturator(self.coverage, self.task.settings.i)
        self.thresholds = Thresholds(
            self.coverage, self.positives, self.negatives, self.task.settings.levels
        )

    @property
    def examples(self) -> Bits:
        return self.positives | self.negatives

    def aside(self, **changes: Any) -> "Run":
        """A run for a side question, whose theory and limits are its own and go unreported."""
        aside = copy.copy(self)
        own: dict[str, Any] = {"theory": [], "limits": set(), "on_theory": lambda *_: None}
        vars(aside).update(own | changes)
        return aside

    def rule(self, clause: Clause, *, is_optimal: bool = False) -> Rule:
        return Rule(clause, self.coverage.cover(clause, self.examples), is_optimal)

    def counts(self, covered: Bits, live: Bits) -> tuple[int, int]:
        return bits.count(covered & live), bits.count(covered & self.negatives)

    def covered_by(self, rules: list[Rule]) -> Bits:
        return np.bitwise_or.reduce([self.coverage.nothing(), *(rule.covered for rule in rules)])

    def cost(self, rules: list[Rule], covered: Bits | None = None) -> int:
        p, n = self.counts(self.covered_by(rules) if covered is None else covered, self.positives)
        size = sum(rule.clause.size for rule in rules)
        return self.criteria.cost(size, n, self.criteria.n_positives - p)

    def is_solution(self, rules: list[Rule]) -> bool:
        return self.counts(self.covered_by(rules), self.positives) == (self.criteria.n_positives, 0)

    def is_within_limits(self, rules: list[Rule]) -> bool:
        """A clause that covers no example itself may serve others."""
        counts = (self.counts(rule.covered, self.positives) for rule in rules)
        lenient = self.criteria._replace(minpos=0)
        return all(is_acceptable(lenient, p, n) for p, n in counts)

    def adopt(self, stage: str, theory: list[Rule]) -> None:
        self.on_theory(stage, theory)
        self.theory = theory
