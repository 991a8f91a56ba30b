"""`--search exhaustive`: the cheapest theory among all that the modes and the bias allow."""

import itertools
import math
import random

from ilpbridge.cover import bits
from ilpbridge.learn.budget import Budget
from ilpbridge.learn.programs.clauses import Candidates
from ilpbridge.learn.programs.findings import FLAT, PROGRAMS, Findings, surcharge
from ilpbridge.learn.programs.flat import search_flat
from ilpbridge.learn.programs.recursive import Program, ProgramSearch, numbers_of, size_of
from ilpbridge.learn.programs.universe import MAX_HEAD_COLUMNS, Vocabularies
from ilpbridge.learn.run import Rule, Run

_POSITIVES_PER_DRAW, _NEGATIVES_PER_DRAW = 2, 12
# Beyond the level that took an eighth of the budget, since each takes several times more.
_MOST_LEVELS_TO_PROVE = 3
_PATIENCE = 5  # draws in a row that bring nothing cheaper


def search_programs(run: Run, budget: Budget, findings: Findings) -> None:
    """Leaves the best theory in the run, and the rest in `findings`."""
    meter, vocabularies = run.coverage.meter, Vocabularies(run)
    flat, has_targets = vocabularies.all(with_targets=False), run.task.language.has("recursive")
    if not flat:
        return
    findings.bounds = dict.fromkeys([FLAT, *[PROGRAMS] * has_targets], 0)
    # Proofs over programs are rarely within reach of more work, as flat ones are.
    with meter.allowing(budget.programs / (2 if has_targets else 1)):
        # Recursion is the likelier answer where it is allowed, so then this is for a first bound.
        with meter.allowing(meter.left / 200 if has_targets else math.inf):
            search_flat(run, flat, findings)
        if "bias" in run.limits and run.is_exact:
            # Pruning went by clauses that the bias then rejected. Programs are pruned by none.
            run.limits.remove("bias")
            findings.bounds = {PROGRAMS: 0}
        if PROGRAMS not in findings.bounds:
            return
        run.limits.discard("effort")
        candidates = Candidates(run, vocabularies.all(with_targets=True))
        with meter.allowing(0.85 * meter.left):
            (_search_exactly if run.is_exact else _search_with_noise)(run, candidates, findings)
        is_worth_more = PROGRAMS in findings.exhausted or not findings.size_to_beat(run)
        if FLAT in findings.bounds.keys() - findings.exhausted and is_worth_more:
            search_flat(run, flat, findings)


def small_program(run: Run) -> list[Rule]:
    """A recursive theory that seems cheaper than the run's, or none.

    It is the smallest without errors or, failing that, one with as many as the limits allow.
    """
    if run.task.language.n_columns > MAX_HEAD_COLUMNS:
        return []
    exact, meter = run.aside(criteria=run.criteria.exact(), is_exact=True), run.coverage.meter
    vocabularies, findings = Vocabularies(exact).all(with_targets=True), Findings(1)
    if not vocabularies:
        return []
    candidates, most = Candidates(exact, vocabularies), run.cost(run.theory)
    examples = bits.members(run.positives), bits.members(run.negatives)
    with meter.allowing(meter.left / 2 if run.criteria.noise else math.inf):
        search = ProgramSearch(exact, candidates, *examples)
        for program in search.solutions(lambda: most / run.criteria.literal_cost):
            _record(exact, candidates, program, findings)
            if findings.theories:
                return findings.theories[0]
    noisy = run.aside(theory=run.theory)
    if run.criteria.noise:
        _search_by_draws(noisy, candidates, findings)
    return [] if noisy.theory is run.theory else noisy.theory


def _record(run: Run, candidates: Candidates, program: Program, findings: Findings) -> None:
    heads = [root.vocabulary for root in candidates.roots]
    held = [candidate for candidate, _ in program]
    held.sort(key=lambda each: (heads.index(each.vocabulary), each.calls_target))
    tops, examples = [candidate.number for candidate in held], bits.members(run.examples)
    proved, looped = run.coverage.ask("proved_by_each", tops, numbers_of(program), examples)
    theory = [
        Rule(
            candidates.clause(each),
            bits.from_members(own, len(run.examples)),
            loops=looped == "true",
        )
        for each, own in zip(held, proved, strict=True)
    ]
    findings.offer(run, [theory], "recursion")


def _search_exactly(run: Run, candidates: Candidates, findings: Findings) -> None:
    def size_to_beat() -> float:
        size = findings.size_to_beat(run)
        if size is None:
            return math.inf
        return size + surcharge(run, findings.theories[-1])  # look further for one that ends

    def go_on() -> None:
        try:
            for program in search.solutions(size_to_beat):
                _record(run, candidates, program, findings)
        finally:
            findings.raise_bound(PROGRAMS, search.size)

    meter, examples = run.coverage.meter, (bits.members(run.positives), bits.members(run.negatives))
    search = ProgramSearch(run, candidates, *examples, with_flat=FLAT not in findings.bounds)
    if any(root.vocabulary.is_narrowed for root in candidates.roots):
        run.limits.add("part-size")
    with meter.allowing(meter.left / 8):
        go_on()
    if not findings.size_to_beat(run) and search.size < math.inf:
        # Any solution is better than none, so try for one before going on with the proof.
        linear = Candidates(run, [root.vocabulary for root in candidates.roots], linear=True)
        with meter.allowing(meter.left / 2):
            hasty = ProgramSearch(run, linear, *examples, hasty=True)
            for program in itertools.islice(hasty.solutions(lambda: math.inf), 1):
                _record(run, linear, program, findings)
    if (findings.size_to_beat(run) or 0) - search.size <= _MOST_LEVELS_TO_PROVE:
        go_on()
    if search.size >= (run.cost(run.theory) if run.is_solution(run.theory) else math.inf):
        findings.exhausted.add(PROGRAMS)
    met = {"max_body": candidates.met_max_body, "max_clauses": search.met_max_clauses}
    findings.met |= {name for name, was_met in met.items() if was_met}


def _search_with_noise(run: Run, candidates: Candidates, findings: Findings) -> None:
    # A clause that calls a target proves nothing without another.
    least = run.criteria.cost(2 * candidates.smallest_size(), 0, 0)
    findings.raise_bound(PROGRAMS, least)
    if findings.top > 1 or run.cost(run.theory) > least:
        _search_by_draws(run, candidates, findings)
    if findings.top == 1 and run.cost(run.theory) <= least:
        findings.exhausted.add(PROGRAMS)


def _search_by_draws(run: Run, candidates: Candidates, findings: Findings) -> None:
    """With noise, no failure rules anything out. But a few examples are likely to be all
    rightly labelled, and the programs that prove a few positives can be scored on the rest.
    """
    meter, criteria, draw = run.coverage.meter, run.criteria, random.Random(run.seed)
    positives, negatives = bits.members(run.positives), bits.members(run.negatives)
    mixed = draw.sample(positives + negatives, len(positives) + len(negatives))
    scored: set[frozenset[int]] = set()

    def cost_to_beat() -> float:
        return run.cost(run.theory) + surcharge(run, run.theory)

    def score(programs: list[Program]) -> None:
        for program in programs:
            numbers = numbers_of(program)
            if frozenset(numbers) not in scored and search.is_legal(program):
                scored.add(frozenset(numbers))
                spare = math.ceil(cost_to_beat()) - criteria.cost(size_of(program), 0, 0)
                prices = criteria.fp_cost, criteria.fn_cost
                if run.coverage.ask("costs_less", numbers, mixed, *prices, spare) == "true":
                    _record(run, candidates, program, findings)

    work, n_idle = meter.left / 20, 0
    while meter.left and n_idle < _PATIENCE:
        before = run.theory
        few = draw.sample(positives, min(_POSITIVES_PER_DRAW + n_idle // 3, len(positives)))
        some = draw.sample(negatives, min(_NEGATIVES_PER_DRAW, len(negatives)))
        with meter.allowing(work):
            search = ProgramSearch(run, candidates, few, some, on_complete=score)
            for _ in search.solutions(lambda: cost_to_beat() / criteria.literal_cost):
                if not surcharge(run, run.theory):
                    break
        work, n_idle = 1.2 * work, n_idle + 1 if run.theory is before else 0
