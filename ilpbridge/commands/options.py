"""The options that commands share, and how a command takes them as one argument."""

import functools
import inspect
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ilpbridge.commands.console import exit_on_failure
from ilpbridge.diagnostics import InputError
from ilpbridge.memory import within_memory

if TYPE_CHECKING:
    from ilpbridge.api.given import Reading


Method = Literal["rules", "tree", "ruleset", "ensemble"]


def _for_tables(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Tables")


TaskPath = Annotated[
    Path,
    typer.Argument(
        help="A task's folder, its stem or any of its files; or CSV, Excel or ARFF tables."
    ),
]
TheoryPath = Annotated[Path, typer.Argument(help="A theory that `learn -o` saved.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ReportPath = Annotated[
    Path | None, typer.Option(metavar="OUT.html", help="Write a report as one web page.")
]
Cores = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Most cores to use. By default, all.")
]
Jobs = Annotated[Cores, "or a cluster"]
EngineChoice = Annotated[
    Literal["auto", "prolog"],
    typer.Option(help="`prolog` proves everything in Prolog, without the kernels."),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Override a setting. May be repeated."),
]
Seed = Annotated[int, typer.Option(help="Seed for every random choice.")]
_Debug = Annotated[bool, typer.Option("--debug", help="Show tracebacks.")]
_Memory = Annotated[
    str | None, typer.Option(metavar="SIZE", help="The budget for caches and jobs, such as `2G`.")
]
_Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")
]
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    """How a task is read."""

    assignments: Assignments = None
    trust: Annotated[
        bool,
        typer.Option("--trust", help="Let the task run programs, use sockets and write files."),
    ] = False
    target: Annotated[str | None, _for_tables("The column to predict.", "COLUMN")] = None
    positive: Annotated[str | None, _for_tables("Learn rules for this value alone.", "VALUE")] = (
        None
    )
    key: Annotated[str | None, _for_tables("The column that identifies a row.", "COLUMN")] = None
    ignore: Annotated[
        list[str] | None, _for_tables("Keep a column out of rules. May be repeated.", "COLUMN")
    ] = None
    background: Annotated[
        list[Path] | None, _for_tables("Prolog to load on top. May be repeated.", "RULES.pl")
    ] = None
    decimal: Annotated[str | None, _for_tables("The decimal mark, if in doubt.", "MARK")] = None

    def keywords(self) -> "Reading":
        """For `Session`."""
        return {
            "settings": settings_of(self.assignments),
            "trust": self.trust,
            "target": self.target,
            "positive": self.positive,
            "key": self.key,
            "ignore": self.ignore or (),
            "background": self.background or (),
            "decimal": self.decimal,
        }


@dataclass(frozen=True, slots=True)
class LearningOptions:
    method: Annotated[
        Method | None, typer.Option(help="What to learn. By default, what the task is for.")
    ] = None
    search: Annotated[
        Literal["optimal", "refine", "exhaustive"],
        typer.Option(help="`refine` searches as Aleph does; `exhaustive` needs no bottom clauses."),
    ] = "optimal"
    noisy: Annotated[
        bool, typer.Option("--noisy", help="Lift the noise and accuracy limits; the cost decides.")
    ] = False
    engine: EngineChoice = "auto"
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop then, with the best theory so far."),
    ] = None
    seed: Seed = 0

    def keywords(self) -> dict[str, Any]:
        """For `Session.learn` and `Session.cross_validate`."""
        return asdict(self)


def settings_of(assignments: list[str] | None) -> dict[str, str]:
    return dict(map(assignment, assignments or []))


def folds_of(text: str, as_path: Callable[[str], Path] = Path) -> int | Path:
    return int(text) if text.lstrip("-").isdecimal() else as_path(text)


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError("setting", f"`--set {text}` has no value", "write `--set NAME=VALUE`")
    return name.strip().lower(), value.strip()


def command(function: Callable[..., None]) -> Callable[..., None]:
    """For Typer: spread each dataclass parameter into its options, and add those of all.

    A command that takes `Jobs` gets `--scheduler` too.
    """
    plain = spread(function)

    @functools.wraps(plain)
    def run(debug: bool, memory: str | None, scheduler: str | None = None, **given: Any) -> None:
        with exit_on_failure(debug=debug), within_memory(memory), ExitStack() as stack:
            if scheduler is not None:
                from ilpbridge.jobs import on_cluster

                stack.enter_context(on_cluster(scheduler))
            plain(**given)

    own = dict(inspect.signature(plain).parameters)
    more = [
        inspect.Parameter("memory", _KEYWORD, default=None, annotation=_Memory),
        inspect.Parameter("debug", _KEYWORD, default=False, annotation=_Debug),
    ]
    if any(each.annotation == Jobs for each in own.values()):
        more.insert(
            0, inspect.Parameter("scheduler", _KEYWORD, default=None, annotation=_Scheduler)
        )
    return _taking([*own.values(), *more], run)


def spread(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, with the fields of each dataclass parameter in its place."""
    own = inspect.signature(function).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(function)
    def run(**given: Any) -> Any:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        return function(**given)

    return _taking([p for name in own for p in fields.get(name, {name: own[name]}).values()], run)


def _taking(parameters: list[inspect.Parameter], run: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.Signature([each.replace(kind=_KEYWORD) for each in parameters])
    vars(run)["__signature__"] = signature
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
