"""The hypothesis language: which literals a clause may hold, and how they connect."""

from dataclasses import dataclass, field
from functools import cached_property

INPUT, OUTPUT, CONSTANT = "+", "-", "#"
ANY_TYPE = "_"


@dataclass(frozen=True, slots=True, eq=False)
class Relation:
    """A goal with typed slots, shared by the modes that differ only in direction.

    `template` is Prolog's number for the goal. `index` is the relation's place in
    `Language.relations`, and -1 for a head or a goal that a hook made up.
    `traits` are listed in `prolog/analyse.pl`. The goal holds its `repeated` slots more than once.
    """

    template: int
    name: str = ""
    types: tuple[str, ...] = ()
    index: int = -1
    traits: frozenset[str] = frozenset()
    repeated: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Mode:
    """One way to call a relation. `signs` has a `+`, `-` or `#` for each slot.

    A query holds at most `max_uses` literals from the modes of one `family`, which are those
    that one declaration gave. With 0 the mode is no step by itself: it serves a lookahead, the
    root query or `Language.differs`, whose literals are not counted.
    With `lists_constants`, the `#` slots take what `Task.constants` gives, and otherwise
    values from the data. The new variable in each of the `distinct` slots must differ from
    every earlier one of its type.
    """

    number: int
    relation: Relation
    signs: str
    max_uses: int | None = None
    family: int = -1
    lists_constants: bool = False
    distinct: tuple[int, ...] = ()

    def slots(self, sign: str) -> list[int]:
        return [slot for slot, own in enumerate(self.signs) if own == sign]


@dataclass(frozen=True, slots=True)
class Lookahead:
    """A literal of `first` may be followed, in the same step, by one of `then`.

    For each slot of `then`, `shared` has the slot of `first` whose argument it repeats, or -1.
    """

    first: Relation
    then: Mode
    shared: tuple[int, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """A head mode, with the body modes that may follow it.

    Each slot of each head has a column of its own in the table of examples. A
    head variable is numbered by its column, and body variables come after all
    columns, so that a body means the same whichever clause it is part of.
    Every query starts with the literals of `root`, each a relation and its variables.
    """

    mode: Mode
    first_column: int
    body: tuple[Mode, ...]
    root: tuple[tuple[Relation, tuple[int, ...]], ...] = ()

    @property
    def columns(self) -> range:
        return range(self.first_column, self.first_column + len(self.mode.signs))


@dataclass(frozen=True)
class Language:
    """One step may chain `max_lookahead` lookaheads. `differs` has `\\==` for each type that
    a mode's `distinct` slots need it for.
    """

    heads: tuple[Head, ...]
    relations: tuple[Relation, ...]
    modes: dict[int, Mode] = field(repr=False)
    lookaheads: tuple[Lookahead, ...] = ()
    max_lookahead: int = 0
    differs: dict[str, Relation] = field(default_factory=dict)

    @property
    def n_columns(self) -> int:
        return self.heads[-1].columns.stop

    @cached_property
    def max_arity(self) -> int:
        return max((len(relation.types) for relation in self.relations), default=0)

    @cached_property
    def first_modes(self) -> dict[Relation, Mode]:
        return {mode.relation: mode for mode in reversed(self.modes.values())}

    def has(self, trait: str) -> bool:
        return any(trait in relation.traits for relation in self.relations)
