"""From declared modes and determinations to the hypothesis language."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.logic.modes import CONSTANT, INPUT, OUTPUT, Head, Language, Mode, Relation
from ilpbridge.solvers.prolog import Prolog, place_from
from ilpbridge.task.settings import Settings

MAX_HEAD_OUTPUTS = 62
_NEGATIONS = {"not/1", "\\+/1"}


class Declared(NamedTuple):
    number: int
    role: str
    template: int
    name: str
    negated: bool
    signs: str
    types: tuple[str, ...]
    place: Place | None
    repeated: tuple[int, ...]


def read_modes(prolog: Prolog, main: Path) -> list[Declared]:
    modes = [
        Declared(
            *row, negated == "true", "".join(signs), tuple(types), place_from(place), (*twice,)
        )  # type: ignore[call-arg]
        for *row, negated, signs, types, place, twice in prolog.ask("read_modes")
    ]
    if not any(mode.role == "head" for mode in modes):
        raise InputError(
            "no-head-mode",
            "the task does not say which predicate to learn",
            "declare it, as in `:- modeh(1, active(+drug)).`",
            Place(main),
        )
    return modes


def with_constant_target(
    prolog: Prolog, declared: list[Declared], settings: Settings
) -> list[Declared]:
    """A numeric or hierarchical target is a `#` slot, whichever sign it was given."""

    def adjusted(mode: Declared) -> Declared:
        slot = prolog.ask("slot_of_argument", mode.template, settings.dependent)
        if slot < 0:
            problem = f"argument {settings.dependent} is the target, but here it has no type"
            raise InputError("bad-mode", problem, "write it as `#value`", mode.place)
        return mode._replace(signs=mode.signs[:slot] + CONSTANT + mode.signs[slot + 1 :])

    return [adjusted(mode) if mode.role == "head" else mode for mode in declared]


def build_language(
    prolog: Prolog, declared: list[Declared], targets: Collection[str], dialect: str
) -> Language:
    """`targets` names the predicates that have examples."""
    head_modes = [mode for mode in declared if mode.role == "head" and mode.name in targets]
    allowed = _determined(prolog, declared, head_modes, dialect)
    used = [mode for mode in declared if any(mode in body for body in allowed)]
    templates = sorted({mode.template for mode in used})
    found = prolog.ask("analyse", templates, [mode.template for mode in head_modes])
    traits = dict(zip(templates, map(frozenset[str], found), strict=True))

    relations: dict[object, Relation] = {}
    modes: dict[int, Mode] = {}
    for mode in used:
        if "undefined" in traits[mode.template]:
            prolog.notify(_undefined(mode))
            continue
        relation = Relation(
            mode.template, mode.name, mode.types, len(relations), repeated=mode.repeated
        )
        constants = tuple(sign == CONSTANT for sign in mode.signs)
        key = (mode.template, mode.types, constants, mode.signs * (dialect == "popper"))
        relation = relations.setdefault(key, replace(relation, traits=traits[mode.template]))
        modes[mode.number] = Mode(mode.number, relation, mode.signs)
    for mode, type_name in _unreachable(head_modes, used):
        message = f"nothing gives a value of the type `{type_name}`, which `{mode.name}` needs"
        fix = "check the type's spelling, or add a mode with it as an output"
        if dialect != "popper":  # a Popper bias often lists more than a task needs
            prolog.notify(Diagnostic("warning", "unreachable-mode", message, fix, mode.place))
    prolog.run("prepare_saturation", list(modes), dialect)

    heads: list[Head] = []
    for mode, body in zip(head_modes, allowed, strict=True):
        if mode.signs.count(OUTPUT) > MAX_HEAD_OUTPUTS:
            problem = f"a head may have at most {MAX_HEAD_OUTPUTS} outputs"
            raise InputError("bad-mode", problem, "make some of them inputs", mode.place)
        own = Mode(mode.number, Relation(mode.template, mode.name, mode.types), mode.signs)
        usable = tuple(modes[each.number] for each in body if each.number in modes)
        heads.append(Head(own, heads[-1].columns.stop if heads else 0, usable))
    return Language(tuple(heads), tuple(relations.values()), modes)


def _determined(
    prolog: Prolog, declared: list[Declared], heads: list[Declared], dialect: str
) -> list[list[Declared]]:
    """The body modes of each head mode."""
    body = [mode for mode in declared if mode.role == "body"]
    determinations: dict[str, set[str]] = {}
    for target, name in prolog.ask("determinations"):
        determinations.setdefault(target, set()).add(name)

    def allows(names: set[str] | None, mode: Declared) -> bool:
        return names is None or mode.name in names or (mode.negated and bool(names & _NEGATIONS))

    allowed = [[mode for mode in body if allows(determinations.get(h.name), mode)] for h in heads]
    targets = {head.name for head in heads}
    if dialect == "aleph" and not prolog.unseen:  # a task that we made is as we meant it
        for name in sorted(targets - determinations.keys()):
            message = f"`{name}` has no determinations, so they are derived from the body modes"
            prolog.notify(Diagnostic("note", "derived-determinations", message))
    known = {mode.name for mode in body} | _NEGATIONS
    if strays := sorted(set[str]().union(*determinations.values()) - known):
        names = ", ".join(f"`{name}`" for name in strays)
        message = f"determinations without a body mode are not used: {names}"
        prolog.notify(Diagnostic("note", "unused-determination", message))
    left_out = [m for m in body if m.name not in targets and not any(m in each for each in allowed)]
    if left_out:
        names = ", ".join(dict.fromkeys(f"`{mode.name}`" for mode in left_out))
        message = f"modes without a determination are not used: {names}"
        fix = f"to use one, add `:- determination({heads[0].name}, {left_out[0].name}).`"
        prolog.notify(Diagnostic("note", "unused-mode", message, fix, left_out[0].place))
    return allowed


def _unreachable(heads: list[Declared], body: list[Declared]) -> list[tuple[Declared, str]]:
    """Each mode that can never be called, with a type that it lacks."""

    def marked(mode: Declared, sign: str) -> set[str]:
        return {name for own, name in zip(mode.signs, mode.types, strict=True) if own == sign}

    known = set[str]().union(*(marked(head, INPUT) for head in heads))
    for _ in body:
        given = [marked(mode, OUTPUT) for mode in body if marked(mode, INPUT) <= known]
        if known.issuperset(set[str]().union(*given)):
            break
        known.update(*given)
    # One of several modes for a predicate may well be spare.
    callable_names = {mode.name for mode in body if marked(mode, INPUT) <= known}
    return [(m, min(marked(m, INPUT) - known)) for m in body if m.name not in callable_names]


def _undefined(mode: Declared) -> Diagnostic:
    return Diagnostic(
        "warning",
        "undefined-predicate",
        f"`{mode.name}` is declared for rule bodies but not defined, so it is not used",
        "define it in the background, or check its name and number of arguments",
        mode.place,
    )
