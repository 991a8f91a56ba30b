"""New tables for a task that `init` wrote out from tables, and the user may have edited."""

import json
from dataclasses import replace
from pathlib import Path

from ilpbridge.diagnostics import InputError, Notify, Place
from ilpbridge.files import read_text
from ilpbridge.task.tables.convert import Converted, write_task
from ilpbridge.task.tables.declarations import FACTS_FILE
from ilpbridge.task.tables.options import TableOptions
from ilpbridge.task.tables.read import Source

SCHEMA_FILE = "tables.json"


def with_new_tables(
    main: Path, tables: Source, options: TableOptions, folder: Path, notify: Notify
) -> Converted:
    """Make `folder` the task's own, but for the facts and examples, which are the new tables'."""
    saved = main.with_name(SCHEMA_FILE)
    try:
        schema = dict(json.loads(read_text(saved, "schema", "")))
    except (InputError, ValueError, TypeError, RecursionError):
        problem = f"this task takes no tables, since it has no readable `{SCHEMA_FILE}`"
        fix = "give the examples as facts, as in `active(d1).`,"
        fix += " or use a task that `ilpbridge init --from` wrote"
        raise InputError("bad-example", problem, fix, Place(main)) from None
    converted = write_task(tables, options, folder, notify, schema)
    converted.main.unlink()
    own = [
        path
        for path in main.parent.iterdir()
        if path.name != FACTS_FILE and not (folder / path.name).exists()
    ]
    for path in own:
        (folder / path.name).symlink_to(path)
    programs = [path for path in own if path == main or path.suffix == ".pl"]
    return replace(converted, main=folder / main.name, sources=[*converted.sources, *programs])
