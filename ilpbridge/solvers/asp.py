"""Optimisation with clingo, over the encodings in `asp/`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import clingo

from ilpbridge.clock import Clock

# In table look-ups, the unit of all budgets: starting clingo, and grounding one fact's rules.
_WORK_PER_CALL = 100_000
WORK_PER_FACT = 800

Facts = Mapping[str, Sequence[Sequence[int]]]


@dataclass(frozen=True, slots=True)
class Answer:
    """The best model found, as the arguments of its shown atoms, if there was one.

    `complete` means that no better model exists, and none costs less than `lower`.
    """

    chosen: list[int] | None
    complete: bool
    work: int
    lower: int


NO_ANSWER = Answer(None, False, 0, 0)


def minimise(
    encoding: str, facts: Facts, work: int, clock: Clock, *, by_cores: bool = False
) -> Answer:
    """Solve an encoding that shows one unary predicate, within a budget of work.

    Working up from unsatisfiable cores proves optima sooner, but finds no model on the way.
    """
    n_facts = sum(map(len, facts.values()))
    grounding, per_conflict = _WORK_PER_CALL + WORK_PER_FACT * n_facts, 500 + n_facts // 5
    if work <= grounding:
        return NO_ANSWER
    options = [f"--solve-limit={min(1 + (work - grounding) // per_conflict, 2**31)}"]
    if by_cores:
        # Shrinking each core to a minimal one is what closes proofs on noisy pools.
        options += ["--opt-strategy=usc,oll,disjoint,succinct,stratify", "--opt-usc-shrink=min,4"]
    control = clingo.Control(options)
    control.load(str(files("ilpbridge") / "asp" / f"{encoding}.lp"))
    control.add(
        "".join(
            [f"{name}({','.join(map(str, row))})." for name, rows in facts.items() for row in rows]
        )
    )
    control.ground()
    chosen: list[int] | None = None

    def keep(model: clingo.Model) -> None:
        nonlocal chosen
        chosen = sorted(symbol.arguments[0].number for symbol in model.symbols(shown=True))

    with control.solve(on_model=keep, async_=True) as handle:
        while not handle.wait(0.02):
            if clock.expired():
                handle.cancel()
        result = handle.get()
    conflicts = int(control.statistics["solving"]["solvers"]["conflicts"])
    bounds = control.statistics["summary"].get("lower") or [0]
    lower = int(bounds[0]) if math.isfinite(bounds[0]) else 0
    return Answer(chosen, bool(result.exhausted), grounding + per_conflict * conflicts, lower)
