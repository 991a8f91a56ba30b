"""`ilpbridge learn` and `ilpbridge demo`."""

from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import INTERRUPTED, err, exit_on_failure, live_progress, out
from ilpbridge.diagnostics import InputError


class Method(StrEnum):
    RULES = "rules"


class Search(StrEnum):
    OPTIMAL = "optimal"
    REFINE = "refine"
    EXHAUSTIVE = "exhaustive"


class Engine(StrEnum):
    AUTO = "auto"
    PROLOG = "prolog"


class Example(StrEnum):
    TRAINS = "trains"
    FAMILY = "family"
    PROTEINS = "proteins"


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def learn(
    task: Annotated[Path, typer.Argument(help="A task's folder, its stem, or any of its files.")],
    method: Annotated[Method, typer.Option(help="What to learn.")] = Method.RULES,
    search: Annotated[
        Search,
        typer.Option(help="`refine` searches as Aleph does; `exhaustive` needs no bottom clauses."),
    ] = Search.OPTIMAL,
    noisy: Annotated[
        bool, typer.Option("--noisy", help="Lift the noise and accuracy limits; the cost decides.")
    ] = False,
    test: Annotated[
        Path | None, typer.Option(metavar="EXAMPLES", help="Also score on these examples.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="THEORY.pl", help="Save the theory.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Override a setting. May be repeated."),
    ] = None,
    engine: Annotated[
        Engine, typer.Option(help="`prolog` proves every part in Prolog, without the kernels.")
    ] = Engine.AUTO,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="Stop then, with the best theory so far."),
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="K", min=1, help="Also show the next best theories, K in all.")
    ] = 1,
    seed: Annotated[int, typer.Option(help="Seed for every random choice.")] = 0,
    as_json: AsJson = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks.")] = False,
) -> None:
    """Learn rules from an Aleph, Progol or Popper task."""
    with exit_on_failure(debug=debug):
        # Imported here so that `--help` need not wait for them.
        from ilpbridge import api
        from ilpbridge.report import terminal
        from ilpbridge.report.as_json import to_json
        from ilpbridge.report.files import check_writable, write_atomically
        from ilpbridge.report.theory_file import to_prolog

        if output:
            check_writable(output)
        with live_progress() as observer:
            result = api.learn(
                task,
                api.Options(search.value, noisy, engine.value, seed, top),
                settings=dict(map(_assignment, assignments or [])),
                test=test,
                timeout=timeout,
                observer=observer,
            )
        if as_json:
            print(to_json(result))
        else:
            out.print(terminal.render(result))
        if output:
            if output.exists() and any(output.samefile(source) for source in result.sources):
                problem = f"`{output}` is one of the task's own files, so it was not overwritten"
                raise InputError("unwritable-file", problem, "give `-o` another name")
            write_atomically(output, to_prolog(result))
        if result.status == "interrupted":
            raise typer.Exit(INTERRUPTED)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError("setting", f"`--set {text}` has no value", "write `--set NAME=VALUE`")
    return name.strip().lower(), value.strip()


def demo(
    example: Annotated[Example, typer.Argument(help="Which example.")] = Example.TRAINS,
    as_json: AsJson = False,
) -> None:
    """Learn from a bundled example and show the report."""
    folder = Path(str(files("ilpbridge") / "examples" / example.value)).resolve()
    err.print(f"$ ilpbridge learn {folder}\n", style="dim", markup=False)
    learn(folder, as_json=as_json)
