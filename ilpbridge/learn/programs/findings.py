"""The best theories that an exhaustive search has met, and what it has proved of the rest."""

import math
from dataclasses import dataclass, field

from ilpbridge.learn.run import Rule, Run
from ilpbridge.logic.clauses import total_size

FLAT, PROGRAMS = "flat", "programs"
_TABLING_RATE = {"true": 0, "auto": 0.5, "false": math.inf}


def size_of(theory: list[Rule]) -> int:
    return total_size(rule.clause for rule in theory)


def surcharge(run: Run, theory: list[Rule]) -> float:
    """A theory that ends only with tabling must be much smaller to be preferred."""
    if not any(rule.loops for rule in theory):
        return 0
    return _TABLING_RATE[run.task.settings.tabling] * run.criteria.literal_cost * size_of(theory)


@dataclass(slots=True)
class Findings:
    """Up to `top` theories, the best first.

    The space is searched as flat theories and, if it has others, as programs. For
    each that counts, `bounds` has a cost that none of its theories is below, and
    `exhausted` names it once none can be cheaper than the best. `met` names the
    limits of the space that turned clauses away.
    """

    top: int
    theories: list[list[Rule]] = field(default_factory=list)
    bounds: dict[str, float] = field(default_factory=dict)
    exhausted: set[str] = field(default_factory=set)
    met: set[str] = field(default_factory=set)

    @property
    def is_exhausted(self) -> bool:
        return self.exhausted >= self.bounds.keys()

    def raise_bound(self, space: str, bound: float) -> None:
        if space in self.bounds:
            self.bounds[space] = max(self.bounds[space], bound)

    def offer(self, run: Run, theories: list[list[Rule]], stage: str) -> None:
        """Two theories are the same if their clauses cover the same examples.

        One that holds all of a better one is no alternative to it.
        """

        def rank(theory: list[Rule]) -> tuple[float, bool, int]:
            cost = run.cost(theory) + surcharge(run, theory)
            return cost, any(rule.loops for rule in theory), -len(theory[:1])

        def is_allowed(theory: list[Rule]) -> bool:
            return run.is_within_limits(theory) and surcharge(run, theory) < math.inf

        kept: list[list[Rule]] = []
        for theory in sorted(filter(is_allowed, self.theories + theories), key=rank):
            is_new = not any(_traits(better) <= _traits(theory) for better in kept)
            if not kept or (is_new and theory and (not run.is_exact or run.is_solution(theory))):
                kept.append(theory)
        self.theories = kept[: self.top]
        if kept and kept[0] is not run.theory and rank(kept[0]) < rank(run.theory):
            run.adopt(stage, kept[0])

    def size_to_beat(self, run: Run) -> int | None:
        """In an exact run, a theory must be smaller than this to be of any interest."""
        if run.is_exact and len(self.theories) == self.top and run.is_solution(self.theories[-1]):
            return size_of(self.theories[-1])
        return None


def _traits(theory: list[Rule]) -> set[object]:
    return {(rule.clause.has("recursive"), rule.covered.tobytes()) for rule in theory}
