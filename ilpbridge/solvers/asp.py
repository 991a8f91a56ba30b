"""Optimisation with clingo, over the encodings in `asp/`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import clingo

from ilpbridge.clock import Clock

# Grounding a rule, or resolving a conflict, takes about as long as this many table look-ups.
WORK_PER_STEP = 500
_WORK_PER_CALL = 100_000

Facts = Mapping[str, Iterable[Sequence[int]]]


@dataclass(frozen=True, slots=True)
class Answer:
    """The best model found, as the arguments of its shown atoms, if there was one.

    `complete` means that no better model exists.
    """

    chosen: list[int] | None
    complete: bool
    work: int


def minimise(
    encoding: str, facts: Facts, conflicts: int, clock: Clock, *, by_cores: bool = False
) -> Answer:
    """Solve an encoding that shows one unary predicate, within a number of conflicts.

    Working up from unsatisfiable cores proves optima sooner, but finds no model on the way.
    """
    options = [f"--solve-limit={conflicts}"]
    if by_cores:
        options.append("--opt-strategy=usc,oll,stratify")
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
    statistics = control.statistics
    work = statistics["problem"]["lp"]["rules"] + statistics["solving"]["solvers"]["conflicts"]
    return Answer(chosen, bool(result.exhausted), _WORK_PER_CALL + WORK_PER_STEP * int(work))
