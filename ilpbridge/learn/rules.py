"""Learning rules by inverse entailment, from a task to a theory."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.meter import GAVE_UP
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.budget import Budget, budget_for
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.covering import cover_positives
from ilpbridge.learn.near_miss import NearMiss, find_near_miss
from ilpbridge.learn.optimal import OptimalLearner
from ilpbridge.learn.positive_only import add_random_examples
from ilpbridge.learn.programs.findings import Findings
from ilpbridge.learn.programs.search import search_programs
from ilpbridge.learn.recursion import add_recursion, try_small_programs
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, COVERAGE, POSONLY, criteria_from
from ilpbridge.solvers.prolog import place_from
from ilpbridge.task.task import Task

Search = Literal["optimal", "refine", "exhaustive"]
_CLASSIC_SETTINGS = ("nodes", "search", "minscore", "m")


@dataclass(frozen=True, slots=True)
class Options:
    search: Search = "optimal"
    noisy: bool = False
    engine: Literal["auto", "prolog"] = "auto"
    seed: int = 0
    top: int = 1


@dataclass(frozen=True, slots=True)
class Learned:
    """`limits` names all that kept the theory from being proved optimal.

    If no solution exists, `exhausted` names the limits of the space that were met.
    """

    rules: list[Rule]
    search: Search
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
    search = _choose_search(task, options)
    try:
        run = start_run(task, replace(options, search=search), on_theory)
    except StoppedError:
        return Learned([], search, [], was_stopped=True)
    budget = budget_for(len(task.train.labels), task.settings.effort)
    if search == "exhaustive":
        return _learn_exhaustively(run, budget, options.top)
    learner = OptimalLearner(run, budget) if search == "optimal" else None
    near_miss, meter = None, run.coverage.meter
    with contextlib.suppress(StoppedError):
        if learner:
            learner.learn()
        else:
            _learn_classically(run, budget)
        if task.language.has("recursive"):
            run.limits.add("recursion")
            with meter.allowing(budget.covering):
                add_recursion(run)
            with meter.allowing(budget.covering / 4):
                try_small_programs(run)
        if run.criteria.evalfn != POSONLY and not any(
            r.clause.has("recursive") for r in run.theory
        ):
            with meter.allowing(budget.seed):
                near_miss = find_near_miss(run)
    return Learned(
        rules=run.theory,
        search=search,
        limits=_limits(run),
        was_stopped=task.prolog.clock.expired(),
        n_candidates=learner.n_clauses if learner else 0,
        is_cheapest_of_candidates=bool(learner and learner.is_cheapest_in_pool),
        near_miss=near_miss,
    )


def _learn_exhaustively(run: Run, budget: Budget, top: int) -> Learned:
    findings = Findings(top)
    with contextlib.suppress(StoppedError):
        search_programs(run, budget, findings)
    is_unsolved = run.is_exact and not run.is_solution(run.theory)
    near_miss = None
    if is_unsolved and run.task.dialect != "popper":
        with contextlib.suppress(StoppedError), run.coverage.meter.allowing(budget.seed):
            near_miss = find_near_miss(run)
    bound = findings.lower_bound / run.criteria.literal_cost
    return Learned(
        rules=run.theory,
        search="exhaustive",
        limits=_limits(run) or ["effort"] * (not findings.is_exhausted),
        was_stopped=run.task.prolog.clock.expired(),
        near_miss=near_miss,
        runners_up=findings.theories[1:],
        lower_bound=None
        if (is_unsolved and findings.is_exhausted) or _limits(run, but="effort")
        else bound,
        exhausted=sorted(findings.met) if is_unsolved and findings.is_exhausted else None,
    )


def _choose_search(task: Task, options: Options) -> Search:
    if task.dialect == "popper":
        if options.search == "refine":
            problem = "`--search refine` needs an Aleph or Progol task, and would ignore this bias"
            raise InputError("search", problem, "leave the option out")
        return "exhaustive"
    if options.top > 1 and options.search != "exhaustive":
        raise InputError(
            "search", "`--top` needs an exhaustive search", "add `--search exhaustive`"
        )
    if options.search == "refine":
        return "refine"
    settings = task.settings
    reasons = [f"its `{hook}` hook" for hook in sorted(task.hooks)]
    reasons += ["its lazy predicates"] * task.language.has("lazy")
    reasons += ["its background's side effects"] * task.language.has("stateful")
    reasons += ["its examples' variables"] * (not task.train.ground)
    if task.train.labels.all():
        reasons.append("learning from positives only")
    elif settings.evalfn not in ("coverage", "compression"):
        reasons.append(f"its score `{settings.evalfn}`")
    if reasons:
        message = f"using `--search refine`, which the task needs for {' and '.join(reasons)}"
        task.prolog.notify(Diagnostic("note", "search", message))
        return "refine"
    if unused := [name for name in _CLASSIC_SETTINGS if name in settings.given]:
        names = ", ".join(f"`{name}`" for name in unused)
        message = f"the optimal search does not use {names}; `--search refine` does"
        task.prolog.notify(Diagnostic("note", "unused-setting", message))
    return options.search


def start_run(task: Task, options: Options, on_theory: Callable[[str, list[Rule]], None]) -> Run:
    labels, settings = task.train.labels, task.settings
    is_positive_only = bool(labels.all()) and options.search != "exhaustive"
    if is_positive_only:
        labels = np.append(
            labels, np.zeros(add_random_examples(task, options.seed), dtype=np.bool_)
        )
        if settings.evalfn != "user":
            settings = replace(settings, evalfn="posonly")
    by_prolog = options.engine == "prolog" or not task.train.ground
    coverage = Coverage(task, labels, by_prolog=by_prolog, tick=task.prolog.clock.check)
    positives, negatives = coverage.positives, coverage.negatives
    _check_heads(task, coverage)
    if task.defines_target:
        given = coverage.prove_together([], positives | negatives).proved
        positives, negatives = positives & ~given, negatives & ~given
    criteria = criteria_from(settings, bits.count(positives), bits.count(negatives))
    if options.noisy or is_positive_only:
        criteria = criteria.without_noise_limits()
    if options.noisy and criteria.evalfn == COVERAGE:
        criteria = criteria._replace(evalfn=COMPRESSION)
    is_exact = task.dialect == "popper" and not options.noisy and "noise" not in settings.given
    criteria = criteria.exact() if is_exact else criteria
    return Run(task, coverage, criteria, positives, negatives, options.seed, on_theory, is_exact)


def _check_heads(task: Task, coverage: Coverage) -> None:
    strays = bits.members(
        coverage.positives & ~np.bitwise_or.reduce(list(coverage.examples_of.values()))
    )
    if strays:
        ((text, place),) = task.prolog.ask("example_texts", strays[:1])
        message = f"no head mode fits `{text}`, nor {len(strays) - 1} more positives"
        fix = "correct the example or the `modeh`"
        task.prolog.notify(Diagnostic("warning", "no-head-mode", message, fix, place_from(place)))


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


def _limits(run: Run, but: str = "") -> list[str]:
    coverage = run.coverage
    hit = {
        "bottom-size": run.saturator.was_capped,
        "thresholds": run.thresholds.was_thinned,
        "memory": coverage.ran_out_of_room,
        "effort": coverage.meter.registers[GAVE_UP],
        "background-rules": run.task.defines_target,
    }
    return sorted((run.limits | {name for name, was_hit in hit.items() if was_hit}) - {but})
