"""Bottom clauses: all that the modes can say of one example."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ilpbridge.cover import bits, keys
from ilpbridge.cover.coverage import MAX_LITERALS, Coverage
from ilpbridge.cover.jit import IntRows
from ilpbridge.learn.lifting import IS_CONSTANT, TYPES, Lifter, drop_twins, lift
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import CONSTANT, INPUT, OUTPUT, Head, Mode
from ilpbridge.logic.terms import Compound, Term

# A larger bottom clause is built again with fewer answers for each call.
MAX_BOTTOM = MAX_LITERALS // 4
_RECALL_CAPS = (MAX_BOTTOM, 300, 30, 3, 1)
# A request that was made ahead cannot be stopped at once, so it must be short.
_MOST_WORK_AHEAD = 1_000_000


@dataclass(frozen=True, slots=True)
class Bottom:
    """`literals` are as `Coverage.encode` writes them, and `origins` as in `Lifter`."""

    head: Literal
    literals: IntRows
    origins: IntRows


class Saturator:
    """`was_capped` says whether any bottom clause was too large to build in full.

    `plan` names the way in which Prolog is to call a mode. If the caller knows its `next_seed`,
    Prolog saturates that while the last one is searched.
    """

    def __init__(
        self, coverage: Coverage, layers: int, plan: Callable[[Mode], Term] = attrgetter("number")
    ) -> None:
        self._coverage, self._layers = coverage, layers
        self._caps = list(_RECALL_CAPS)
        self.was_capped = False
        self.next_seed: int | None = None
        self._ahead: dict[tuple[Term, ...], Callable[[], Any]] = {}
        language = coverage.language
        self._n_columns, arity = language.n_columns, language.max_arity
        self._types: dict[str, int] = {}
        modes = np.zeros((max(language.modes, default=0) + 1, TYPES + arity), dtype=np.int32)
        for number, mode in language.modes.items():
            slots = zip(mode.signs, mode.relation.types, strict=True)
            types = [IS_CONSTANT if sign == CONSTANT else self._type(name) for sign, name in slots]
            modes[number, : TYPES + len(types)] = mode.relation.index, len(types), *types
        n_variables = self._n_columns + MAX_BOTTOM * arity
        self._lifter = Lifter(
            modes=modes,
            keys=keys.new_keys(16 * (n_variables + MAX_BOTTOM)),
            key=np.zeros(arity + 2, dtype=np.int32),
            literals=np.zeros((MAX_BOTTOM, 1 + arity), dtype=np.int32),
            origins=np.zeros((n_variables, 2), dtype=np.int32),
            uses=np.zeros(n_variables, dtype=np.int32),
        )
        self._modes = {
            (head, recursive): [
                plan(mode)
                for mode in head.body
                if recursive or "recursive" not in mode.relation.traits
            ]
            for head in language.heads
            for recursive in (False, True)
        }

    def _type(self, name: str) -> int:
        return self._types.setdefault(name, len(self._types))

    def bottoms(self, seed: int, *, recursive: bool = False) -> list[Bottom]:
        """One for each head mode that fits the seed."""
        meter, begun = self._coverage.meter, self._coverage.meter.work
        found = [(head, self._saturate(seed, head, recursive)) for head in self._heads(seed)]
        self._ahead, after, self.next_seed = {}, self.next_seed, None
        if after is not None and meter.work - begun < _MOST_WORK_AHEAD:
            for head in self._heads(after)[:1]:
                asked = self._coverage.prolog.ask_ahead(*self._request(after, head, recursive))
                self._ahead[after, head.mode.number, recursive, self._caps[0]] = asked
        return [self._lift(head, *own) for head, own in found]

    def _heads(self, seed: int) -> list[Head]:
        return [
            head for head, own in self._coverage.examples_of.items() if bits.contains(own, seed)
        ]

    def _request(self, seed: int, head: Head, recursive: bool) -> tuple[Any, ...]:
        modes, limits = (
            self._modes[head, recursive],
            Compound("limits", (self._caps[0], MAX_BOTTOM)),
        )
        return (
            "saturate",
            int(self._coverage.ids[seed]),
            head.mode.number,
            modes,
            self._layers,
            limits,
        )

    def _saturate(self, seed: int, head: Head, recursive: bool) -> tuple[list[int], list[int]]:
        coverage = self._coverage
        while True:
            asked = self._ahead.pop((seed, head.mode.number, recursive, self._caps[0]), None)
            terms, cells, is_whole = (
                coverage.counted(asked())
                if asked
                else coverage.ask(*self._request(seed, head, recursive))
            )
            self.was_capped |= is_whole == "false"
            if is_whole == "true" or len(self._caps) == 1:
                return terms, cells
            del self._caps[0]  # the task's other examples are likely to be as large

    def _lift(self, head: Head, terms: list[int], cells: list[int]) -> Bottom:
        mode, lifter = head.mode, self._lifter
        self._coverage.meter.spend(5000 + 20 * len(cells))
        typed = list(zip(map(self._type, mode.relation.types), terms, strict=True))
        columns: dict[tuple[int, int], int] = {}
        for slot in mode.slots(INPUT) + mode.slots(OUTPUT):
            columns.setdefault(typed[slot], head.first_column + slot)
        slots = zip(mode.signs, typed, strict=True)
        args = tuple(~term[1] if sign == CONSTANT else columns[term] for sign, term in slots)
        variables = np.array([(*term, column) for term, column in columns.items()], np.int32)
        keys.clear(lifter.keys)
        n_literals = lift(
            lifter, variables.reshape(-1, 3), np.array(cells, np.int32), self._n_columns
        )
        literals = lifter.literals[:n_literals].copy()
        origins = lifter.origins[: self._n_columns + literals.size].copy()
        return Bottom(Literal(mode.relation, args), literals, origins)

    def without_twins(self, bottom: Bottom) -> IntRows:
        keys.clear(self._lifter.keys)
        n_kept = drop_twins(self._lifter, bottom.literals, self._n_columns)
        return self._lifter.literals[:n_kept].copy()
