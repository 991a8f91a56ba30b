"""Modes for predicates that have none. The examples' labels play no part."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ilpbridge.diagnostics import Diagnostic, InputError, some
from ilpbridge.logic.modes import CONSTANT, INPUT, OUTPUT
from ilpbridge.logic.terms import Compound, Term, encode
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.argument_types import (
    Argument,
    Type,
    arguments_from,
    group,
    is_type_predicate,
    name_types,
)
from ilpbridge.task.examples import ExampleFiles, training_files
from ilpbridge.task.locate import Location
from ilpbridge.task.mode_text import BACK_RECALL, COMPARISONS, PARTS_RECALL, Key, Marked
from ilpbridge.task.settings import Settings

_MOST_PROBES = 2000
_MOST_NAMED = 8


@dataclass(frozen=True, slots=True)
class InferredMode:
    declaration: str
    recall: int
    name: str
    arguments: tuple[Marked, ...]

    @property
    def key(self) -> Key:
        return self.name, len(self.arguments)

    @property
    def term(self) -> Term:
        goal = Compound(self.name, tuple(Compound(sign, (name,)) for sign, name in self.arguments))
        return Compound(self.declaration, (self.recall, goal))


@dataclass(frozen=True, slots=True)
class Inferred:
    modes: list[InferredMode] = field(default_factory=list)
    determinations: list[tuple[Key, Key]] = field(default_factory=list)


def infer_modes(
    prolog: Prolog, location: Location, settings: Settings, other_examples: ExampleFiles = ()
) -> Inferred:
    """Declare the modes that a loaded task lacks, and return them.

    With no head mode, the examples' predicates get one. With no body mode, every predicate of the
    background gets some; otherwise only those in the files that the setting `infer_modes` names.
    `other_examples` are surveyed only if the task has no files of its own.
    """
    declared: dict[str, dict[Key, list[str]]] = {"head": {}, "body": {}}
    for role, name, types in prolog.ask("declared_signatures"):
        declared[role].setdefault((name, len(types)), types)
    heads, bodies = declared["head"], declared["body"]
    is_bare = not bodies and settings.refine != "user"
    if heads and not is_bare and not settings.infer_modes:
        return Inferred()
    main, files = location.main, training_files(location, settings) or other_examples
    examples = {
        (summary[0], len(summary[2])): summary
        for summary in prolog.ask("survey_examples", [str(path) for _, path in files])
    }
    targets = [key for key in examples if key in heads or not heads]
    if not targets:
        return Inferred()
    arguments = {key: arguments_from(examples[key], True, heads.get(key)) for key in targets}
    wanted = _survey(prolog, arguments, bodies, _named_files(location, settings), is_bare)
    types = group(each for own in arguments.values() for each in own)
    taken = [name for own in (*heads.values(), *bodies.values()) for name in own]
    name_types(dict.fromkeys(types.values()), taken)

    modes = [_head_mode(arguments[key], types, settings) for key in targets if not heads]
    for key in wanted:
        if key in arguments and key not in bodies:
            modes += _body_modes(arguments[key], types, wanted[key])
    modes = list(dict.fromkeys(modes))
    used = [mode.key for mode in modes if mode.declaration == "modeb"]
    used += [key for key in wanted if key in bodies]
    if is_bare and prolog.ask("determinations"):  # the task has chosen its predicates
        used = [key for key in used if key[0] in COMPARISONS]
    found = Inferred(modes, [(head, body) for head in targets for body in dict.fromkeys(used)])
    _declare(prolog, main, found)
    _tell(prolog, modes, [key for key in wanted if key not in bodies])
    return found


def _named_files(location: Location, settings: Settings) -> list[str]:
    found = []
    for name in settings.infer_modes:
        paths = (location.named(name), location.named(f"{name}.pl"))
        if (path := next(filter(Path.is_file, paths), None)) is None:
            problem = f"cannot find the file `{name}` that `infer_modes` names"
            fix = "correct or remove the setting"
            raise InputError("missing-file", problem, fix, settings.given["infer_modes"])
        found.append(str(path))
    return found


def _survey(
    prolog: Prolog,
    arguments: dict[Key, list[Argument]],
    bodies: dict[Key, list[str]],
    files: list[str],
    is_bare: bool,
) -> dict[Key, bool]:
    """Add the background's arguments. For each predicate in want of modes: has it listed them?"""
    wanted: dict[Key, bool] = {}
    for name, arity, is_in_files, summary in prolog.ask("survey_background", files):
        if (key := (name, arity)) not in arguments:
            if is_bare or is_in_files == "true":
                wanted[key] = summary != "none"
            if summary != "none":
                arguments[key] = arguments_from(summary, False, bodies.get(key))
    known = list(dict.fromkeys(group(each for own in arguments.values() for each in own).values()))
    for key in wanted:
        if key not in arguments and key not in bodies and (found := _probe(prolog, key, known)):
            arguments[key] = found
    return wanted


def _probe(prolog: Prolog, key: Key, known: list[Type]) -> list[Argument]:
    """For a rule that answers only when given its first argument: the type that suits it best."""
    best, found = (False, False, 0.0), []
    for each in known:
        ids = sorted(each.values)[:: 1 + len(each.values) // _MOST_PROBES]
        if (summary := prolog.ask("survey_calls", *key, ids)) == "none":
            continue
        first, *rest = arguments_from(summary, False, None)
        share = len(first.values) / len(ids)
        is_echo = bool(rest) and all(other.values == first.values for other in rest)
        if not is_echo and (fit := (share < 1 or bool(rest), each.is_thing, share)) > best:
            best, found = fit, [replace(first, partner=each.arguments[0]), *rest]
    return found


def _head_mode(
    own: list[Argument], types: dict[Argument, Type], settings: Settings
) -> InferredMode:
    def sign(argument: Argument) -> str:
        is_class = argument.position + 1 == settings.dependent
        is_alone = len(types[argument].arguments) == 1 and types[argument].is_few
        return CONSTANT if is_class or is_alone else INPUT

    marked = tuple((sign(each), types[each].name) for each in own)
    return InferredMode("modeh", 1, own[0].predicate, marked)


def _body_modes(
    own: list[Argument], types: dict[Argument, Type], is_listed: bool
) -> Iterator[InferredMode]:
    """One for each thing as the input, with no, each and all of the constants named."""
    if is_type_predicate(own[0], types[own[0]]):
        return
    inputs = [each for each in own if types[each].is_thing] if is_listed else own[:1]
    for given in inputs:
        others = [each for each in own if each is not given]
        few = [each for each in others if types[each].is_few and not types[each].is_example]
        plain = [each for each in few if not (types[each].is_thing or types[each].has_thresholds)]
        recall = PARTS_RECALL if given is inputs[0] or types[given].is_head else BACK_RECALL
        recall = 1 if len(given.values) == given.n_rows else recall
        choices = [plain, *([each] for each in few)]
        for named in choices:
            signs = {given: INPUT} | dict.fromkeys(named, CONSTANT)
            marked = tuple((signs.get(each, OUTPUT), types[each].name) for each in own)
            yield InferredMode("modeb", recall, given.predicate, marked)
        for kind in (types[each] for each in others):
            if kind.has_thresholds:
                for name in COMPARISONS:
                    yield InferredMode(
                        "modeb", 1, name, ((INPUT, kind.name), (CONSTANT, kind.name))
                    )


def _declare(prolog: Prolog, main: Path, found: Inferred) -> None:
    goals = [mode.term for mode in found.modes]
    goals += [
        Compound("determination", (Compound("/", head), Compound("/", body)))
        for head, body in found.determinations
    ]
    prolog.run("declare_all", goals, Compound("at", (str(main), 0, 0)))


def _tell(prolog: Prolog, modes: list[InferredMode], wanted: list[Key]) -> None:
    def listed(keys: list[Key]) -> str:
        return some([f"{encode(name)}/{arity}" for name, arity in keys], _MOST_NAMED)

    keys = list(dict.fromkeys(mode.key for mode in modes if mode.name not in COMPARISONS))
    if keys:
        fix = "`ilpbridge init FOLDER --from TASK` writes them out for editing"
        message = f"modes are inferred for {listed(keys)}"
        prolog.notify(Diagnostic("note", "inferred-modes", message, fix))
    if left := [key for key in wanted if key not in keys]:
        message = f"no mode is inferred for {listed(left)}, which tell no known values apart"
        fix = "to use one in rules, declare it with `modeb`"
        prolog.notify(Diagnostic("note", "no-inferred-mode", message, fix))
