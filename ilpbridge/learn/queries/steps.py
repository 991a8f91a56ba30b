"""Every step that the modes allow, listed once for a whole run.

A step names the variables that it takes from a query only by their types, so the
same steps serve every query.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ilpbridge.learn.comparisons import Test
from ilpbridge.learn.queries.query import Body, Query, Step, Variables, fits, substituted
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Head, Mode, Relation
from ilpbridge.task.task import Task

MAX_STEPS = 50_000
_MAX_LONG_STEPS = 5000  # of each length above two, by automatic lookahead
_LONGEST_WAY = 6

Constants = Mapping[Mode, Collection[tuple[int, ...]]]


class _Draft(NamedTuple):
    """A step in the making, with its variables numbered as they came. A blank has no type."""

    types: tuple[str | None, ...]
    literals: Body = ()
    modes: tuple[Mode, ...] = ()
    olds: Variables = ()
    is_for_cut: bool = False  # whether it is to end in a threshold

    def with_variable(self, kind: str | None, *, is_old: bool = False) -> tuple["_Draft", int]:
        new = len(self.types)
        olds = (*self.olds, new) if is_old else self.olds
        return self._replace(types=(*self.types, kind), olds=olds), new


class Grammar:
    """`constants` has the fillings of each mode that does not take them from the data.

    `is_cut_short` says whether there were too many steps to list.
    """

    def __init__(
        self, task: Task, head: Head, root: Query, tests: dict[Relation, Test], constants: Constants
    ) -> None:
        self._language, self._tests, self._constants = task.language, tests, constants
        self._dialect, self._width = task.dialect, root.width
        self._empty = _Draft(root.types[: root.width])
        self._modes = [mode for mode in head.body if self._is_usable(mode)]
        self._givers: dict[str, list[tuple[Mode, int]]] = {}
        for mode in self._modes:
            for slot in mode.slots(OUTPUT):
                self._givers.setdefault(mode.relation.types[slot], []).append((mode, slot))
        self.is_cut_short = False

    @property
    def given_types(self) -> Collection[str]:
        return self._givers.keys()

    def _is_usable(self, mode: Mode) -> bool:
        traits = mode.relation.traits
        is_unbound = "comparison" in traits and INPUT not in mode.signs
        return mode.max_uses != 0 and not traits & {"recursive", "lazy"} and not is_unbound

    def steps(self, lookahead: int) -> list[tuple[tuple[str, ...], Step]]:
        """The shortest first, each with the types of its `olds`.

        Besides the declared lookahead, up to `lookahead` literals may go before another
        just to bring in its inputs.
        """
        level = self._some(d for mode in self._modes for d in self._placed(self._empty, mode, {}))
        drafts = list(level)
        for _ in range(self._language.max_lookahead):
            level = self._some(longer for draft in level for longer in self._followed(draft))
            drafts += level
        for size in range(2, lookahead + 2):
            most = MAX_STEPS if size == 2 else _MAX_LONG_STEPS
            drafts += self._some(self._led_up_to(size), most)
        drafts.sort(key=lambda draft: len(draft.literals))
        found: dict[object, tuple[tuple[str, ...], Step]] = {}
        for draft in self._some(filled for each in drafts for filled in self._filled(each)):
            if step := self._finished(draft, len(found)):
                types = tuple(str(draft.types[old]) for old in draft.olds)
                shape = tuple((each.relation.template, each.args) for each in step.literals)
                lists = tuple(mode for mode in step.modes if mode in self._constants)
                key = (shape, types, step.blanks, step.distinct, lists)
                capped = tuple(mode.family for mode in step.modes if mode.max_uses)
                found.setdefault((key, capped), (types, step))
        return list(found.values())

    def _some(self, drafts: Iterator[_Draft], most: int = MAX_STEPS) -> list[_Draft]:
        kept = list(itertools.islice(drafts, most + 1))
        self.is_cut_short |= len(kept) > most
        return kept[:most]

    def _followed(self, draft: _Draft) -> Iterator[_Draft]:
        relation, args = draft.literals[-1]
        for each in self._language.lookaheads:
            if each.first is relation:
                shared = {slot: args[own] for slot, own in enumerate(each.shared) if own >= 0}
                yield from self._placed(draft, each.then, shared)

    def _led_up_to(self, size: int) -> Iterator[_Draft]:
        """Steps whose last literal is the point of the others. The longer ones end in a test."""
        for mode in self._modes:
            if size == 2 or CONSTANT in mode.signs or OUTPUT not in mode.signs:
                yield from self._ending_in(mode, size)

    def _ending_in(self, mode: Mode, size: int) -> Iterator[_Draft]:
        start = self._empty._replace(is_for_cut=mode.relation in self._tests)
        drafts = self._placed(start, mode, {}, size, size)
        return (draft for draft in drafts if len(draft.literals) == size)

    def ways_to(self, mode: Mode) -> list[Step]:
        """The shortest steps from the head alone that end in this threshold."""
        for size in range(1, 1 + _LONGEST_WAY):
            drafts = itertools.islice(self._ending_in(mode, size), _MAX_LONG_STEPS)
            whole = (filled for each in drafts if not each.olds for filled in self._filled(each))
            if steps := [step for each in whole if (step := self._finished(each, 0))]:
                return steps
        return []

    def _placed(
        self, draft: _Draft, mode: Mode, args: dict[int, int], room: int = 0, size: int = 0
    ) -> Iterator[_Draft]:
        """Each way to add a literal of the mode, whose slots in `args` are settled.

        With automatic lookahead, the draft may grow to `room` literals, and the step to `size`.
        """
        left = [slot for slot in range(len(mode.signs)) if slot not in args]
        if left:
            slot = next((each for each in left if mode.signs[each] == INPUT), left[0])
            for longer, arg in self._choices(draft, mode, slot, room, size):
                if self._dialect != "popper" or arg not in args.values():
                    yield from self._placed(longer, mode, {**args, slot: arg}, room, size)
        elif self._dialect != "popper" or not self._known(draft).isdisjoint(args.values()):
            literal = Literal(mode.relation, tuple(args[slot] for slot in range(len(args))))
            yield draft._replace(literals=(*draft.literals, literal), modes=(*draft.modes, mode))

    def _known(self, draft: _Draft) -> set[int]:
        given = (arg for each in draft.literals for arg in each.variables)
        return {*range(self._width), *draft.olds, *given}

    def _choices(
        self, draft: _Draft, mode: Mode, slot: int, room: int, size: int
    ) -> Iterator[tuple[_Draft, int]]:
        sign, kind = mode.signs[slot], mode.relation.types[slot]
        if sign != INPUT:
            yield draft.with_variable(None if sign == CONSTANT else kind)
        if sign == INPUT or (sign == OUTPUT and self._may_output_old(mode, size)):
            yield from (
                (draft, v) for v in sorted(self._known(draft)) if fits(draft.types[v], kind)
            )
            most = 1 if size else 2 if sign == OUTPUT and INPUT in mode.signs else MAX_STEPS
            if len(draft.olds) < most:
                yield draft.with_variable(kind, is_old=True)
        if sign == INPUT and len(draft.literals) + 1 < room:
            yield from self._brought_in(draft, kind, room - 1, size)

    def _may_output_old(self, mode: Mode, size: int) -> bool:
        """Never in ACE. Lookahead has no need of it, and a wide mode would have too many ways."""
        is_narrow = not size and mode.signs.count(OUTPUT) <= 2
        return self._dialect != "ace" and (is_narrow or INPUT not in mode.signs)

    def _brought_in(
        self, draft: _Draft, kind: str, room: int, size: int
    ) -> Iterator[tuple[_Draft, int]]:
        """With one more literal, and its new variable of this type."""
        for own in self._givers if kind == ANY_TYPE else (kind, ANY_TYPE):
            for giver, output in self._givers.get(own, ()):
                if CONSTANT not in giver.signs or size == 2 or draft.is_for_cut:
                    for longer in self._placed(draft, giver, {}, room, size):
                        *before, last = longer.literals
                        if last.args[output] not in self._known(
                            longer._replace(literals=(*before,))
                        ):
                            yield longer, last.args[output]

    def _filled(self, draft: _Draft) -> Iterator[_Draft]:
        """With listed constants put in, wherever a call with them open would not find them."""
        options = [
            [
                {literal.args[slot]: ~each for slot, each in zip(slots, row, strict=True)}
                for row in self._constants[mode]
            ]
            for literal, mode in zip(draft.literals, draft.modes, strict=True)
            if mode in self._constants and not _lists_itself(mode)
            for slots in [mode.slots(CONSTANT)]
        ]
        for chosen in itertools.product(*options):
            args = {blank: each for filling in chosen for blank, each in filling.items()}
            yield draft._replace(literals=substituted(draft.literals, args)) if args else draft

    def _finished(self, draft: _Draft, number: int) -> Step | None:
        """None if it has a threshold that cannot be swept."""
        own = {arg for each in draft.literals for arg in each.args if arg >= self._width}
        blanks = sorted(each for each in own if draft.types[each] is None)
        news = sorted(own.difference(blanks, draft.olds))
        numbers = {old: new for new, old in enumerate((*draft.olds, *news, *blanks), self._width)}
        literals = substituted(draft.literals, numbers)
        sources = {numbers[blank]: numbers[blank] for blank in blanks}
        probe, listed, is_exact, threshold = [], [], True, None
        for literal, mode in zip(literals, draft.modes, strict=True):
            if threshold:
                return None
            traits = literal.relation.traits
            open_ones = [
                literal.args[s] for s in mode.slots(CONSTANT) if literal.args[s] in sources
            ]
            if open_ones and mode in self._constants:
                listed.append((tuple(map(list(sources).index, open_ones)), self._constants[mode]))
            if open_ones and _compares_to_constant(mode):
                sources[open_ones[0]] = literal.args[mode.signs.index(INPUT)]
                test = self._tests.get(literal.relation)
                threshold = test if test and test.sign else None
                is_exact &= bool(threshold) or "identity" in traits
            else:
                probe.append(literal)
                is_exact &= not open_ones or "pure" in traits
        distinct = [
            (literal.args[slot], self._language.differs[mode.relation.types[slot]])
            for literal, mode in zip(literals, draft.modes, strict=True)
            for slot in mode.distinct
        ]
        if threshold and not is_exact:
            return None
        return Step(
            number=number,
            literals=literals,
            modes=draft.modes,
            olds=tuple(numbers[each] for each in draft.olds),
            news={numbers[each]: str(draft.types[each]) for each in news},
            blanks=tuple(sources),
            probe=substituted(probe, sources),
            sources=tuple(sources.values()),
            is_exact=is_exact,
            listed=tuple(listed),
            threshold=threshold,
            distinct=tuple(distinct),
        )


def _compares_to_constant(mode: Mode) -> bool:
    is_comparison = bool(mode.relation.traits & {"comparison", "identity"})
    return is_comparison and set(mode.signs) == {INPUT, CONSTANT}


def _lists_itself(mode: Mode) -> bool:
    """Whether the data show every constant that makes a literal of this mode true."""
    traits = mode.relation.traits
    return _compares_to_constant(mode) if "identity" in traits else "facts" in traits
