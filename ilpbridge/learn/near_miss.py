"""The rule that the task's limits kept out, and the setting that would let it in."""

import math
from typing import NamedTuple

from ilpbridge.cover import bits
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.programs.findings import Findings
from ilpbridge.learn.programs.flat import search_flat
from ilpbridge.learn.programs.universe import Vocabularies
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, saving

_SEEDS = 5


class NearMiss(NamedTuple):
    rule: Rule
    n_gained: int  # positives that the theory leaves uncovered
    spoilers: list[int]  # the negatives that it covers
    settings: dict[str, float]


def rules_from_seeds(run: Run) -> list[Rule]:
    """The best rules for a few uncovered positives, without the noise limits."""
    live, criteria = run.positives & ~run.covered_by(run.theory), run.criteria
    seeds = bits.members(live)
    lenient = criteria.without_noise_limits()._replace(
        evalfn=COMPRESSION, minpos=2, minscore=-math.inf
    )
    # With no theory at all, a rule within the limits that is just too long is news too.
    searches = [lenient] if run.theory else [lenient, criteria._replace(minpos=2)]
    aside = run.aside(theory=run.theory)
    found = (
        ClassicSearch(aside, each, thrifty=False)(seed, live)
        for each in searches
        for seed in seeds[:: len(seeds) // _SEEDS + 1]
    )
    return [rule for rule in found if rule]


def closest_rules(run: Run) -> list[Rule]:
    """The same from an exhaustive search, in which an error costs as much as a literal."""
    live = run.positives & ~run.covered_by(run.theory)
    lenient = run.criteria.without_noise_limits()._replace(literal_cost=1, fp_cost=1, fn_cost=1)
    if lenient == run.criteria:
        return []  # no limit kept a rule out
    lenient = lenient._replace(n_positives=bits.count(live))
    aside = run.aside(positives=live, criteria=lenient, is_exact=False)
    search_flat(aside, Vocabularies(aside).all(with_targets=False), Findings(1))
    return [run.rule(rule.clause) for rule in aside.theory]


def find_near_miss(run: Run, found: list[Rule]) -> NearMiss | None:
    """Beside a theory, only a rule that would halve the uncovered positives.

    Any noisy task has lesser misses.
    """
    live, criteria = run.positives & ~run.covered_by(run.theory), run.criteria

    def worth(rule: Rule) -> int:
        return saving(criteria, *run.counts(rule.covered, live), rule.clause.size)

    rule = max((rule for rule in found if rule.clause.body), key=worth, default=None)
    if rule is None:
        return None
    p, n = run.counts(rule.covered, live)
    if p <= n or (run.theory and (2 * p < bits.count(live) or p < 3 * n or worth(rule) <= 0)):
        return None
    settings: dict[str, float] = {}
    if n > criteria.noise:
        settings["noise"] = n
    if p * criteria.minacc_denominator < (p + n) * criteria.minacc_numerator:
        settings["minacc"] = math.floor(100 * p / (p + n)) / 100
    if p < criteria.minpos:
        settings["minpos"] = p
    if run.task.dialect == "progol" and settings.keys() & {"noise", "minacc"}:
        settings.pop("minacc", None)
        settings["noise"] = math.ceil(100 * n / (p + n))
    if worth(rule) <= 0:
        spent = criteria.cost(rule.clause.size, n, 0) / criteria.literal_cost
        settings["fn_cost"] = math.floor(spent / p) + 1
    return (
        NearMiss(rule, p, bits.members(rule.covered & run.negatives), settings)
        if settings
        else None
    )
