"""Clauses from their text, in the task's own relations where they keep to its modes.

Any other literal gets a relation of its own, which only Prolog can prove.
"""

from collections.abc import Hashable, Iterable
from pathlib import Path

from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import CONSTANT, INPUT, Language, Mode, Relation
from ilpbridge.task.task import Task

# A template and its arguments, as `prolog/theory.pl` gives them.
Coding = list[int]
# The mode for each shape of literal so far: a wide table has thousands to try.
_Chosen = dict[Hashable, Mode | None]


def read_clauses(task: Task, text: str, path: Path) -> list[tuple[int, Clause]]:
    """Each clause, with the number of its first line."""
    read = task.prolog.parse("read_theory", text, path)
    clauses = decoded_clauses(task.language, (literals for _, literals in read))
    return [(line, clause) for (line, _), clause in zip(read, clauses, strict=True)]


def decoded_clauses(language: Language, clauses: Iterable[list[list[Coding]]]) -> list[Clause]:
    chosen: _Chosen = {}
    return [_decoded(language, literals, chosen) for literals in clauses]


def _decoded(language: Language, literals: list[list[Coding]], chosen: _Chosen) -> Clause:
    types: dict[int, str] = {}
    heads = {head.mode: head for head in language.heads}
    mode, head = _literal(literals[0], heads, set(), types, {}, is_head=True)
    numbers: dict[int, int] = {}
    bound = set(head.variables)
    if mode is not None:
        bound = {head.args[slot] for slot in mode.slots(INPUT)}
        for arg, column in zip(head.args, heads[mode].columns, strict=True):
            numbers.setdefault(arg, column)
    body = []
    for codings in literals[1:]:
        body.append(
            _literal(codings, language.modes.values(), bound, types, chosen, is_head=False)[1]
        )
        bound.update(body[-1].variables)

    def renumbered(literal: Literal) -> Literal:
        first = language.n_columns
        args = (a if a < 0 else numbers.setdefault(a, first + len(numbers)) for a in literal.args)
        return Literal(literal.relation, tuple(args))

    return Clause(renumbered(head), tuple(map(renumbered, body)))


def _literal(
    codings: list[Coding],
    modes: Iterable[Mode],
    bound: set[int],
    types: dict[int, str],
    chosen: _Chosen,
    *,
    is_head: bool,
) -> tuple[Mode | None, Literal]:
    """By the mode that can be called here and fits best. Adds its variables to `types`."""
    args_of = {template: tuple(args) for template, *args in codings}

    def can_call(mode: Mode) -> bool:
        args = args_of.get(mode.relation.template)
        if args is None:
            return False
        return is_head or all(args[slot] < 0 or args[slot] in bound for slot in mode.slots(INPUT))

    def misfits(mode: Mode) -> int:
        slots = zip(args_of[mode.relation.template], mode.signs, mode.relation.types, strict=True)
        return sum(
            ((arg < 0) != (sign == CONSTANT)) + (types.get(arg, name) != name)
            for arg, sign, name in slots
        )

    shape = tuple(
        (template, *(None if arg < 0 else (arg in bound, types.get(arg)) for arg in args))
        for template, *args in codings[:-1]
    )
    if shape not in chosen:
        chosen[shape] = min(filter(can_call, modes), key=misfits, default=None)
    if (mode := chosen[shape]) is None:
        template, *args = codings[-1]
        return None, Literal(Relation(template), tuple(args))
    literal = Literal(mode.relation, args_of[mode.relation.template])
    for arg, name in zip(literal.args, mode.relation.types, strict=True):
        if arg >= 0:
            types.setdefault(arg, name)
    return mode, literal
