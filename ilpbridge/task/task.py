"""A loaded task, and the reader for Aleph's and Progol's files."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.logic.modes import Language, Mode
from ilpbridge.logic.terms import Compound, Term
from ilpbridge.solvers.prolog import Prolog, place_from
from ilpbridge.task.ace import generate_constants, load_ace, with_ace_bias
from ilpbridge.task.bias import Bias
from ilpbridge.task.closed_world import close_world
from ilpbridge.task.examples import (
    ExampleFiles,
    Examples,
    data_files,
    read_instead,
    read_test,
    read_training,
)
from ilpbridge.task.holdout import Holdout, given_holdout
from ilpbridge.task.inferred_modes import Inferred, infer_modes
from ilpbridge.task.language import build_language, read_modes, with_constant_target
from ilpbridge.task.locate import Location
from ilpbridge.task.popper import PopperBias
from ilpbridge.task.settings import Assignment, Settings, resolve

if TYPE_CHECKING:
    from ilpbridge.task.opened import Source


@dataclass(frozen=True, slots=True)
class Task:
    """The background and the examples' terms stay in `prolog`, until that is closed.

    `hooks` names those of `prune`, `constraint`, `refine` and `cost` that it uses.
    `defines_target` says that the background has clauses for a predicate to be learned.
    The last fields come from a Popper bias: its constraints on a lone clause and on a recursive
    program, the predicates that may be invented,
    whether a body must hold every head variable, and whether it may recurse.
    """

    sources: list[Path]
    dialect: str
    prolog: Prolog
    settings: Settings
    language: Language
    hooks: frozenset[str]
    defines_target: bool
    train: Examples
    test: Examples | None
    clause_bias: Bias | None = None
    program_bias: Bias | None = None
    invented: tuple[str, ...] = ()
    is_datalog: bool = False
    is_recursive: bool = True
    inferred: Inferred = field(default_factory=Inferred)
    generates_constants: bool = False
    holdout: Holdout = field(default_factory=Holdout)
    # How another process loads just this task, if its learner may share the work.
    source: "Callable[[], Source] | None" = None

    @property
    def needs_prolog(self) -> bool:
        """Whether a clause must be proved whole, because its parts are not independent."""
        return not self.train.ground or self.language.has("stateful")

    @property
    def lacks_targets(self) -> bool:
        """Whether any case's class or value is not known, as when a theory is to be applied."""
        is_known = self.train.labels.reshape(-1, self.atoms_per_case).any(axis=1)
        return bool(self.settings.dependent) and not is_known.all()

    @property
    def classes(self) -> tuple[Term, ...]:
        """The values of the `dependent` argument, if the task has one."""
        return self.train.classes

    @property
    def atoms_per_case(self) -> int:
        return len(self.classes) or 1

    def refresh_constants(self) -> None:
        """To be called whenever other training cases are selected."""
        if self.generates_constants:
            generate_constants(self.prolog, self.train, self.settings)

    def constants(self, mode: Mode) -> list[tuple[int, ...]]:
        """For a mode that lists its constants: the ids of each allowed filling of its `#` slots.

        Generated ones come from the training cases. They are valid until the task is made fresh.
        """
        return [tuple(row) for row in self.prolog.ask("constant_ids", mode.number)]

    def entities(self, group: str | None) -> list[list[int]]:
        """For each training case, the ids of its groups, or else its own."""
        by = "atom" if group is None else Compound("group", (group,))
        return self.prolog.ask("example_entities", by, self.train.ids[:: self.atoms_per_case])

    def case_texts(self, cases: Iterable[int]) -> list[str]:
        """Training cases as Prolog text, with `_` for a class."""
        first = self.train.first // self.atoms_per_case
        numbers = [first + case for case in cases]
        return self.prolog.ask("case_lines", numbers, self.settings.dependent).split("\n")[:-1]


def read_task(
    prolog: Prolog,
    location: Location,
    overrides: Mapping[str, Any],
    test: Path | None,
    examples: ExampleFiles = (),
    *,
    is_applied: bool = False,
    valid: ExampleFiles = (),
    seed: int = 0,
) -> Task:
    """`examples` replace the task's own, for training and for testing. `valid` ones join them.

    If a theory `is_applied` to them, they need no labels. `seed` draws any sampled negatives.
    """
    main, dialect = location.main, location.dialect
    prolog.wait_until_ready()
    prolog.unseen = main.parent if location.is_made else None
    prolog.run("set_root", str(location.root).rstrip("/"))
    popper = PopperBias(location.file("bias.pl"), prolog) if dialect == "popper" else None
    generates = False
    if dialect == "ace":
        generates = load_ace(prolog, location, test, examples, valid, overrides.get("classes", ()))
        if is_applied:
            prolog.run("define_mode_predicates")
    elif data_files(test) or "kb" in dict([*examples, *valid]):
        problem = "a `.kb` file holds examples for an ACE task, and this is not one"
        raise InputError("bad-example", problem, "give a file of atoms", Place(main))
    else:
        prolog.run("load_background", str(main), dialect)
    assignments = [
        *(popper.assignments() if popper else ()),
        *(Assignment(name, value, place_from(at)) for name, value, at in prolog.ask("settings")),
        *(Assignment(name, value) for name, value in overrides.items()),
    ]
    settings = resolve(assignments, dialect, prolog.notify)
    prolog.run("set_limits", settings.depth, settings.inferences)
    if "depth" not in settings.given:
        prolog.run("relax_depth")
    if popper:
        popper.declare_modes()
    inferred = (
        Inferred()
        if popper or dialect == "ace"
        else infer_modes(prolog, location, settings, examples)
    )
    if settings.widen == "true":
        prolog.run("widen_modes")
    modes = read_modes(prolog, main)
    if examples:
        valid = ()
        train = read_instead(prolog, examples, main, settings, is_applied=is_applied)
    else:
        train = read_training(prolog, location, settings, valid, is_applied=is_applied)
    if train.kind != "class":
        modes = with_constant_target(prolog, modes, settings)
    targets = dict(prolog.ask("example_predicates")) | dict.fromkeys(
        popper.invented if popper else (), 0
    )
    language = build_language(prolog, modes, targets, dialect)
    hooks = frozenset[str]() if popper else _hooks(prolog, settings)
    if not examples:
        train = close_world(prolog, language, train, settings.closed_world, main, seed)
    held_out = None if examples else read_test(prolog, location, settings, test, train)
    sources = [Path(path) for path in prolog.ask("sources")]
    task = Task(
        sources, dialect, prolog, settings, language, hooks, any(targets.values()), train, held_out
    )
    if valid:
        task = replace(task, holdout=given_holdout(prolog, train, valid))
    if dialect == "ace":
        language = with_ace_bias(prolog, language, settings)
        task = replace(task, language=language, generates_constants=generates)
        task.refresh_constants()
    if popper is None:
        return replace(task, inferred=inferred)
    return replace(
        task,
        sources=[*sources, location.file("bias.pl")],
        clause_bias=popper.constraints(settings, n_slots=1),
        program_bias=popper.constraints(settings, n_slots=popper.n_slots(settings)),
        invented=tuple(popper.invented),
        is_datalog=popper.is_datalog,
        is_recursive=popper.is_recursive,
    )


def _hooks(prolog: Prolog, settings: Settings) -> frozenset[str]:
    """`refine/2` and `cost/3` are ordinary predicates, unless a setting makes them hooks."""
    hooks = set(prolog.ask("hooks"))
    for hook, setting, example in (
        ("refine", "refine", "refine(Clause, Refinement)"),
        ("cost", "evalfn", "cost(Clause, [P, N, L], Cost)"),
    ):
        if getattr(settings, setting) != "user":
            hooks.discard(hook)
        elif hook not in hooks:
            problem = f"`{setting}` is `user`, but the background has no `{hook}` predicate"
            raise InputError(
                "missing-hook", problem, f"define `{example}`", settings.given[setting]
            )
    return frozenset(hooks)
