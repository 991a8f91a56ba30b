"""`ilpbridge init`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from ilpbridge.commands.console import err, out
from ilpbridge.commands.options import AsJson, ReadingOptions
from ilpbridge.report.diagnostics import render


def init(
    folder: Annotated[Path, typer.Argument(help="Where to write. No file is ever replaced.")],
    reading: ReadingOptions,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="TABLES_OR_FACTS",
            help="Write out the task inferred from these, or an ACE task's background.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a task to edit: a small one to start from, or that inferred from your data."""
    from ilpbridge.api.given import table_options
    from ilpbridge.task.editable import write_editable

    given = reading.keywords()
    paths = write_editable(
        folder,
        source,
        table_options(given),
        given["settings"],
        lambda each: err.print(render(each)),
        reading.trust,
    )
    if as_json:
        print(json.dumps({"files": list(map(str, paths))}, ensure_ascii=False))
        return
    out.print(f"Wrote {', '.join(map(str, paths))}", markup=False)
    if paths[0].suffix == ".pl":
        command = shlex.join(["swipl", str(paths[0]), "THEORY.pl"])
        out.print(f"To run a theory beside it: {command}", markup=False)
        return
    command = shlex.join(["ilpbridge", "learn", str(folder)])
    out.print(f"Edit {paths[0]}, then run: {command}", markup=False)
