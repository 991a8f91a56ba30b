"""The covering loop of inverse entailment."""

from collections.abc import Callable, Iterator, Sequence

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.learn.run import Rule, Run

# Given a seed and the positives still uncovered, the best rule, if any is worth having.
Search = Callable[[int, Bits], Rule | None]


def cover_positives(
    run: Run,
    seeds: Sequence[int],
    search: Search,
    has_hope: Callable[[], bool] = lambda: True,
    live: Bits | None = None,
) -> Iterator[Rule]:
    """Yield a rule for each seed that no earlier rule covers, until the budget is spent.

    Only the `live` positives count, if any are given.
    """
    live, n_fruitless = run.positives if live is None else live, 0
    is_live = bits.unpack(live)
    looks_ahead = not (run.task.needs_prolog or run.task.hooks)
    for place, seed in enumerate(seeds):
        if not is_live[seed]:
            continue
        if not has_hope():
            return
        if not run.coverage.meter.left:
            run.limits.add("effort")
            return
        if n_fruitless > 1 and looks_ahead:  # then this seed is unlikely to cover the next
            later = (seeds[each] for each in range(place + 1, len(seeds)))
            run.saturator.next_seed = next((s for s in later if is_live[s]), None)
        rule = search(seed, live)
        n_fruitless = n_fruitless + 1 if rule is None else 0
        if rule is not None:
            live = live & ~rule.covered
            is_live = bits.unpack(live)
            yield rule
