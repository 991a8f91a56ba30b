"""Asserting a learned theory in SWI-Prolog, and counting what it proves."""

import contextlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.result import Alternative, NearMissResult, Result, RuleResult
from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.near_miss import NearMiss
from ilpbridge.learn.rules import Learned
from ilpbridge.learn.run import Rule
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Term
from ilpbridge.solvers.prolog import place_from
from ilpbridge.stats.confusion import Confusion
from ilpbridge.task.examples import Examples
from ilpbridge.task.task import Task

_SECONDS_TO_DESCRIBE = 0.45
_SECONDS_TO_PROVE = 0.6
_SECONDS_TO_LIST = 0.75
# What Prolog had to leave undecided, by the code of its notice.
_UNDECIDED = {
    "depth-limit": "depth",
    "inference-limit": "inferences",
    "stack-overflow": "errors",
    "proof-error": "errors",
}


class Assessor:
    """Texts are kept from when a rule is first found, in case Prolog has to be killed later."""

    def __init__(self, task: Task) -> None:
        self._task, self._prolog, self._clock = task, task.prolog, task.prolog.clock
        self._texts: dict[Clause, tuple[str, ...]] = {}

    def describe(self, rules: Sequence[Rule]) -> list[RuleResult]:
        """The rules with the counts from the search."""
        new = [rule.clause for rule in rules if rule.clause not in self._texts]
        if new:
            named: list[Term] = [
                [clause.code, list(variable_names(clause).items())] for clause in new
            ]
            with self._clock.overtime(_SECONDS_TO_DESCRIBE):
                texts = self._prolog.ask("clause_texts", named)
            self._texts.update(zip(new, map(tuple, texts), strict=True))
        return [self._counted(rule, self._searched(rule)) for rule in rules]

    def count_covered(self, rules: Sequence[Rule]) -> int:
        """How many positives the search took the rules to cover."""
        return int(np.count_nonzero(self._union(rules) & self._task.train.labels))

    def _union(self, rules: Sequence[Rule]) -> NDArray[np.bool_]:
        nothing = np.zeros_like(self._task.train.labels)
        return np.logical_or.reduce([nothing, *map(self._searched, rules)])

    def _searched(self, rule: Rule) -> NDArray[np.bool_]:
        return bits.unpack(rule.covered)[: len(self._task.train.labels)]

    def _counted(self, rule: Rule, covered: NDArray[np.bool_]) -> RuleResult:
        positives = int(np.count_nonzero(covered & self._task.train.labels))
        negatives = int(np.count_nonzero(covered)) - positives
        return RuleResult(self._texts[rule.clause], positives, negatives, rule.is_optimal)

    def _prove(self, rules: Sequence[Rule], examples: Examples, care: str) -> NDArray[np.bool_]:
        """A row for the theory and, if `care` is `each`, one for each rule."""
        codes = [rule.clause.code for rule in rules]
        if any(rule.loops for rule in rules):
            self._prolog.run(
                "table_targets", [rule.clause.head.relation.template for rule in rules]
            )
        results = self._prolog.ask("prove_theory", codes, list(examples.ids), care)
        table = np.zeros((len(results), len(examples.labels)), dtype=np.bool_)
        for row, (proved, _, _) in zip(table, results, strict=True):
            row[np.array(proved, dtype=np.int64) - examples.first] = True
        return table

    def result(self, learned: Learned) -> Result:
        task, rules, labels = self._task, learned.rules, self._task.train.labels
        whole, each = self._union(rules), [self._searched(rule) for rule in rules]
        is_reproved, test, near_miss, preamble = False, None, None, []
        with contextlib.suppress(StoppedError), self._clock.overtime(_SECONDS_TO_PROVE):
            try:
                whole, *each = self._prove(rules, task.train, "each")
                is_reproved = True
            finally:
                with self._clock.overtime(_SECONDS_TO_LIST):
                    preamble = self._prolog.ask("preamble", [rule.clause.code for rule in rules])
            if task.test:
                test = Confusion.of(task.test.labels, self._prove(rules, task.test, "whole")[0])
        uncovered: list[str] = []
        runners_up: list[Alternative] = []
        with contextlib.suppress(StoppedError), self._clock.overtime(_SECONDS_TO_LIST):
            missed = np.flatnonzero(labels & ~whole).tolist()
            uncovered = [text for text, _ in self._prolog.ask("example_texts", missed)]
            near_miss = learned.near_miss and self._near_miss(learned.near_miss)
            runners_up.extend(map(self._alternative, learned.runners_up))
        if not is_reproved or (task.test and not test):
            task.prolog.notify(_OUT_OF_TIME[is_reproved])

        train, settings = Confusion.of(labels, whole), task.settings
        cost = self._cost(rules, train)
        undecided = self._undecided()
        if not task.defines_target and (whole != self._union(rules)).any():
            undecided.add("recount")
        limits = sorted({*learned.limits, *undecided})
        status = self._status(learned, limits, is_reproved)
        values = {
            "max_vars": settings.max_vars,
            "max_body": settings.clauselength - 1,
            "max_clauses": settings.max_clauses,
        }
        return Result(
            sources=task.sources,
            rules=[self._counted(rule, covered) for rule, covered in zip(rules, each, strict=True)],
            train=train,
            test=test,
            cost=cost,
            uncovered=uncovered,
            status=status,
            limits=limits,
            search=learned.search,
            n_candidates=learned.n_candidates,
            is_cheapest_of_candidates=learned.is_cheapest_of_candidates,
            is_reproved=is_reproved,
            near_miss=near_miss,
            runners_up=runners_up,
            lower_bound=cost if status == "optimal" else None if undecided else learned.lower_bound,
            exhausted={name: values[name] for name in learned.exhausted or ()},
            preamble=preamble,
            notices=list(task.prolog.notices),
        )

    def _undecided(self) -> set[str]:
        return {_UNDECIDED[each.code] for each in self._prolog.notices if each.code in _UNDECIDED}

    def _status(self, learned: Learned, limits: list[str], is_reproved: bool) -> str:
        if learned.was_stopped or not is_reproved:
            return "interrupted" if self._clock.interrupted else "timeout"
        if limits or learned.search == "refine":
            return "best-found"
        return "optimal" if learned.exhausted is None else "no-solution"

    def _cost(self, rules: Sequence[Rule], train: Confusion) -> float:
        settings, size = self._task.settings, sum(rule.clause.size for rule in rules)
        return round(size + settings.fp_cost * train.fp + settings.fn_cost * train.fn, 2)

    def _alternative(self, rules: list[Rule]) -> Alternative:
        self.describe(rules)
        whole, *each = self._prove(rules, self._task.train, "each")
        train = Confusion.of(self._task.train.labels, whole)
        return Alternative(list(map(self._counted, rules, each)), train, self._cost(rules, train))

    def _near_miss(self, miss: NearMiss) -> NearMissResult:
        (rule,) = self.describe([miss.rule])
        spoilers = [
            f"{text} at {place_from(place)}"
            for text, place in self._prolog.ask("example_texts", miss.spoilers)
        ]
        gained = RuleResult(rule.literals, miss.n_gained, rule.negatives)
        return NearMissResult(gained, spoilers, miss.settings)


_OUT_OF_TIME = (
    Diagnostic(
        "warning",
        "not-reproved",
        "there was no time left to prove the theory again, so the counts are the search's own",
    ),
    Diagnostic("warning", "not-tested", "there was no time left for the test examples"),
)
