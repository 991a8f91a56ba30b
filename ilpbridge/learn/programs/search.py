"""`--search exhaustive`: the cheapest theory among all that the modes and the bias allow."""

import itertools
import math
import random

from ilpbridge.cover import bits
from ilpbridge.learn.budget import Budget
from ilpbridge.learn.programs.clauses import Candidates
from ilpbridge.learn.programs.flat import Findings, search_flat
from ilpbridge.learn.programs.recursive import Program, ProgramSearch, numbers_of, size_of
from ilpbridge.learn.programs.universe import Vocabularies
from ilpbridge.learn.run import Rule, Run

_POSITIVES_PER_DRAW = 3
_SCREEN = 16


def search_programs(run: Run, budget: Budget, findings: Findings, top: int) -> None:
    """Leaves the best theory in the run, and the rest in `findings`."""
    meter, vocabularies = run.coverage.meter, Vocabularies(run)
    has_targets = run.task.language.has("recursive")
    with meter.allowing(budget.programs):
        # Recursion is the likelier answer where it is allowed, so this is only for a first bound.
        with meter.allowing(budget.programs / 300 if has_targets else math.inf):
            search_flat(run, vocabularies.all(with_targets=False), findings, top)
        if not has_targets and not ("bias" in run.limits and run.is_exact):
            return
        is_flat_exhausted, flat_limits = findings.is_exhausted, set(run.limits)
        findings.is_exhausted, findings.lower_bound = False, 0
        run.limits -= {"effort", "bias"}
        with meter.allowing(0.8 * meter.left):
            add_targets(run, vocabularies, findings, top)
        if findings.is_exhausted:
            return
        if not is_flat_exhausted and "bias" not in flat_limits:
            flat = Findings()
            search_flat(run, vocabularies.all(with_targets=False), flat, top)
            findings.theories = _cheapest(run, findings.theories + flat.theories, top)
        run.limits.add("effort")


def add_targets(run: Run, vocabularies: Vocabularies, findings: Findings, top: int) -> None:
    """Improve on the run's theory with programs whose clauses may call targets."""
    candidates = Candidates(run, vocabularies.all(with_targets=True))
    run.task.prolog.run(
        "start_programs", run.task.settings.inferences * ("inferences" in run.task.settings.given)
    )
    (_search_exactly if run.is_exact else _search_by_draws)(run, candidates, findings, top)


def _cheapest(run: Run, theories: list[list[Rule]], top: int) -> list[list[Rule]]:
    distinct = {
        frozenset(rule.covered.tobytes() for rule in each): each for each in reversed(theories)
    }
    ranked = sorted(reversed(distinct.values()), key=run.cost)
    complete = [each for each in ranked if run.is_solution(each)]
    return (complete or ranked[:1] if run.is_exact else ranked)[:top]


def _record(
    run: Run, candidates: Candidates, program: Program, findings: Findings, top: int
) -> None:
    held = sorted(
        (candidate for candidate, _ in program),
        key=lambda each: (
            not each.vocabulary.head.relation.name not in run.task.invented,
            each.calls_target,
        ),
    )
    proved, looped = run.coverage.ask(
        "proved_by_each", [c.number for c in held], numbers_of(program), bits.members(run.examples)
    )
    theory = [
        Rule(
            candidates.clause(candidate),
            bits.from_members(own, run.coverage.n_words),
            loops=looped == "true",
        )
        for candidate, own in zip(held, proved, strict=True)
    ]
    findings.theories = _cheapest(run, [*findings.theories, theory], top)
    if run.cost(theory) < run.cost(run.theory) and run.is_within_limits(theory):
        run.adopt("recursion", theory)


def _search_exactly(run: Run, candidates: Candidates, findings: Findings, top: int) -> None:
    def size_to_beat() -> float:
        solved = [each for each in findings.theories if run.is_solution(each)]
        return sum(rule.clause.size for rule in solved[-1]) if len(solved) == top else math.inf

    search = ProgramSearch(
        run, candidates, bits.members(run.positives), bits.members(run.negatives)
    )
    while search.size < size_to_beat() and not search.is_exhausted and run.coverage.meter.left:
        for program in search.solutions(size_to_beat()):
            _record(run, candidates, program, findings, top)
            if search.size >= size_to_beat():
                break
    is_narrowed = any(root.vocabulary.is_narrowed for root in candidates.roots)
    run.limits.update(["part-size"] * is_narrowed)
    findings.is_exhausted = (
        search.is_exhausted or search.size >= size_to_beat()
    ) and not is_narrowed
    findings.lower_bound = 0 if is_narrowed else search.size * run.criteria.literal_cost
    findings.met |= {"max_body"} if candidates.met_max_body else set()
    findings.met |= {"max_clauses"} if search.met_max_clauses else set()


def _search_by_draws(run: Run, candidates: Candidates, findings: Findings, top: int) -> None:
    """With noise, no failure rules anything out. But a few positives are likely to be all
    rightly labelled, and the programs that prove those are few enough to be scored on the rest.
    """
    meter, draw = run.coverage.meter, random.Random(run.seed)
    positives, negatives = bits.members(run.positives), bits.members(run.negatives)
    criteria, scored = run.criteria, set()
    work, n_idle = meter.left / 30, 0

    def score(programs: list[Program]) -> None:
        nonlocal n_idle
        new = [each for each in programs if frozenset(numbers_of(each)) not in scored]
        scored.update(frozenset(numbers_of(each)) for each in new)
        for program in new:
            spare = run.cost(run.theory) - criteria.cost(size_of(program), 0, 0)
            if (
                run.coverage.ask(
                    "costs_less",
                    numbers_of(program),
                    mixed,
                    criteria.fp_cost,
                    criteria.fn_cost,
                    spare,
                )
                == "true"
            ):
                before = run.theory
                _record(run, candidates, program, findings, top)
                n_idle *= before is run.theory

    mixed = draw.sample(positives + negatives, len(positives) + len(negatives))
    for _ in itertools.takewhile(lambda _: meter.left and n_idle < 8, itertools.count()):
        n_idle += 1
        missed = bits.members(run.positives & ~run.covered_by(run.theory))
        pool = missed if len(missed) > len(positives) // 2 else positives
        few = draw.sample(pool, min(_POSITIVES_PER_DRAW, len(pool)))
        some = draw.sample(negatives, min(_SCREEN, len(negatives)))
        with meter.allowing(work):
            search = ProgramSearch(run, candidates, few, some, score)
            for _ in search.solutions(run.cost(run.theory) / criteria.literal_cost):
                break
        work *= 1.3
