"""The rule that the task's limits kept out, and the setting that would let it in."""

import math
from typing import NamedTuple

from ilpbridge.cover import bits
from ilpbridge.learn.classic import ClassicSearch
from ilpbridge.learn.run import Rule, Run
from ilpbridge.learn.scores import COMPRESSION, saving

_SEEDS = 5


class NearMiss(NamedTuple):
    rule: Rule
    n_gained: int  # positives that the theory leaves uncovered
    spoilers: list[int]  # the negatives that it covers
    settings: dict[str, float]


def find_near_miss(run: Run) -> NearMiss | None:
    """Beside a theory, only a rule that would halve the uncovered positives:
    any noisy task has lesser misses."""
    live = run.positives & ~run.covered_by(run.theory)
    seeds = bits.members(live)
    criteria = run.criteria
    lenient = criteria.without_noise_limits()._replace(
        evalfn=COMPRESSION, minpos=2, minscore=-math.inf
    )
    # With no theory at all, a rule within the limits that is just too long is news too.
    searches = [lenient] if run.theory else [lenient, criteria._replace(minpos=2)]
    limits = set(run.limits)
    found = [
        ClassicSearch(run, each, thrifty=False)(seed, live)
        for each in searches
        for seed in seeds[:: len(seeds) // _SEEDS + 1]
    ]
    run.limits = limits

    def worth(rule: Rule) -> int:
        return saving(criteria, *run.counts(rule.covered, live), rule.clause.size)

    rule = max((rule for rule in found if rule and rule.clause.body), key=worth, default=None)
    if rule is None:
        return None
    p, n = run.counts(rule.covered, live)
    if p <= n or (run.theory and (2 * p < len(seeds) or p < 3 * n or worth(rule) <= 0)):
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
