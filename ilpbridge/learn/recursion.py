"""Recursive clauses, added to a theory that has none.

A recursive clause covers nothing without a base case, and a base case may not
pay for itself until there is one. So candidates for both are gathered, and the
theory is cut down to what pays, with Prolog proving each theory whole.
"""

import itertools

from ilpbridge.cover import bits
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.covering import cover_positives
from ilpbridge.learn.programs.findings import surcharge
from ilpbridge.learn.programs.search import small_program
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, COVERAGE

_MAX_BASE_CASES = 32
_PATIENCE = 24  # seeds in a row that bring no cheaper theory


def add_recursion(run: Run) -> None:
    criteria = run.criteria
    if criteria.evalfn == COVERAGE:
        criteria = criteria._replace(evalfn=COMPRESSION)
    search = ClassicSearch(run, criteria, thrifty=False)
    uncovered = run.positives & ~run.covered_by(run.theory)
    with run.coverage.meter.allowing(run.coverage.meter.left / 3):
        found = list(cover_positives(run, bits.members(uncovered), search))
    found.sort(key=lambda rule: (rule.clause.size, -bits.count(rule.covered)))
    base = [*run.theory, *found[:_MAX_BASE_CASES]]

    run.task.prolog.run("offer_examples", bits.members(run.positives))
    best_cost = _cost(run, run.theory)
    recursive: list[Rule] = []
    live, n_idle = run.positives, 0
    for seed in itertools.chain(bits.members(uncovered), bits.members(run.positives & ~uncovered)):
        if n_idle == _PATIENCE or not run.coverage.meter.left:
            break
        if not bits.contains(live, seed):
            continue
        n_idle += 1
        rule = search(seed, live, [each.clause for each in (*base, *recursive)])
        if rule is None:
            continue
        theory, cost = _trimmed(run, [*base, *recursive, rule])
        if cost < best_cost:
            best_cost, n_idle = cost, 0
            recursive = [each for each in theory if each.clause.has("recursive")]
            live = run.positives & ~run.covered_by(recursive)
            run.adopt("recursion", theory)


def try_small_programs(run: Run) -> None:
    """A clause that serves only other clauses has no seed, but a search over programs finds it."""
    if run.task.hooks or run.task.needs_prolog or not run.criteria.n_negatives:
        return
    theory = small_program(run)
    if not theory or not run.is_within_limits(theory):
        return
    if any(rule.loops for rule in theory):  # tabling ends every proof, so the search's counts hold
        is_better = run.cost(theory) + surcharge(run, theory) < _cost(run, run.theory)[1]
    else:
        is_better = _cost(run, theory) < _cost(run, run.theory)
    if is_better:
        run.adopt("recursion", theory)


def _cost(run: Run, theory: list[Rule]) -> tuple[bool, int, bool]:
    """Whether a theory breaks the noise limit, its cost, and whether it loops."""
    proof = run.coverage.prove_together([rule.clause for rule in theory], run.examples)
    covered = run.coverage.at_worst(proof)
    is_too_noisy = bits.count(covered & run.negatives) > run.criteria.noise * len(theory)
    return is_too_noisy, run.cost(theory, covered), proof.looped


def _trimmed(run: Run, theory: list[Rule]) -> tuple[list[Rule], tuple[bool, int, bool]]:
    """Drop clauses, the longest first, for as long as that makes the theory no dearer."""
    cost, n_before = _cost(run, theory), len(theory) + 1
    while len(theory) < n_before:
        n_before = len(theory)
        for rule in sorted(theory, key=lambda r: (r.clause.has("recursive"), -r.clause.size)):
            without = [other for other in theory if other is not rule]
            if (lower := _cost(run, without)) <= cost:
                theory, cost = without, lower
    return theory, cost
