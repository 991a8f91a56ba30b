"""A loaded task, and the reader for Aleph's and Progol's files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ilpbridge.diagnostics import InputError
from ilpbridge.logic.modes import Language
from ilpbridge.solvers.prolog import Prolog, place_from
from ilpbridge.task.bias import Bias
from ilpbridge.task.examples import Examples, read_test, read_training
from ilpbridge.task.language import build_language, read_modes
from ilpbridge.task.locate import Location
from ilpbridge.task.popper import PopperBias
from ilpbridge.task.settings import Assignment, Settings, resolve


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

    @property
    def needs_prolog(self) -> bool:
        """Whether a clause must be proved whole, because its parts are not independent."""
        return not self.train.ground or self.language.has("stateful")


def read_task(
    prolog: Prolog, location: Location, overrides: Mapping[str, Any], test: Path | None
) -> Task:
    main, dialect = location.main, location.dialect
    prolog.wait_until_ready()
    popper = PopperBias(location.file("bias.pl"), prolog) if dialect == "popper" else None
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
    modes = read_modes(prolog, main)
    train = read_training(prolog, location, settings)
    targets = dict(prolog.ask("example_predicates")) | dict.fromkeys(
        popper.invented if popper else (), 0
    )
    language = build_language(prolog, modes, targets, dialect)
    hooks = frozenset[str]() if popper else _hooks(prolog, settings)
    held_out = read_test(prolog, main, settings, test)
    sources = [Path(path) for path in prolog.ask("sources")]
    task = Task(
        sources, dialect, prolog, settings, language, hooks, any(targets.values()), train, held_out
    )
    if popper is None:
        return task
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
