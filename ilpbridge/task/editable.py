"""Writing a task for the user to edit: a starter, or one with all that was inferred spelled out."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ilpbridge.clock import Clock
from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import Scratch, example_folder, texts_in, write_new
from ilpbridge.logic.terms import encode
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.examples import training_files
from ilpbridge.task.locate import Location, locate
from ilpbridge.task.mode_text import LEGEND, determination_line, infer_modes_line, mode_line
from ilpbridge.task.settings import Assignment, resolve
from ilpbridge.task.tables.options import TableOptions, is_tables
from ilpbridge.task.task import Task, read_task


def write_editable(
    folder: Path,
    source: Path | None,
    options: TableOptions,
    settings: Mapping[str, Any],
    notify: Notify,
    trust: bool = False,
) -> list[Path]:
    """Returns the files written, the main one first. No file is ever replaced."""
    resolve([Assignment(*each) for each in settings.items()], "aleph", notify)
    if source is not None and is_tables(source):
        texts = _from_tables(source, options.under(settings), notify, trust)
    elif options != TableOptions():
        problem = "`--target` and the other table options need tables"
        raise InputError("usage", problem, "give a CSV file, or a folder of them, with `--from`")
    elif source is not None and locate(source).dialect == "ace":
        texts = _plain_background(locate(source), notify, trust)
        write_new(folder, texts)
        return [folder / name for name in texts]
    elif source is not None:
        texts = _from_facts(source, notify, trust)
    else:
        texts = texts_in(example_folder("starter"))
    main = folder / next(name for name in texts if name.endswith(".b"))
    if settings:
        texts[main.name] += "\n% These override any settings above.\n"
    for name, value in settings.items():
        text = value if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", str(value)) else encode(value)
        texts[main.name] += f":- set({encode(name)}, {text}).\n"
    paths = list(dict.fromkeys([main, *(folder / name for name in texts)]))
    write_new(folder, texts, reserved=[main.with_suffix(".f"), main.with_suffix(".n")])
    return paths


def _read(location: Location, notify: Notify, trust: bool) -> Task:
    """For what it says of its modes and settings."""

    def on_notice(notice: Diagnostic) -> None:
        if notice.code != "inferred-modes":
            notify(notice)

    with Prolog(on_notice, Clock(), trust=trust) as prolog:
        return read_task(prolog, location, {}, None)


def _declarations(task: Task) -> Iterator[str]:
    for mode in task.inferred.modes:
        yield mode_line(mode.declaration, mode.recall, mode.name, mode.arguments)
    yield "\n"
    for head, body in task.inferred.determinations:
        yield determination_line(head, body)


def _from_tables(
    source: Path, options: TableOptions, notify: Notify, trust: bool
) -> dict[str, str]:
    from ilpbridge.task.tables.convert import write_task
    from ilpbridge.task.tables.written_out import SCHEMA_FILE

    with Scratch() as draft:
        converted = write_task(source, options, draft, notify)
        texts, main = texts_in(draft), converted.main
        texts[SCHEMA_FILE] = json.dumps(converted.schema, indent=1) + "\n"
        if background := converted.schema["background"]:
            modes = "".join(_declarations(_read(Location(main, "aleph"), notify, trust)))
            texts[main.name] = texts[main.name].replace(infer_modes_line(background), modes)
    return texts


def _plain_background(location: Location, notify: Notify, trust: bool) -> dict[str, str]:
    """What plain SWI-Prolog needs beside a theory of an ACE task."""
    with Prolog(notify, Clock(), trust=trust) as prolog:
        read_task(prolog, location, {}, None, is_applied=True)
        return {f"{location.main.stem}.pl": prolog.ask("background_text")}


def _from_facts(source: Path, notify: Notify, trust: bool) -> dict[str, str]:
    """The user's files stay where they are, and the new task names them."""
    location = locate(source)
    task = _read(location, notify, trust) if location.dialect == "aleph" else None
    if task is None or not task.inferred.modes:
        problem, fix = "there are no modes to infer for this task", "edit it where it is"
        raise InputError("nothing-to-infer", problem, fix, Place(location.main))
    main, settings = location.main, task.settings
    named: dict[str, list[str]] = {
        name: [str(main.parent / each) for each in getattr(settings, name)]
        for name in ("test_pos", "test_neg")
    }
    for label, path in training_files(location, settings):
        named.setdefault(f"train_{label}", []).append(str(path))
    lines = ["% The background and the examples.\n", f":- [{encode(str(main))}].\n"]
    lines += [f":- set({name}, {encode(paths)}).\n" for name, paths in named.items() if paths]
    lines += [":- noset(infer_modes).\n"] * bool(settings.infer_modes)
    return {f"{main.stem}.b": "".join([*lines, LEGEND, *_declarations(task)])}
