"""Queries as rows for the catalogue, and back."""

from collections.abc import Iterator, Sequence

import numpy as np

from ilpbridge.cover.jit import IntRows
from ilpbridge.learn.queries.query import Child, Query, Step
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import CONSTANT, Language, Mode, Relation

# A relation, the mode that it is charged to, and which of its slots are bound when it is
# called. That is left out if the relation is pure, since it then makes no difference.
_Kind = tuple[Relation, Mode | None, tuple[bool, ...]]


class Kinds:
    """Numbers each way in which a literal can come into a query."""

    def __init__(self, language: Language, root: Query, steps: Sequence[Step]) -> None:
        self._root, self._width = root, language.max_arity
        by_step = {step: list(_kinds_of(step, root.width)) for step in steps}
        free: list[_Kind] = [(relation, None, ()) for relation in language.relations]
        self._kinds = list(dict.fromkeys([*free, *(k for own in by_step.values() for k in own)]))
        numbers = {kind: number for number, kind in enumerate(self._kinds)}
        self._of_step = {step: [numbers[kind] for kind in own] for step, own in by_step.items()}
        self.relations = [relation for relation, _, _ in self._kinds]
        self.families = [mode.family if mode else -1 for _, mode, _ in self._kinds]

        forms: dict[object, int] = {}
        names, about = [], []
        for relation, mode, bound in self._kinds:
            family, cap = (mode.family, mode.max_uses) if mode and mode.max_uses else (-1, 0)
            names.append(
                [forms.setdefault((relation, family, bound), len(forms)), relation.template]
            )
            is_bound = mode is not None and CONSTANT in mode.signs
            about.append([family, cap, is_bound and "comparison" in relation.traits])
        self.names = np.array(names, dtype=np.int32).reshape(-1, 2).T.copy()
        self.about = np.array(about, dtype=np.int32).reshape(-1, 3)

    def rows(self, literals: Sequence[Literal], kinds: Sequence[int] = ()) -> list[int]:
        """Row after row. Literals past the `kinds` are charged to no mode."""
        cells = []
        for place, (relation, args) in enumerate(literals):
            kind = kinds[place] if place < len(kinds) else relation.index
            cells += [kind, *args, *[-1] * (self._width - len(args))]
        return cells

    def added(self, query: Query, child: Child) -> list[int]:
        return self.rows(query.added(child), self._of_step[child.step])

    def literals(self, rows: IntRows) -> tuple[Literal, ...]:
        return tuple(
            Literal(self.relations[kind], tuple(args[: len(self.relations[kind].types)]))
            for kind, *args in rows.tolist()
        )

    def query(self, rows: IntRows) -> Query:
        body, types = self.literals(rows), dict(enumerate(self._root.types))
        for relation, args in body:
            for arg, name in zip(args, relation.types, strict=True):
                if arg >= 0:
                    types.setdefault(arg, name)
        modes = tuple(filter(None, (self._kinds[kind][1] for kind in rows[:, 0].tolist())))
        return Query(self._root.width, body, tuple(map(types.get, range(len(types)))), modes)


def _kinds_of(step: Step, width: int) -> Iterator[_Kind]:
    known = {*step.olds, *step.blanks}
    for (relation, args), mode in zip(step.literals, step.modes, strict=True):
        bound = tuple(arg < width or arg in known for arg in args)
        yield relation, mode, () if "pure" in relation.traits else bound
        known.update(args)
