"""Popper's `bias.pl` as modes and settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.logic.modes import ANY_TYPE, CONSTANT, INPUT, OUTPUT
from ilpbridge.logic.terms import Compound
from ilpbridge.solvers.bias import Grounded, UserProgram, Value
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.bias import Bias, constrains_hypotheses
from ilpbridge.task.settings import UNLIMITED, Assignment, Settings

_DIRECTIVES = {
    *(("head_pred", 2), ("body_pred", 2), ("type", 2), ("direction", 2), ("constants", 2)),
    *(("max_vars", 1), ("max_body", 1), ("max_clauses", 1)),
    *(("enable_recursion", 0), ("enable_pi", 0), ("non_datalog", 0)),
}
_SIGNS: dict[Value, str] = {"in": INPUT, "out": OUTPUT}
_INVENTED_PER_ARITY, _MAX_INVENTED_ARITY = 2, 3
_DEFAULT_SLOTS = 3


@dataclass(frozen=True, slots=True)
class _Predicate:
    name: str
    types: tuple[str | None, ...]
    signs: str | None

    def mode(self, signs: str) -> Compound | str:
        marked = zip(signs, self.types, strict=True)
        args = tuple(Compound(sign, (name or ANY_TYPE,)) for sign, name in marked)
        return Compound(self.name, args) if args else self.name


def directive_place(path: Path, *words: str) -> Place:
    """The first line that starts with a directive and its first argument."""
    start = "(".join(words)
    lines = path.read_text("utf-8-sig", errors="replace").replace(" ", "").splitlines()
    return Place(path, next((n for n, line in enumerate(lines, 1) if line.startswith(start)), 0))


class PopperBias:
    def __init__(self, path: Path, prolog: Prolog) -> None:
        self._prolog, self._place = prolog, Place(path)
        self._program = UserProgram(path)
        self._said: Grounded = self._program.ground()
        self._types = self._tuples("type")
        self._directions = self._tuples("direction")
        heads = self._predicates("head_pred")
        if len(heads) != 1:
            problem = f"the bias must name one predicate to learn, and names {len(heads)}"
            raise InputError("bias", problem, "write it as in `head_pred(f, 2).`", self._place)
        self._head, self._body = heads[0], self._predicates("body_pred")
        self.is_datalog = not self._has("non_datalog")
        self.is_recursive = self._has("enable_recursion")
        self._invented: list[_Predicate] = []
        self._body = [each for each in self._body if each != self._head]
        self._modes: list[Compound] = []
        self._name_unused()

    @property
    def invented(self) -> list[str]:
        return [f"{each.name}/{len(each.types)}" for each in self._invented]

    def _has(self, flag: str) -> bool:
        return bool(self._said.facts(flag, 0))

    def _tuples(self, directive: str) -> dict[tuple[str, int], tuple[Value, ...]]:
        """`(t)` is not a tuple to clingo, but is what a user means by `(t,)`."""
        said = self._said.facts(directive, 2)
        tuples = ((name, own if isinstance(own, tuple) else (own,)) for name, own in said)
        return {(str(name), len(own)): own for name, own in tuples}

    def _predicates(self, directive: str) -> list[_Predicate]:
        predicates = []
        for name, arity in self._said.facts(directive, 2):
            if not isinstance(name, str) or not isinstance(arity, int) or arity < 0:
                problem = f"`{directive}({name}, {arity})` is not a name and an arity"
                raise InputError(
                    "bias", problem, f"write it as in `{directive}(p, 2).`", self._place
                )
            types = self._declared(self._types, "type", name, arity)
            directions = self._declared(self._directions, "direction", name, arity)
            if directions and not set(directions) <= _SIGNS.keys():
                problem = f"a direction of `{name}` is neither `in` nor `out`"
                raise InputError("bias", problem, "correct it", self._place_of("direction", name))
            signs = None if directions is None else "".join(_SIGNS[each] for each in directions)
            names = tuple(map(str, types)) if types else (None,) * arity
            predicates.append(_Predicate(name, names, signs))
        return predicates

    def _declared(
        self, said: dict[tuple[str, int], tuple[Value, ...]], directive: str, name: str, arity: int
    ) -> tuple[Value, ...] | None:
        if (name, arity) not in said:
            known = self._said.facts("head_pred", 2) + self._said.facts("body_pred", 2)
            for other in said:
                if other[0] == name and other not in known:
                    problem = f"the {directive} of `{name}/{arity}` has {other[1]} arguments"
                    raise InputError(
                        "bias", problem, f"give it {arity}", self._place_of(directive, name)
                    )
        return said.get((name, arity))

    def _place_of(self, *words: str) -> Place:
        return directive_place(self._place.path, *words)

    def _inventions(self) -> Iterator[_Predicate]:
        widest = max(len(each.types) for each in (self._head, *self._body))
        taken = {each.name for each in (self._head, *self._body)}
        taken.update(self._prolog.ask("predicate_names"))
        names = (name for number in range(1, 1000) if (name := f"inv{number}") not in taken)
        for name, _ in zip(names, range(_INVENTED_PER_ARITY), strict=False):
            for arity in range(1, 1 + min(widest, _MAX_INVENTED_ARITY)):
                yield _Predicate(name, (None,) * arity, None)

    def _name_unused(self) -> None:
        """A fact that no rule reads is a setting that we do not know, or a slip of the pen."""
        for name, arity in self._said.signatures:
            if (
                (name, arity) not in {*_DIRECTIVES, ("violated", 0)}
                and self._program.only_states(name)
                and self._said.facts(name, arity)
            ):
                message = f"`{name}/{arity}` is not a directive, and no rule of the bias uses it"
                self._prolog.notify(
                    Diagnostic("warning", "unused-setting", message, "", self._place_of(name))
                )

    def assignments(self) -> list[Assignment]:
        return [
            Assignment(name, value, self._place_of(name))
            for name in ("max_vars", "max_body", "max_clauses")
            for (value,) in self._said.facts(name, 1)
        ]

    def declare_modes(self) -> None:
        """To be called once the background is loaded, since invented names must avoid its own."""
        if self._has("enable_pi"):
            self._invented = list(self._inventions())
        if self.is_recursive and not self._directions:
            message = "without directions, recursion over lists or numbers is slow to find"
            fix = "declare them, as in `direction(tail, (in, out)).`"
            self._prolog.notify(Diagnostic("note", "no-directions", message, fix, self._place))
        head, arity = self._head, len(self._head.types)
        self._declare("modeh", head, head.signs or INPUT * arity)
        for each in self._invented:
            self._declare("modeh", each, INPUT * len(each.types))
        for each in (*[head] * self.is_recursive, *self._invented):
            self._declare("modeb", each, each.signs or OUTPUT * len(each.types))
        constants = self._said.facts("constants", 2)
        for each in self._body:
            # Without directions: as a call with any arguments, and as a test that waits for all.
            ways = (
                [each.signs] if each.signs else [sign * len(each.types) for sign in (OUTPUT, INPUT)]
            )
            for signs in dict.fromkeys(ways):
                self._declare("modeb", each, signs)
                for slot in range(len(signs)):
                    if (each.name, slot + 1) in constants:
                        self._declare("modeb", each, signs[:slot] + CONSTANT + signs[slot + 1 :])
        for name, position in constants:
            if not any(
                name == p.name and position in range(1, 1 + len(p.types)) for p in self._body
            ):
                problem = f"`constants({name}, {position})` names no argument of a body predicate"
                fix = "give a `body_pred` and a position, counted from 1"
                raise InputError("bias", problem, fix, self._place_of("constants", str(name)))
        self._prolog.run("declare_all", self._modes, Compound("at", (str(self._place.path), 0, 0)))

    def _declare(self, role: str, predicate: _Predicate, signs: str) -> None:
        self._modes.append(Compound(role, ("*", predicate.mode(signs))))

    def n_slots(self, settings: Settings) -> int:
        """How many clauses of a recursive program the bias is asked about together."""
        if not self.is_recursive:
            return 1
        return _DEFAULT_SLOTS if settings.max_clauses == UNLIMITED else settings.max_clauses

    def constraints(self, settings: Settings, n_slots: int) -> Bias | None:
        if not constrains_hypotheses(self._program):
            return None
        usable = [
            (each.name, each.types) for each in (*self._body, *[self._head] * self.is_recursive)
        ]
        head = self._head.name, self._head.types
        return Bias(
            self._program, head, usable, settings.max_vars, settings.clauselength - 1, n_slots
        )
