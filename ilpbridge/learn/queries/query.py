"""A query, and the steps by which it grows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ilpbridge.learn.comparisons import Test
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import ANY_TYPE, Mode, Relation

Body = tuple[Literal, ...]
Variables = tuple[int, ...]


def fits(own: str | None, wanted: str) -> bool:
    """Whether a variable of one type may fill a slot of another."""
    return own is not None and (own == wanted or ANY_TYPE in (own, wanted))


def substituted(body: Iterable[Literal], args: Mapping[int, int]) -> Body:
    return tuple(Literal(relation, tuple(args.get(a, a) for a in own)) for relation, own in body)


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A literal, with any lookahead, that can be added to any query with the right variables.

    Its variables are the head's columns, then the `olds` that the query supplies, then the
    `news`, which have these types, and then the `blanks`, which stand for constants.

    Each solution of `probe` gives the blanks a filling, from the variables in `sources`. If the
    step `is_exact`, those are just the cases that the filling covers. `listed` has some places
    among the blanks with the fillings that they may take. With a `threshold`, the last literal
    is a comparison, the last blank its cut, and the last source the value that is compared.
    """

    number: int
    literals: Body
    modes: tuple[Mode, ...]
    olds: Variables
    news: dict[int, str]
    blanks: Variables
    probe: Body
    sources: Variables
    is_exact: bool
    listed: tuple[tuple[Variables, Collection[tuple[int, ...]]], ...]
    threshold: Test | None
    distinct: tuple[tuple[int, Relation], ...]  # a new variable, and how to say that it differs

    def allows(self, constants: Sequence[int]) -> bool:
        return all(
            tuple([constants[place] for place in places]) in allowed
            for places, allowed in self.listed
        )


class Child(NamedTuple):
    """A step, the query's variables for its `olds`, and the ids of constants for its `blanks`."""

    step: Step
    variables: Variables
    constants: tuple[int, ...] = ()


class Query(NamedTuple):
    """A body, with the type of each variable by its number, and the modes that it has used.

    The first `width` variables are the head's columns. One without a type is not to be used.
    """

    width: int
    body: Body
    types: tuple[str | None, ...]
    modes: tuple[Mode, ...] = ()

    def numbering(self, child: Child) -> dict[int, int]:
        """What each variable of the child's step is in this query. Blanks may stay open."""
        step = child.step
        args = dict(zip(step.olds, child.variables, strict=True))
        args.update(
            (own, new) for new, own in enumerate((*step.news, *step.blanks), len(self.types))
        )
        args.update(zip(step.blanks, [~each for each in child.constants], strict=False))
        return args

    def inequalities(self, step: Step) -> Body:
        """Those that keep the step's `distinct` variables apart from all before them."""
        types = (*self.types, *step.news.values())
        places = ((len(self.types) + list(step.news).index(v), how) for v, how in step.distinct)
        return tuple(
            Literal(relation, (new, old))
            for new, relation in places
            for old in range(new)
            if types[old] == types[new]
        )

    def added(self, child: Child) -> Body:
        """The literals that a child adds."""
        literals = substituted(child.step.literals, self.numbering(child))
        return literals + self.inequalities(child.step) if child.step.distinct else literals

    def plus(self, child: Child) -> "Query":
        types, modes = (*self.types, *child.step.news.values()), self.modes + child.step.modes
        return Query(self.width, self.body + self.added(child), types, modes)

    def may_take(self, step: Step) -> bool:
        """Whether the step keeps within each cap on a mode's uses."""
        return all(
            sum(each.family == mode.family for each in self.modes + step.modes if each.max_uses)
            <= mode.max_uses
            for mode in step.modes
            if mode.max_uses
        )

    def linked(self, variables: Iterable[int]) -> set[int]:
        """These variables and all others in their parts, without the head's."""
        found, n_before = {each for each in variables if each >= self.width}, 0
        while len(found) > n_before:
            n_before = len(found)
            for _, args in self.body:
                if not found.isdisjoint(args):
                    found.update(arg for arg in args if arg >= self.width)
        return found

    def parts(self, variables: Iterable[int]) -> Body:
        """The parts that hold any of these variables. No other literal bears on their values."""
        linked = self.linked(variables)
        return tuple(each for each in self.body if not linked.isdisjoint(each.args))
