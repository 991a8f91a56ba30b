"""One training example: finding it by name, its facts, and its bottom clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ilpbridge.assess.decision import class_names
from ilpbridge.assess.result import RuleResult
from ilpbridge.cover.coverage import Coverage
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.bottom import MAX_BOTTOM, Saturator
from ilpbridge.logic.clauses import Clause, Literal, variable_names
from ilpbridge.logic.modes import INPUT, OUTPUT, Language, Mode
from ilpbridge.logic.terms import Compound, String, Term
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

_NOT_FACTS = {"comparison", "lazy", "recursive"}
_CAPPED = Diagnostic(
    "warning", "bottom-size", "there is too much to list in full", "lower the setting `i`"
)


@dataclass(frozen=True, slots=True)
class Example:
    """`number` counts from 1. With classes, `atom` holds the example's own.

    `index` is Prolog's number for the atom.
    """

    number: int
    atom: str
    label: str
    is_positive: bool
    index: int = field(repr=False)


def list_examples(task: Task, cases: Sequence[int] | None = None) -> list[Example]:
    labels, width, names = task.train.labels, task.atoms_per_case, class_names(task)
    actual = actual_classes(labels, width)
    chosen = np.arange(len(actual)) if cases is None else np.array(cases)
    ids = (chosen * width + (actual[chosen].clip(0) if width > 1 else 0)).tolist()
    atoms = task.prolog.ask("example_lines", ids).split("\n")[:-1]

    def label(case: int) -> str:
        return names[actual[case]] if task.train.kind == "class" else task.train.written(case)

    return [
        Example(case + 1, atom, label(case), bool(labels[index]), index)
        for case, atom, index in zip(chosen.tolist(), atoms, ids, strict=True)
    ]


def find_example(task: Task, name: str) -> Example:
    """By its number, with or without `#`; by its atom; or by that atom's only argument."""
    n_cases = len(task.train.labels) // task.atoms_per_case
    if (digits := name.removeprefix("#")).isdecimal() and len(digits) < 20:
        cases = [int(digits) - 1]
    else:
        ids = task.prolog.ask("examples_named", String(name), task.settings.dependent)
        cases = [index // task.atoms_per_case for index in ids]
    found = [case for case in cases if 0 <= case < n_cases]
    if found:
        return list_examples(task, found[:1])[0]
    fix = f"give an atom such as `{task.case_texts([0])[0]}`, or a number from 1 to {n_cases:,}"
    raise InputError("no-example", f"`{name}` is not one of the training examples", fix)


def facts_of(task: Task, example: Example) -> list[str]:
    """What the body modes say of the example, and of all that they reach from it."""
    language, limits = task.language, Compound("limits", (MAX_BOTTOM, MAX_BOTTOM))
    fitting = task.prolog.ask("fitting_modes", example.index)
    facts: list[str] = []
    for head in (head for head in language.heads if head.mode.number in fitting):
        modes = [_plan(task, mode) for mode in head.body if not mode.relation.traits & _NOT_FACTS]
        terms, cells, is_whole = task.prolog.ask(
            "saturate", example.index, head.mode.number, modes, task.settings.i, limits
        )
        if is_whole == "false":
            task.prolog.notify(_CAPPED)
        atom = Literal(head.mode.relation, tuple(~term for term in terms))
        ground = Clause(atom, tuple(_ground_literals(language, cells)))
        facts += _texts(task, ground)[1:]
    return list(dict.fromkeys(facts))


def _plan(task: Task, mode: Mode) -> Term:
    """A predicate without directions would list all its facts, so its first argument leads."""
    if task.dialect != "popper" or INPUT in mode.signs or OUTPUT not in mode.signs:
        return mode.number
    is_undirected = any(
        each.relation.template == mode.relation.template and INPUT in each.signs
        for each in task.language.modes.values()
    )
    return Compound("anchored", (mode.number,)) if is_undirected else mode.number


def _ground_literals(language: Language, cells: list[int]) -> Iterator[Literal]:
    rest = iter(cells)
    for number in rest:
        mode = language.modes[number]
        yield Literal(mode.relation, tuple(~next(rest) for _ in mode.signs))


def bottom_clauses(task: Task, example: Example) -> list[str]:
    """One for each head mode that fits, without recursive literals. Needs the kernels."""
    train, tick = task.train, task.prolog.clock.check
    coverage = Coverage(task, train.labels, by_prolog=not train.ground, tick=tick, only={})
    saturator = Saturator(coverage, task.settings.i, partial(_plan, task))
    bottoms = saturator.bottoms(example.index)
    if saturator.was_capped:
        task.prolog.notify(_CAPPED)
    clauses = [Clause(each.head, _distinct(coverage.literals(each.literals))) for each in bottoms]
    return [RuleResult(tuple(_texts(task, clause)), 0, 0).laid_out for clause in clauses]


def _distinct(body: Sequence[Literal]) -> tuple[Literal, ...]:
    """Several modes may give one goal."""
    return tuple({(each.relation.template, each.args): each for each in body}.values())


def _texts(task: Task, clause: Clause) -> list[str]:
    named: list[Term] = [[clause.code, list(variable_names(clause).items())]]
    return task.prolog.ask("clause_texts", named)[0]
