"""Every literal that the modes allow over a few variables."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover import tables as t
from ilpbridge.cover.coverage import MAX_LITERALS
from ilpbridge.cover.jit import IntRows
from ilpbridge.learn.programs.growth import UNTYPED, Universe
from ilpbridge.learn.run import Run
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT, Head, Relation
from ilpbridge.task.bias import Bias, Goal

MAX_PART_VARIABLES = 8
MAX_HEAD_COLUMNS = 62 - MAX_PART_VARIABLES  # sets of variables are single words
_MAX_CUTS = 32
_SEEDS_FOR_CONSTANTS = 200


@dataclass(frozen=True, slots=True, eq=False)
class Vocabulary:
    """`is_narrowed` if it has fewer variables than a clause may."""

    mode: Head
    head: Literal
    literals: tuple[Literal, ...]
    uses: list[int]  # as in the universe
    outputs: list[int]  # the same, for its outputs
    universe: Universe
    is_narrowed: bool


def as_goals(clause: Clause) -> list[Goal]:
    """A body in the bias's terms. It knows nothing of literals with constants."""
    numbers = {variable: number for number, variable in enumerate(clause.head.args)}
    return [
        (relation.name.rpartition("/")[0], tuple(numbers.setdefault(v, len(numbers)) for v in args))
        for relation, args in clause.body
        if min(args, default=0) >= 0
    ]


class Vocabularies:
    def __init__(self, run: Run) -> None:
        self._run, self._task, self._coverage = run, run.task, run.coverage
        self._language, self._tables = run.task.language, run.coverage.answers.tables
        self._type_numbers = {ANY_TYPE: UNTYPED}
        self._constants: dict[Relation, list[tuple[int, ...]]] = {}
        self._seen: list[Literal] | None = None
        rows = [self._numbers(each.types) for each in self._language.relations]
        width = self._language.max_arity
        padded = [row + [UNTYPED] * (width - len(row)) for row in rows]
        self._slot_types = np.array(padded, dtype=np.int32).reshape(len(rows), width)

    def _numbers(self, types: Sequence[str]) -> list[int]:
        known = self._type_numbers
        return [known.setdefault(name, len(known) - 1) for name in types]

    def all(self, *, with_targets: bool) -> list[Vocabulary]:
        """One for each head that has positives, with its constants; or that may be invented."""
        found = []
        for head in self._language.heads:
            examples = bits.members(self._coverage.examples_of[head] & self._run.positives)
            places = [head.first_column + slot for slot in head.mode.slots(CONSTANT)]
            patterns = dict.fromkeys(map(tuple, self._coverage.slots[examples][:, places].tolist()))
            if with_targets and head.mode.relation.name in self._task.invented:
                patterns[()] = None
            for constants in patterns:
                fixed = dict(zip(places, constants, strict=True))
                args = tuple(~fixed[c] if c in fixed else c for c in head.columns)
                found.append(self._build(head, Literal(head.mode.relation, args), with_targets))
        return found

    def _build(self, mode: Head, head: Literal, with_targets: bool) -> Vocabulary:
        width = self._language.n_columns
        bias = self._task.program_bias if with_targets else self._task.clause_bias
        relations = [
            r
            for r in dict.fromkeys(m.relation for m in mode.body)
            if self._is_usable(r, head, with_targets)
        ]
        allowed = max(0, self._task.settings.max_vars - len(head.variables))
        n_own = min(allowed, MAX_PART_VARIABLES)
        while n_own > 1 and self._count(relations, head, n_own) > MAX_LITERALS:
            n_own -= 1
        everything = (
            each for relation in relations for each in self._literals(relation, head, n_own)
        )
        literals = list(itertools.islice(everything, MAX_LITERALS + 1))
        if len(literals) > MAX_LITERALS:
            self._run.limits.add("constants")
            del literals[MAX_LITERALS:]
        is_checked = bias and head.relation.name not in self._task.invented
        barred = {
            each
            for each in literals
            if bias and is_checked and not self._may_hold(bias, head, each)
        }
        literals = [each for each in literals if each not in barred]

        head_types = np.full(width + n_own, UNTYPED, dtype=np.int32)
        head_types[list(mode.columns)] = self._numbers(head.relation.types)
        needed = {mode.first_column + slot for slot in mode.mode.slots(OUTPUT)}
        needed.update(head.variables if self._task.is_datalog else ())
        needed.update(
            mode.first_column + slot
            for slot in (bias.needed_variables if bias and is_checked else ())
        )
        universe = Universe(
            literals=self._coverage.encode(literals),
            uses=np.array([_mask(each.variables) for each in literals], dtype=np.int64),
            slot_types=self._slot_types,
            head_types=head_types,
            types=head_types.copy(),
            head=_mask(head.variables),
            needs=_mask(needed),
            max_variables=allowed,
            mergeable=self._mergeable(relations) * _is_closed(literals, barred, width),
        )
        slots = {
            each: [i for i, s in enumerate(self._signs(each)) if s == OUTPUT] for each in relations
        }
        outputs = [_mask([args[slot] for slot in slots[relation]]) for relation, args in literals]
        if self._task.dialect != "popper" and self._could_repeat(mode, relations):
            self._run.limits.add("repeats")
        return Vocabulary(
            mode, head, tuple(literals), universe.uses.tolist(), outputs, universe, n_own < allowed
        )

    def _could_repeat(self, mode: Head, relations: list[Relation]) -> bool:
        """Whether a variable twice in one literal, which modes allow, might be true of anything."""
        rows = self._coverage.slots[
            bits.members(self._coverage.examples_of[mode] & self._run.positives)
        ]
        slots = zip(mode.columns, mode.mode.relation.types, mode.mode.signs, strict=True)
        variables = [(column, kind) for column, kind, sign in slots if sign != CONSTANT]
        return self._mergeable(relations) != -1 or any(
            kind == other and (rows[:, first] == rows[:, second]).any()
            for (first, kind), (second, other) in itertools.combinations(variables, 2)
        )

    def _may_hold(self, bias: Bias, head: Literal, literal: Literal) -> bool:
        if literal.relation.name in self._task.invented:
            return True
        return all(map(bias.may_hold, as_goals(Clause(head, (literal,)))))

    def _is_usable(self, relation: Relation, head: Literal, with_targets: bool) -> bool:
        task = self._task
        if "recursive" in relation.traits:
            order = [h.mode.relation.name for h in self._language.heads]
            if not with_targets or relation.name not in order:
                return False
            return task.is_recursive or order.index(relation.name) > order.index(head.relation.name)
        # A predicate without directions comes as two relations: one that may be called with
        # anything, and a test that waits for its arguments. Only some need both.
        twins = [r for r in self._language.relations if r.template == relation.template]
        if (
            task.dialect != "popper"
            or all(map(self._has_inputs, twins))
            or not any(map(self._has_inputs, twins))
        ):
            return True
        if "facts" in relation.traits or self._rows(relation) is not None:
            return not self._has_inputs(relation)
        return self._has_inputs(relation) or "comparison" not in relation.traits

    def _signs(self, relation: Relation) -> str:
        return self._language.first_modes[relation].signs

    def _has_inputs(self, relation: Relation) -> bool:
        return INPUT in self._signs(relation)

    def _rows(self, relation: Relation) -> IntRows | None:
        about = self._tables.relations[relation.index]
        if about[t.KIND] != t.WHOLE:
            return None
        start, shape = about[t.FIRST_CELL], (about[t.N_ROWS], about[t.ARITY])
        return self._tables.facts[start : start + math.prod(shape)].reshape(shape)

    def _choices(self, relation: Relation, head: Literal, n_own: int) -> list[list[int]]:
        """The variables that may fill each slot that is not a constant."""
        width = self._language.n_columns
        typed = [
            (v, kind) for v, kind in zip(head.args, head.relation.types, strict=True) if v >= 0
        ]
        return [
            [v for v, kind in typed if ANY_TYPE in (kind, wanted) or kind == wanted]
            + list(range(width, width + n_own))
            for sign, wanted in zip(self._signs(relation), relation.types, strict=True)
            if sign != CONSTANT
        ]

    def _count(self, relations: list[Relation], head: Literal, n_own: int) -> int:
        return sum(
            math.prod(max(1, len(each) - k) for k, each in enumerate(self._choices(r, head, n_own)))
            * len(self._constants_of(r))
            for r in relations
        )

    def _literals(self, relation: Relation, head: Literal, n_own: int) -> Iterator[Literal]:
        signs = self._signs(relation)
        for variables in _distinct(self._choices(relation, head, n_own)):
            for constants in self._constants_of(relation):
                free, fixed = iter(variables), iter(constants)
                yield Literal(
                    relation, tuple(~next(fixed) if s == CONSTANT else next(free) for s in signs)
                )

    def _constants_of(self, relation: Relation) -> list[tuple[int, ...]]:
        if relation not in self._constants:
            slots = [slot for slot, sign in enumerate(self._signs(relation)) if sign == CONSTANT]
            rows = self._rows(relation)
            if not slots:
                found: list[tuple[int, ...]] = [()]
            elif rows is not None:
                found = list(map(tuple, rows[:, slots].tolist()))
            elif relation.traits & {"comparison", "equality"}:
                found = [(cut,) for cut in self._cuts(relation.types[1 - slots[0]], relation)]
            else:
                own = (each for each in self._saturated() if each.relation is relation)
                found = [tuple(~each.args[slot] for slot in slots) for each in own]
            self._constants[relation] = list(dict.fromkeys(found))
        return self._constants[relation]

    def _saturated(self) -> list[Literal]:
        """The literals of the positives' bottom clauses, for constants that only calls reveal."""
        if self._seen is None:
            seeds = bits.members(self._run.positives)
            if len(seeds) > _SEEDS_FOR_CONSTANTS:
                self._run.limits.add("constants")
            bottoms = (
                b
                for seed in seeds[:_SEEDS_FOR_CONSTANTS]
                for b in self._run.saturator.bottoms(seed)
            )
            self._seen = [each for b in bottoms for each in self._coverage.literals(b.literals)]
        return self._seen

    def _cuts(self, kind: str, relation: Relation) -> list[int]:
        """Values of a type in the background and the examples. Many numbers are thinned."""
        columns = [np.zeros(0, dtype=np.int32)]
        for other in self._language.relations:
            rows = self._rows(other)
            fitting = [i for i, name in enumerate(other.types) if kind in (name, ANY_TYPE)]
            if rows is not None:
                columns.append(rows[:, fitting].ravel())
            elif fitting and not other.traits & {"comparison", "equality", "recursive"}:
                own = (each for each in self._saturated() if each.relation is relation)
                columns.append(np.array([~a for each in own for a in each.args if a < 0], np.int32))
        examples = bits.members(self._run.examples)
        for head in self._language.heads:
            types = head.mode.relation.types
            fitting = [
                c for c, name in zip(head.columns, types, strict=True) if kind in (name, ANY_TYPE)
            ]
            columns.append(self._coverage.slots[examples][:, fitting].ravel())
        ids = np.unique(np.concatenate(columns))
        ids = ids[ids >= 0]
        if "equality" in relation.traits:
            return ids.tolist()
        ids = ids[t.is_number(self._tables.numbers, ids)]
        ids = ids[np.argsort(self._tables.numbers[ids >> 2], kind="stable")]
        if len(ids) > _MAX_CUTS:
            self._run.limits.add("thresholds")
            ids = ids[np.linspace(0, len(ids) - 1, _MAX_CUTS).astype(int)]
        return ids.tolist()

    def _mergeable(self, relations: list[Relation]) -> int:
        """Bit 0 is for variables without a type, and the last stands for all later types."""
        mergeable = -1
        for relation in relations:
            rows, types = self._rows(relation), self._slot_types[relation.index].tolist()
            slots = [slot for slot, sign in enumerate(self._signs(relation)) if sign != CONSTANT]
            for first, second in itertools.combinations(slots, 2):
                kinds = {types[first], types[second]} - {UNTYPED}
                if len(kinds) < 2 and (rows is None or (rows[:, first] == rows[:, second]).any()):
                    mergeable &= ~(1 | 1 << min(kinds.pop() + 1, 62)) if kinds else 0
        return mergeable


def _mask(variables: Sequence[int] | set[int]) -> int:
    return sum(1 << variable for variable in set(variables))


def _distinct(choices: list[list[int]], taken: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    if len(taken) == len(choices):
        yield taken
        return
    for variable in choices[len(taken)]:
        if variable not in taken:
            yield from _distinct(choices, (*taken, variable))


def _is_closed(literals: list[Literal], barred: set[Literal], width: int) -> bool:
    """Whether putting a head variable in place of a body variable never makes a barred literal."""

    def shape(literal: Literal) -> Literal:
        return Literal(literal.relation, tuple(min(arg, width) for arg in literal.args))

    shapes = set(map(shape, literals))
    return not any(
        shape(each.with_arg(slot, width)) in shapes
        for each in barred
        for slot, arg in enumerate(each.args)
        if 0 <= arg < width
    )
