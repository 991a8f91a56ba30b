"""Types for predicates' arguments, from the values that they share."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

_LEAST_OVERLAP = 0.5  # of the smaller set
_LEAST_SPAN = 0.8  # of identifiers' range, that integers must cover to be taken as identifiers too
_OPERATORS = frozenset(("as", "div", "dynamic", "is", "mod", "public", "rem", "table", "xor"))
_MOST_CONSTANTS = 50
_MOST_NUMERIC_CONSTANTS = 10


@dataclass(frozen=True, slots=True, eq=False)
class Argument:
    """The distinct values at one position of a predicate, as `prolog/survey.pl` finds them.

    It has the type that is `declared` for it, or that of its `partner`, if it has either.
    """

    predicate: str
    arity: int
    position: int
    n_rows: int
    is_head: bool
    declared: str
    kind: str
    values: frozenset[int]
    least: int
    most: int
    partner: "Argument | None" = None

    @property
    def is_subject(self) -> bool:
        return self.is_head or self.position == 0


def arguments_from(summary: Any, is_head: bool, declared: list[str] | None) -> list[Argument]:
    name, n_rows, columns = summary
    types = declared or [""] * len(columns)
    return [
        Argument(name, len(columns), at, n_rows, is_head, types[at], kind, frozenset(ids), *bounds)
        for at, (kind, ids, *bounds) in enumerate(columns)
    ]


@dataclass(eq=False)
class Type:
    arguments: list[Argument] = field(default_factory=list)
    values: set[int] = field(default_factory=set)
    name: str = ""

    @property
    def is_numeric(self) -> bool:
        return all(each.kind != "symbol" for each in self.arguments)

    @property
    def is_head(self) -> bool:
        return any(each.is_head for each in self.arguments)

    @property
    def is_example(self) -> bool:
        """Whether a value is as good as an example's name, so that no rule should hold it."""
        return any(each.is_head and each.position == 0 for each in self.arguments)

    @property
    def is_few(self) -> bool:
        """Whether its values recur enough for a rule to name one."""
        most = _MOST_NUMERIC_CONSTANTS if self.is_numeric else _MOST_CONSTANTS
        rows = max(each.n_rows for each in self.arguments)
        is_exact = all(each.kind != "number" for each in self.arguments)
        return is_exact and len(self.values) <= min(most, rows / 2)

    @property
    def has_thresholds(self) -> bool:
        return self.is_numeric and not self.is_thing and (len(self.values) > 3 or not self.is_few)

    @property
    def is_thing(self) -> bool:
        """Whether its values name things, which rules pass from one literal to the next."""
        own = [each for each in self.arguments if not each.partner]
        if len(own) == 1 and not own[0].is_head:
            return False
        if any(each.kind == "number" for each in own):
            return False
        return not self.is_few or any(each.is_subject for each in own)

    def overlap(self, new: Argument) -> float:
        """Small numbers coincide by chance, so a measurement needs more to join identifiers."""
        shared = len(new.values & self.values) / min(len(new.values), len(self.values))
        if shared < _LEAST_OVERLAP or (new.kind == "symbol") == self.is_numeric:
            return 0
        if new.kind == "symbol":
            return shared
        first = self.arguments[0]
        if "number" in (new.kind, first.kind) or not first.is_subject:
            return 0
        least = min(each.least for each in self.arguments)
        most = max(each.most for each in self.arguments)
        is_alike = new.values <= self.values and new.most - new.least >= _LEAST_SPAN * (
            most - least
        )
        jaccard = len(new.values & self.values) / len(new.values | self.values)
        return jaccard if new.is_subject or is_alike else 0


def group(arguments: Iterable[Argument]) -> dict[Argument, Type]:
    """Declared types are kept, and never merged with each other."""
    types: list[Type] = []

    def order(argument: Argument) -> tuple[bool, bool, bool]:
        return not argument.declared, argument.partner is not None, not argument.is_subject

    for new in sorted(arguments, key=order):
        if new.declared:
            fits = [each for each in types if each.name == new.declared]
        elif new.partner:
            fits = [each for each in types if new.partner in each.arguments]
        else:
            overlaps = {each: each.overlap(new) for each in types}
            fits = sorted(filter(overlaps.get, types), key=lambda each: -overlaps[each])
        if not fits:
            types.append(Type(name=new.declared))
        chosen = fits[0] if fits else types[-1]
        for other in fits[1:] if new.kind == "symbol" else ():
            if not (other.name and chosen.name):
                chosen.arguments += other.arguments
                chosen.values |= other.values
                chosen.name = chosen.name or other.name
                types.remove(other)
        chosen.arguments.append(new)
        chosen.values |= new.values
    return {argument: each for each in types for argument in each.arguments}


def is_type_predicate(argument: Argument, own: Type) -> bool:
    """Whether it just lists the type, and so tells no two values apart."""
    return argument.arity == 1 and not argument.is_head and argument.values == own.values


def name_types(types: Iterable[Type], taken: Iterable[str]) -> None:
    """After a predicate that lists the values, or else one that gives them."""
    used = Counter(set(taken))
    for each in types:
        if not each.name:
            listing = [one for one in each.arguments if is_type_predicate(one, each)]
            giving = [one for one in each.arguments if one.position == 1 and one.arity == 2]
            first = (listing or giving or each.arguments)[0]
            base = first.predicate.removeprefix("has_")
            if not listing and (each.is_head or not giving):
                base = "thing" if each.is_head else f"{base}_{first.position + 1}"
            base = f"{base}_type" if base in _OPERATORS else base
            used[base] += 1
            each.name = base if used[base] == 1 else f"{base}{used[base]}"
