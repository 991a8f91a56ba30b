"""Learning rules by inverse entailment, from a task to a theory."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.meter import GAVE_UP
from ilpbridge.learn.budget import Budget, budget_for
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.covering import cover_positives
from ilpbridge.learn.near_miss import NearMiss, closest_rules, find_near_miss, rules_from_seeds
from ilpbridge.learn.optimal import OptimalLearner
from ilpbridge.learn.options import Options, Search, choose_search
from ilpbridge.learn.programs.findings import Findings
from ilpbridge.learn.programs.search import search_programs
from ilpbridge.learn.recursion import add_recursion, try_small_programs
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import POSONLY, USER
from ilpbridge.learn.start import start_run
from ilpbridge.task.task import Task


@dataclass(frozen=True, slots=True)
class Learned:
    """`limits` names all that kept the theory from being proved optimal.

    If no solution exists, `exhausted` names the limits of the space that were met.
    """

    rules: list[Rule]
    search: Search | Literal["given"]
    limits: list[str]
    was_stopped: bool = False
    n_candidates: int = 0
    is_cheapest_of_candidates: bool = False
    near_miss: NearMiss | None = None
    runners_up: list[list[Rule]] = field(default_factory=list)
    lower_bound: float | None = None
    exhausted: list[str] | None = None


def learn_rules(
    task: Task, options: Options, on_theory: Callable[[str, list[Rule]], None]
) -> Learned:
    """`on_theory(stage, rules)` hears of each better theory. Stopping the clock is no error."""
    search = choose_search(task, options)
    try:
        run = start_run(task, replace(options, search=search), on_theory)
    except StoppedError:
        return Learned([], search, [], was_stopped=True)
    budget = budget_for(len(task.train.labels), task.settings.effort)
    if search == "exhaustive":
        return _learn_exhaustively(run, budget, options)
    learner = OptimalLearner(run, budget) if search == "optimal" else None
    near_miss, meter = None, run.coverage.meter
    with contextlib.suppress(StoppedError):
        if learner:
            learner.learn()
        else:
            _learn_classically(run, budget)
            if options.search != "refine" and run.criteria.evalfn != USER:
                _drop_redundant(run)
        if task.language.has("recursive"):
            run.limits.add("recursion")
            with meter.allowing(budget.covering):
                add_recursion(run)
            with meter.allowing(budget.covering / 4):
                try_small_programs(run)
        is_recursive = any(rule.clause.has("recursive") for rule in run.theory)
        if options.advises and run.criteria.evalfn != POSONLY and not is_recursive:
            with meter.allowing(budget.seed):
                near_miss = find_near_miss(run, rules_from_seeds(run))
    return Learned(
        rules=run.theory,
        search=search,
        limits=_limits(run),
        was_stopped=task.prolog.clock.expired(),
        n_candidates=learner.n_clauses if learner else 0,
        is_cheapest_of_candidates=bool(learner and learner.is_cheapest_in_pool),
        near_miss=near_miss,
    )


def _learn_exhaustively(run: Run, budget: Budget, options: Options) -> Learned:
    findings, near_miss = Findings(options.top), None
    with contextlib.suppress(StoppedError):
        search_programs(run, budget, findings)
        if options.advises and findings.is_exhausted and not run.is_solution(run.theory):
            with run.coverage.meter.allowing(2 * budget.seed):
                near_miss = find_near_miss(run, closest_rules(run))
    limits = _limits(run)
    has_none = run.is_exact and findings.is_exhausted and not run.is_solution(run.theory)
    bound = min([run.cost(run.theory), *findings.bounds.values()]) / run.criteria.literal_cost
    is_bounded = findings.bounds and not has_none and set(limits) <= {"effort"}
    return Learned(
        rules=run.theory,
        search="exhaustive",
        limits=limits or ["effort"] * (not findings.is_exhausted),
        was_stopped=run.task.prolog.clock.expired(),
        near_miss=near_miss,
        runners_up=findings.theories[1:],
        lower_bound=bound if is_bounded else None,
        exhausted=sorted(findings.met) if has_none else None,
    )


def _learn_classically(run: Run, budget: Budget) -> None:
    search, meter = ClassicSearch(run, run.criteria), run.coverage.meter

    def within_budget(seed: int, live: bits.Bits) -> Rule | None:
        with meter.allowing(budget.classic / 8):
            return search(seed, live)

    with meter.allowing(budget.classic):
        for rule in cover_positives(run, bits.members(run.positives), within_budget):
            run.adopt("covering", [*run.theory, rule])
            if len(run.theory) == run.criteria.max_clauses:
                return


def _drop_redundant(run: Run) -> None:
    """The classic search keeps a rule even if later ones cover all its positives."""
    for rule in run.theory:
        others = [other for other in run.theory if other is not rule]
        if not (rule.covered & run.positives & ~run.covered_by(others)).any():
            run.adopt("covering", others)


def _limits(run: Run) -> list[str]:
    coverage = run.coverage
    hit = {
        "bottom-size": run.saturator.was_capped,
        "thresholds": run.thresholds.was_thinned,
        "memory": coverage.ran_out_of_room,
        "effort": coverage.meter.registers[GAVE_UP],
        "background-rules": run.task.defines_target,
    }
    return sorted(run.limits | {name for name, was_hit in hit.items() if was_hit})
