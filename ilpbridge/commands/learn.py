"""`ilpbridge learn` and `ilpbridge demo`.

Commands import the rest of the package when they run, so that `--help` need not wait for it.
"""

from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import INTERRUPTED, err, live_progress, out
from ilpbridge.commands.options import (
    AsJson,
    Jobs,
    LearningOptions,
    ReadingOptions,
    ReportPath,
    TaskPath,
)
from ilpbridge.files import check_outputs, example_folder, texts_in, write_new, write_output


class Example(StrEnum):
    TRAINS = "trains"
    FAMILY = "family"
    PROTEINS = "proteins"
    SECRETION = "secretion"


_TARGETS = {Example.SECRETION: "secreted"}


def learn(
    task: TaskPath,
    learning: LearningOptions,
    reading: ReadingOptions,
    valid: Annotated[
        Path | None,
        typer.Option(metavar="EXAMPLES", help="Tune on these, and then learn from them too."),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="EXAMPLES", help="Also score on these examples.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="THEORY.pl", help="Save the theory.")
    ] = None,
    report: ReportPath = None,
    top: Annotated[
        int, typer.Option(metavar="K", min=1, help="Also show the next best theories, K in all.")
    ] = 1,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Learn rules from an Aleph, Progol or Popper task, or from tables."""
    from ilpbridge.api import Session
    from ilpbridge.report import terminal
    from ilpbridge.report.as_json import to_json

    check_outputs(output, report)
    with ExitStack() as stack:
        with live_progress() as observer:
            keywords = reading.keywords() | {"valid": valid, "test": test, "observer": observer}
            session = stack.enter_context(Session(task, **keywords))
            result = session.learn(top=top, jobs=jobs, **learning.keywords())
        if as_json:
            print(to_json(result))
        else:
            out.print(terminal.render(result))
        if output:
            write_output(output, result.theory.text, result.recipe.inputs)
        if report:
            session.report(report, result)
    if result.status == "interrupted":
        raise typer.Exit(INTERRUPTED)


def demo(
    example: Annotated[Example, typer.Argument(help="Which example.")] = Example.TRAINS,
    copy: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Only copy its files, to a new folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from a bundled example and show the report."""
    folder = example_folder(example.value)
    target = _TARGETS.get(example)
    typed = f"ilpbridge learn {copy or folder}" + f" --target {target}" * bool(target)
    if copy:
        write_new(copy, texts_in(folder))
        err.print(f"Copied to {copy}. Next: {typed}", markup=False)
    else:
        err.print(f"$ {typed}\n", style="dim", markup=False)
        learn(folder, LearningOptions(), ReadingOptions(target=target), as_json=as_json)
