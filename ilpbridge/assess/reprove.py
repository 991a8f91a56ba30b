"""Asserting a learned theory in SWI-Prolog, and counting what it proves."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ilpbridge.assess.covers import Flags, proved, undecided
from ilpbridge.assess.decision import chances_otherwise, class_names, decide
from ilpbridge.assess.english import sentences
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.result import Alternative, NearMissResult, Result, RuleResult
from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.diagnostics import Diagnostic
from ilpbridge.learn.near_miss import NearMiss
from ilpbridge.learn.options import Options
from ilpbridge.learn.rules import Learned, learn_rules
from ilpbridge.learn.run import Rule
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Term
from ilpbridge.solvers.prolog import place_from
from ilpbridge.stats.confusion import Confusion
from ilpbridge.task.examples import Examples, actual_classes
from ilpbridge.task.task import Task

_SECONDS_TO_DESCRIBE = 0.45
_SECONDS_TO_PROVE = 0.6
_SECONDS_TO_LIST = 0.75


def learn_and_prove(task: Task, options: Options, observer: Observer) -> Result:
    assessor, n_positives = Assessor(task), int(task.train.labels.sum())

    def on_theory(stage: str, rules: list[Rule]) -> None:
        covered = assessor.count_covered(rules)
        observer.progress(stage, assessor.describe(rules), covered, n_positives)

    return assessor.result(learn_rules(task, options, on_theory))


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

    def _union(self, rules: Sequence[Rule]) -> Flags:
        nothing = np.zeros_like(self._task.train.labels)
        return np.logical_or.reduce([nothing, *map(self._searched, rules)])

    def _searched(self, rule: Rule) -> Flags:
        return bits.unpack(rule.covered)[: len(self._task.train.labels)]

    def _counted(self, rule: Rule, covered: Flags) -> RuleResult:
        positives = int(np.count_nonzero(covered & self._task.train.labels))
        negatives = int(np.count_nonzero(covered)) - positives
        return RuleResult(self._texts[rule.clause], positives, negatives, rule.is_optimal)

    def _prove(self, rules: Sequence[Rule], examples: Examples) -> Flags:
        if any(rule.loops for rule in rules):
            self._prolog.run(
                "table_targets", [rule.clause.head.relation.template for rule in rules]
            )
        return proved(self._task, [rule.clause for rule in rules], examples)

    def _confusion(
        self, rules: list[RuleResult], train: Flags, covers: Flags, examples: Examples
    ) -> Confusion:
        """Of some examples' classes, given what the theory covers of them and in training."""
        task, width = self._task, self._task.atoms_per_case
        otherwise = chances_otherwise(task.train.labels, train[0], width)
        decisions = decide(covers, [(r.positives, r.negatives) for r in rules], otherwise, width)
        actual = actual_classes(examples.labels, width)
        return Confusion.of(actual, decisions.predicted, class_names(task))

    def given(self, clauses: Sequence[Clause], covers: Flags | None = None) -> Result:
        """The result for a theory that no search made."""
        covers = proved(self._task, clauses, self._task.train) if covers is None else covers
        rules = [
            Rule(clause, bits.pack(row)) for clause, row in zip(clauses, covers[1:], strict=True)
        ]
        self.describe(rules)
        return self.result(Learned(rules, "given", []), covers)

    def result(self, learned: Learned, covers: Flags | None = None) -> Result:
        """`covers` is the theory's proof on the training examples, if that is at hand."""
        task, rules, labels = self._task, learned.rules, self._task.train.labels
        searched, tested, near_miss, preamble = self._union(rules), None, None, []
        with contextlib.suppress(StoppedError), self._clock.overtime(_SECONDS_TO_PROVE):
            try:
                covers = self._prove(rules, task.train) if covers is None else covers
            finally:
                with self._clock.overtime(_SECONDS_TO_LIST):
                    preamble = self._prolog.ask("preamble", [rule.clause.code for rule in rules])
            tested = self._prove(rules, task.test) if task.test else None
        is_reproved = covers is not None
        if covers is None:
            covers = np.array([searched, *map(self._searched, rules)])
        whole, counted = covers[0], list(map(self._counted, rules, covers[1:]))
        test = None
        if task.test and tested is not None:
            test = self._confusion(counted, covers, tested, task.test)
        uncovered: list[str] = []
        runners_up: list[Alternative] = []
        with contextlib.suppress(StoppedError), self._clock.overtime(_SECONDS_TO_LIST):
            english = sentences(task, [rule.clause for rule in rules])
            counted = [replace(r, english=text) for r, text in zip(counted, english, strict=True)]
            missed = np.flatnonzero(labels & ~whole).tolist()
            uncovered = self._prolog.ask("example_lines", missed).split("\n")[:-1]
            near_miss = learned.near_miss and self._near_miss(learned.near_miss)
            runners_up.extend(map(self._alternative, learned.runners_up))
        if not is_reproved or (task.test and not test):
            task.prolog.notify(_OUT_OF_TIME[is_reproved])

        settings, cost = task.settings, self._cost(rules, whole)
        doubts = undecided(task)
        if not task.defines_target and (whole != searched).any():
            doubts.add("recount")
        limits = sorted({*learned.limits, *doubts})
        status = self._status(learned, limits, is_reproved)
        values = {
            "max_vars": settings.max_vars,
            "max_body": settings.clauselength - 1,
            "max_clauses": settings.max_clauses,
        }
        return Result(
            rules=counted,
            train=self._confusion(counted, covers, covers, task.train),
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
            lower_bound=cost if status == "optimal" else None if doubts else learned.lower_bound,
            exhausted={name: values[name] for name in learned.exhausted or ()},
            preamble=preamble,
            notices=list(task.prolog.notices),
            about={
                "classes": list(task.classes),
                "otherwise": chances_otherwise(labels, whole, task.atoms_per_case),
            },
        )

    def _status(self, learned: Learned, limits: list[str], is_reproved: bool) -> str:
        if learned.was_stopped or not is_reproved:
            return "interrupted" if self._clock.interrupted else "timeout"
        if learned.search == "given":
            return "given"
        if limits or learned.search == "refine":
            return "best-found"
        return "optimal" if learned.exhausted is None else "no-solution"

    def _cost(self, rules: Sequence[Rule], covered: Flags) -> float:
        settings, size = self._task.settings, sum(rule.clause.size for rule in rules)
        atoms = Confusion.of(self._task.train.labels, covered)
        return round(size + settings.fp_cost * atoms.fp + settings.fn_cost * atoms.fn, 2)

    def _alternative(self, rules: list[Rule]) -> Alternative:
        self.describe(rules)
        covers = self._prove(rules, self._task.train)
        counted = list(map(self._counted, rules, covers[1:]))
        train = self._confusion(counted, covers, covers, self._task.train)
        return Alternative(counted, train, self._cost(rules, covers[0]))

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
