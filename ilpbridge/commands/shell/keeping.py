"""The commands that read the task again, write files, or leave."""

from pathlib import Path

from rich.text import Text

from ilpbridge.api.given import several
from ilpbridge.commands.console import out
from ilpbridge.commands.shell import arguments
from ilpbridge.commands.shell.building import show_summary
from ilpbridge.commands.shell.editor import run_editor
from ilpbridge.commands.shell.state import Shell
from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.files import check_writable, write_output


def reload(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    _reload(shell, {})


def set_(shell: Shell, text: str) -> None:
    name, *value = arguments.required(text.replace("=", " ", 1), "the setting").split(maxsplit=1)
    _reload(shell, {name.lower(): arguments.required("".join(value), "the value")})


def _reload(shell: Shell, settings: dict[str, str]) -> None:
    with shell.observer.working("Loading"):
        shell.session.reload(**settings)
    shell.was_loaded()
    show_summary(shell)


def background(shell: Shell, text: str) -> None:
    session, path = shell.session, _chosen(shell, text)
    is_new = session.loaded.prepared.tables is not None and path not in shell.files
    run_editor(path)
    before = session.reading
    if is_new and path.suffix == ".pl" and path.is_file():
        session.reading = {**before, "background": [*several(before.get("background")), path]}
    try:
        _reload(shell, {})
    except BaseException:
        session.reading = before
        raise
    if path.resolve() not in map(Path.resolve, shell.files):
        problem, fix = "the task does not read this file", "load it from the background"
        shell.observer.show(Diagnostic("warning", "unused-file", problem, fix, Place(path)))


def _chosen(shell: Shell, text: str) -> Path:
    """One of the task's files by its name, a path, or else the main background."""
    prepared = shell.session.loaded.prepared
    if text.strip():
        path = arguments.file(text)
        return next((each for each in shell.files if each.name == str(path)), path.resolve())
    if prepared.tables is None:
        return prepared.source.location.main
    for path in shell.files:
        if path.suffix == ".pl":
            return path
    fix = "name a file to add to them, as in `background rules.pl`"
    raise InputError("missing-file", "these tables have no Prolog background", fix)


def write(shell: Shell, text: str) -> None:
    path = arguments.file(text)
    check_writable(path)
    write_output(path, shell.result().theory.text, shell.files)
    shell.saved_rules = shell.session.rules
    out.print(Text(f"Wrote the theory to {path}"))


def report(shell: Shell, text: str) -> None:
    path = arguments.file(text)
    with shell.observer.working("Writing the report"):
        shell.session.report(path, shell.result())
    out.print(Text(f"Wrote the report to {path}"))


def save(shell: Shell, text: str) -> None:
    path = shell.path if shell.path and not text.strip() else arguments.file(text)
    shell.session.save(path, **shell.learning)
    shell.path, shell.saved_rules = path, shell.session.rules
    out.print(Text(f"Saved the session to {path}"))


def quit_(shell: Shell, text: str) -> None:
    arguments.nothing(text)
    shell.is_done = True
