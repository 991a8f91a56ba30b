"""Clauses over interned terms.

An argument is a variable's number or, if negative, the complement of a constant's id.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ilpbridge.logic.modes import Relation


class Literal(NamedTuple):
    relation: Relation
    args: tuple[int, ...]

    @property
    def variables(self) -> list[int]:
        return [arg for arg in self.args if arg >= 0]

    def with_arg(self, slot: int, arg: int) -> "Literal":
        return Literal(self.relation, (*self.args[:slot], arg, *self.args[slot + 1 :]))


class Clause(NamedTuple):
    head: Literal
    body: tuple[Literal, ...] = ()

    @property
    def size(self) -> int:
        return 1 + len(self.body)

    @property
    def code(self) -> list[list[int]]:
        """The form that `prolog/clauses.pl` reads."""
        return [[literal.relation.template, *literal.args] for literal in (self.head, *self.body)]

    def has(self, trait: str) -> bool:
        return any(trait in literal.relation.traits for literal in self.body)

    def plus(self, literal: Literal) -> "Clause":
        return Clause(self.head, (*self.body, literal))


def total_size(clauses: Iterable[Clause]) -> int:
    return sum(clause.size for clause in clauses)


def renumbered(body: Iterable[Literal], n_columns: int, start: int) -> tuple[Literal, ...]:
    """Number the body's own variables from `start`, in order of appearance."""
    numbers: dict[int, int] = {}
    return tuple(
        Literal(
            relation,
            tuple(
                arg if arg < n_columns else numbers.setdefault(arg, start + len(numbers))
                for arg in args
            ),
        )
        for relation, args in body
    )


def joined(head: Literal, parts: Iterable[Iterable[Literal]], n_columns: int) -> Clause:
    """The clause whose body is the parts, with their variables renamed apart."""
    body: list[Literal] = []
    start = n_columns
    for part in map(tuple, parts):
        own = {arg for literal in part for arg in literal.args if arg >= n_columns}
        body += renumbered(part, n_columns, start) if own else part
        start += len(own)
    return Clause(head, tuple(body))


def parts_of(body: Sequence[Literal], n_columns: int) -> list[tuple[Literal, ...]]:
    """The parts that share none but the head's variables, each renumbered."""
    return [renumbered(part, n_columns, n_columns) for part in split(body, n_columns)]


def split(body: Sequence[Literal], n_columns: int) -> list[list[Literal]]:
    """The same parts, with their variables as they are."""
    owners: dict[int, int] = {}  # a literal that holds each variable
    firsts: list[int] = []  # for each literal, the first of its part
    for place, literal in enumerate(body):
        own = [arg for arg in literal.args if arg >= n_columns]
        linked = {firsts[owners[arg]] for arg in own if arg in owners}
        owners |= dict.fromkeys(own, place)
        first = min(linked, default=place)
        firsts = [*(first if each in linked else each for each in firsts), first]
    pairs = list(zip(body, firsts, strict=True))
    return [[literal for literal, own in pairs if own == first] for first in sorted(set(firsts))]


def variable_names(clause: Clause) -> dict[int, str]:
    """Name each variable after its type. One that occurs once is `_`."""
    literals = (clause.head, *clause.body)
    uses = Counter([variable for _, args in literals for variable in args if variable >= 0])
    uses.update(args[slot] for own, args in literals for slot in own.repeated if args[slot] >= 0)
    stems: dict[int, str] = {}
    unnamed = {variable for variable, count in uses.items() if count > 1}
    for relation, args in literals:
        for slot, arg in () if unnamed.isdisjoint(args) else enumerate(args):
            if arg in unnamed:
                stems[arg] = _stem(relation.types[slot] if relation.types else "x")
                unnamed.remove(arg)
    sharing = Counter(stems.values())
    taken: Counter[str] = Counter()
    names = dict.fromkeys(uses, "_")
    for variable, stem in stems.items():
        taken[stem] += 1
        names[variable] = stem if sharing[stem] == 1 else f"{stem}{taken[stem]}"
    return names


@cache
def _stem(type_name: str) -> str:
    # No digits, so that numbering two variables of one type cannot clash with another type.
    return "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z]+", type_name)) or "X"
