"""What each mode does on the values that the examples lead to."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ilpbridge.diagnostics import Place
from ilpbridge.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Mode
from ilpbridge.logic.terms import Compound, Term
from ilpbridge.solvers.prolog import place_from
from ilpbridge.task.popper import directive_place
from ilpbridge.task.task import Task

NUMBER, ATOM, NUMERAL = 1, 2, 3
SLOW_CALL = 100_000
_LONGEST_CALL = 2_000_000
_INFERENCES_IN_ALL = 30_000_000
_LEAST_FOR_A_MODE, _MOST_FOR_A_MODE = 20_000, 1_000_000
_MOST_LAYERS = 6


def kind(value: int) -> int:
    return value % 4


@dataclass(frozen=True, slots=True)
class Probed:
    """Values are ids, and `events` are by name, both as in `prolog/probe.pl`.

    A mode that may not be called, as for its side effects, has only the event `partial`.
    """

    mode: Mode
    is_head: bool
    place: Place | None
    slots: list[set[int]]
    columns: list[list[int]]
    events: dict[str, list[Any]]

    @property
    def name(self) -> str:
        return self.mode.relation.name

    @property
    def is_partial(self) -> bool:
        return bool(self.events.keys() & {"partial", "stopped"})

    def typed(self, sign: str) -> list[tuple[int, str]]:
        return [(slot, self.mode.relation.types[slot]) for slot in self.mode.slots(sign)]

    @property
    def gives(self) -> list[tuple[int, str]]:
        return self.typed(INPUT if self.is_head else OUTPUT)

    @property
    def takes(self) -> list[tuple[int, str]]:
        return [] if self.is_head else self.typed(INPUT)


class Probe:
    """`pools` has the values of each type, and `partial` the types that may have more."""

    def __init__(self, task: Task, modes: list[Probed], n_layers: int) -> None:
        self.task, self.modes = task, modes
        self.body = [each for each in modes if not each.is_head]
        self.pools: defaultdict[str, set[int]] = defaultdict(set)
        for each in modes:
            for slot, name in each.gives:
                self.pools[name] |= each.slots[slot]
        self.partial: set[str] = set()
        for _ in range(1 + n_layers):
            for each in modes:
                if not self.is_whole(each):
                    self.partial.update(name for _, name in each.gives)

    def is_whole(self, probed: Probed) -> bool:
        """Whether it was tried on everything that a bottom clause could give it."""
        needed = {name for _, name in probed.takes}
        if needed and self.partial and ANY_TYPE in needed | self.partial:
            return False
        return not probed.is_partial and not needed & self.partial

    def sample(self, values: Iterable[int]) -> str:
        """The one that was met first."""
        return self.task.prolog.ask("probed_texts", [min(values)])[0]


@contextlib.contextmanager
def probed(task: Task) -> Iterator[Probe]:
    heads = [head.mode for head in task.language.heads]
    body = list(task.language.modes.values())
    ways: list[Term] = [[mode.number, how] for mode in body if (how := _how(mode))]
    depth = task.settings.max_vars if task.dialect == "popper" else task.settings.i
    n_layers = max(1, min(depth, _MOST_LAYERS))
    share = _INFERENCES_IN_ALL // max(1, len(ways) * n_layers)
    budget = min(max(share, _LEAST_FOR_A_MODE), _MOST_FOR_A_MODE)
    limits = Compound("limits", (budget, min(task.settings.inferences, _LONGEST_CALL), SLOW_CALL))
    reports = task.prolog.ask("probe", [mode.number for mode in heads], ways, n_layers, limits)
    by_number, places = {number: rest for number, *rest in reports}, task.prolog.ask("mode_places")

    def described(mode: Mode) -> Probed:
        nothing: list[list[int]] = [[] for _ in mode.signs]
        slots, events, columns = by_number.get(mode.number, (nothing, [["partial"]], nothing))
        if depth > n_layers and OUTPUT in mode.signs and mode not in heads:
            events.append(["partial"])
        place = place_from(places[mode.number])
        if place and task.dialect == "popper":
            directive = "head_pred" if mode in heads else "body_pred"
            name = mode.relation.name.rpartition("/")[0]
            place = directive_place(place.path, directive, f"{name},")
        named = {name: details for name, *details in events}
        return Probed(mode, mode in heads, place, list(map(set, slots)), columns, named)

    yield Probe(task, list(map(described, heads + body)), n_layers)
    task.prolog.run("forget_probe")


def _how(mode: Mode) -> str | None:
    traits = mode.relation.traits
    if traits & {"recursive", "stateful", "lazy"}:
        return None
    if "comparison" in traits and sorted(mode.signs) == sorted(INPUT + CONSTANT):
        return "threshold"
    return "facts" if "facts" in traits else "rules"
