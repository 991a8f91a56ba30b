"""The covering loop of inverse entailment."""

from collections.abc import Callable, Iterable, Iterator

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.learn.run import Rule, Run

# Given a seed and the positives still uncovered, the best rule, if any is worth having.
Search = Callable[[int, Bits], Rule | None]


def cover_positives(run: Run, seeds: Iterable[int], search: Search) -> Iterator[Rule]:
    """Yield a rule for each seed that no earlier rule covers, until the budget is spent."""
    live = run.positives
    for seed in seeds:
        if not bits.contains(live, seed):
            continue
        if not run.coverage.meter.left:
            run.limits.add("effort")
            return
        rule = search(seed, live)
        if rule is not None:
            live = live & ~rule.covered
            yield rule
