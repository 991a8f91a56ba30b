"""A user's clingo program: the facts that it derives, and the models that it allows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias

import clingo
from clingo import ast

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text

Value: TypeAlias = "int | str | tuple[Value, ...]"
Atom: TypeAlias = tuple[str, tuple[Value, ...]]
VIOLATED: Atom = ("violated", ())
MAX_RULES = 500_000
_ODD_CHARACTER = re.compile(r"[^\x01-\x7f]")
_MESSAGE = re.compile(r"<\w+>:(\d+):(\d+)[-\d:]*: error: (.*)")


def _value(symbol: clingo.Symbol) -> Value:
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    if symbol.type == clingo.SymbolType.Function and not symbol.name:
        return tuple(map(_value, symbol.arguments))
    return str(symbol)


def _symbol(value: Value) -> clingo.Symbol:
    if isinstance(value, int):
        return clingo.Number(value)
    if isinstance(value, tuple):
        return clingo.Tuple_(list(map(_symbol, value)))
    return clingo.Function(value) if re.fullmatch(r"_*[a-z][\w']*", value) else clingo.String(value)


def _atom(atom: Atom) -> clingo.Symbol:
    return clingo.Function(atom[0], list(map(_symbol, atom[1])))


class _Counter(clingo.Observer):
    """Nothing else can stop a grounding that has no end."""

    _n_rules = 0

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._n_rules += 1
        if self._n_rules > MAX_RULES:
            raise RuntimeError(f"over {MAX_RULES:,} facts and rules; one may count up without end")


class UserProgram:
    """A constraint in it derives `violated`, so that models can be asked for either way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._messages: list[str] = []
        self._statements: list[ast.AST] = []
        text = read_text(path, "bias", "check the path and its permissions", errors="replace")
        try:
            # clingo ends the process if its message quotes half a character, and stops at a NUL.
            if _ODD_CHARACTER.search(text):
                ast.parse_string(_ODD_CHARACTER.sub("`", text), lambda _: None, logger=self._log)
            ast.parse_string(text.replace("\0", " "), self._keep, logger=self._log)
        except RuntimeError as error:
            raise self._error(error) from None
        self._text = re.sub(r"%\*(?s:.*?)\*%|%.*", "", text)

    def _log(self, _code: clingo.MessageCode, message: str) -> None:
        self._messages.append(message)

    def _keep(self, statement: ast.AST) -> None:
        if (
            statement.ast_type == ast.ASTType.Rule
            and statement.body
            and str(statement.head) == "#false"
        ):
            violated = ast.SymbolicAtom(ast.SymbolicTerm(statement.location, _atom(VIOLATED)))
            statement = statement.update(head=ast.Literal(statement.location, 0, violated))
        self._statements.append(statement)

    def _error(self, error: RuntimeError) -> InputError:
        found = _MESSAGE.search("\n".join([*self._messages, str(error)]))
        place = Place(self.path, int(found[1]), int(found[2])) if found else Place(self.path)
        cause = (found[3] if found else str(error)).removesuffix(" in:")
        cause = re.sub("`+$", "character", cause)
        fix = "the bias is a clingo program: end each rule with a full stop, bind each variable,"
        fix += ' and write odd names as in "Big-P"'
        return InputError("bias", cause, fix, place)

    def mentions(self, names: Iterable[str]) -> bool:
        return re.search(rf"\b(?:{'|'.join(names)})\(", self._text) is not None

    def only_states(self, name: str) -> bool:
        """Whether the name begins statements, and stands nowhere else."""
        return not re.search(rf"[^.\s]\s*\b{name}\b", self._text)

    def ground(
        self,
        encoding: str | None = None,
        facts: Iterable[Atom] = (),
        parts: Mapping[str, int] | None = None,
    ) -> "Grounded":
        """The program with one of our encodings, its facts, and its parts with their argument."""
        control = clingo.Control(["--warn=none"], logger=self._log)
        if not encoding:
            control.register_observer(_Counter())
        try:
            with ast.ProgramBuilder(control) as builder:
                for statement in self._statements:
                    builder.add(statement)
            if encoding:
                control.load(str(files("ilpbridge") / "asp" / f"{encoding}.lp"))
            with control.backend() as backend:
                for fact in facts:
                    backend.add_rule([backend.add_atom(_atom(fact))])
            extra = [(name, [clingo.Number(number)]) for name, number in (parts or {}).items()]
            control.ground([("base", []), *extra])
        except RuntimeError as error:
            raise self._error(error) from None
        return Grounded(control)


class Grounded:
    def __init__(self, control: clingo.Control) -> None:
        self._control = control

    @property
    def signatures(self) -> list[tuple[str, int]]:
        return [(name, arity) for name, arity, _ in self._control.symbolic_atoms.signatures]

    def facts(self, name: str, arity: int) -> list[tuple[Value, ...]]:
        atoms = self._control.symbolic_atoms.by_signature(name, arity)
        return [tuple(map(_value, atom.symbol.arguments)) for atom in atoms if atom.is_fact]

    def literals(self, name: str, arity: int) -> dict[tuple[Value, ...], int]:
        """The solver's number for each atom that may hold."""
        atoms = self._control.symbolic_atoms.by_signature(name, arity)
        return {tuple(map(_value, atom.symbol.arguments)): atom.literal for atom in atoms}

    def is_satisfiable(self, assumed: Sequence[int]) -> bool:
        """A negative number assumes that its atom is false."""
        return bool(self._control.solve(assumptions=assumed).satisfiable)

    def conflict(self, assumed: Sequence[int]) -> frozenset[int] | None:
        """Some of the assumptions that cannot hold together, if they cannot."""
        cores: list[Sequence[int]] = []
        self._control.solve(assumptions=assumed, on_core=cores.append)
        return frozenset(cores[0]) if cores else None
