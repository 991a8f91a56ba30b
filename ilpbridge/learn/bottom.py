"""Bottom clauses: Prolog's ground literals, with a variable for each term of each type."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import MAX_LITERALS, Coverage
from ilpbridge.learn.refinement import Space
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import CONSTANT, INPUT, OUTPUT, Head, Mode
from ilpbridge.logic.terms import Compound

# A larger bottom clause is built again with fewer answers for each call.
MAX_BOTTOM = MAX_LITERALS // 4
_RECALL_CAPS = (MAX_BOTTOM, 300, 30, 3, 1)


@dataclass(frozen=True, slots=True)
class Bottom:
    """`sources` gives, for each body variable, the literal that first binds it."""

    seed: int
    head: Literal
    body: tuple[Literal, ...]
    sources: dict[int, tuple[Literal, Mode]]


class Saturator:
    """`was_capped` says whether any bottom clause was too large to build in full."""

    def __init__(self, coverage: Coverage, layers: int) -> None:
        self._coverage, self._layers = coverage, layers
        self._caps = list(_RECALL_CAPS)
        self.was_capped = False

    def bottoms(self, seed: int, *, recursive: bool = False) -> list[Bottom]:
        """One for each head mode that fits the seed."""
        return [
            self._lift(seed, head, self._saturate(seed, head, recursive))
            for head, examples in self._coverage.examples_of.items()
            if bits.contains(examples, seed)
        ]

    def _saturate(self, seed: int, head: Head, recursive: bool) -> list[list[int]]:
        modes = [m.number for m in head.body if recursive or "recursive" not in m.relation.traits]
        while True:
            limits = Compound("limits", (self._caps[0], MAX_BOTTOM))
            rows: list[list[int]] = self._coverage.ask(
                "saturate", seed, head.mode.number, modes, self._layers, limits
            )
            self.was_capped |= len(rows) > MAX_BOTTOM
            if len(rows) <= MAX_BOTTOM or len(self._caps) == 1:
                return rows
            del self._caps[0]  # the task's other examples are likely to be as large

    def _lift(self, seed: int, head: Head, rows: list[list[int]]) -> Bottom:
        language = self._coverage.language
        self._coverage.meter.spend(100 * len(rows))
        types, signs, terms = head.mode.relation.types, head.mode.signs, rows[0][1:]
        variables: dict[tuple[str, int], int] = {}
        for slot in head.mode.slots(INPUT) + head.mode.slots(OUTPUT):
            variables.setdefault((types[slot], terms[slot]), head.first_column + slot)
        args = (
            ~term if sign == CONSTANT else variables[kind, term]
            for sign, kind, term in zip(signs, types, terms, strict=True)
        )
        lifted = Literal(head.mode.relation, tuple(args))
        body: dict[Literal, None] = {}
        sources: dict[int, tuple[Literal, Mode]] = {}
        next_variable = language.n_columns
        for number, *terms in rows[1:]:
            mode = language.modes[number]
            first_new = next_variable
            for slot, key in enumerate(zip(mode.relation.types, terms, strict=True)):
                if mode.signs[slot] == CONSTANT:
                    terms[slot] = ~key[1]
                    continue
                terms[slot] = variables.setdefault(key, next_variable)
                next_variable += terms[slot] == next_variable
            literal = Literal(mode.relation, tuple(terms))
            body[literal] = None
            for variable in range(first_new, next_variable):
                sources[variable] = literal, mode
        return Bottom(seed, lifted, tuple(body), sources)


def without_twins(bottom: Bottom, n_columns: int) -> list[Literal]:
    """Of literals that differ only in variables used nowhere else, keep the first."""
    uses = Counter([arg for literal in bottom.body for arg in literal.args])
    kept: dict[object, Literal] = {}
    for literal in bottom.body:
        shape = [None if arg >= n_columns and uses[arg] == 1 else arg for arg in literal.args]
        kept.setdefault((literal.relation, *shape), literal)
    return list(kept.values())


def as_space(
    coverage: Coverage, head: Literal, body: Sequence[Literal], rivals: Sequence[int] = ()
) -> Space:
    needs = sum(int(coverage.engine.outputs[variable]) for variable in set(head.variables))
    return Space(coverage.encode(body), np.array(rivals or [0] * len(body), np.int32), needs)
