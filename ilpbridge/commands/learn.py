"""`ilpbridge learn` and `ilpbridge demo`.

Commands import the rest of the package when they run, so that `--help` need not wait for it.
"""

import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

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

Example = Literal["trains", "family", "proteins", "secretion"]
_TARGETS = {"secretion": "secreted"}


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
    example: Annotated[Example | None, typer.Argument(help="By default, the trains.")] = None,
    copy: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Only copy its files; with no example, those of all."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn from a bundled example and show the report."""
    folder, target = example_folder(example or "trains"), _TARGETS.get(example or "")
    source = folder
    if copy and example:
        write_new(source := copy, texts_in(folder))
    elif copy:
        for each in sorted(filter(Path.is_dir, folder.parent.iterdir())):
            write_new(copy / each.name, texts_in(each))
        source = copy / folder.name
    typed = f"ilpbridge learn {shlex.quote(str(source))}" + f" --target {target}" * bool(target)
    if copy:
        err.print(f"Copied to {copy}. Next: {typed}", markup=False)
    else:
        err.print(f"$ {typed}\n", style="dim", markup=False)
        learn(folder, LearningOptions(), ReadingOptions(target=target), as_json=as_json)
