"""The shell at a terminal. Nothing but leaving ends it."""

import os
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from rich.text import Text

from ilpbridge.commands.console import err, out
from ilpbridge.commands.shell.completion import ShellCompleter
from ilpbridge.commands.shell.state import Shell
from ilpbridge.commands.shell.statements import diagnosis, execute, statements
from ilpbridge.diagnostics import Diagnostic, IlpError
from ilpbridge.report.diagnostics import render
from ilpbridge.report.words import count

_PROMPT = "ilp> "
_UNSAVED = "The rules are not saved. Quit anyway? [y/N] "


def converse(shell: Shell) -> None:
    completer = ShellCompleter(shell)
    prompt: PromptSession[str] = PromptSession(
        _PROMPT,
        history=_history(),
        completer=completer,
        complete_while_typing=False,
        multiline=True,
        prompt_continuation="...  ",
        key_bindings=_keys(),
        enable_suspend=True,
    )
    _greet(shell)
    while True:
        try:
            completer.refresh()
            start, shell.prefill = shell.prefill, ""
            try:
                _run(shell, prompt.prompt(default=start))
            except EOFError:
                shell.is_done = True
            if shell.is_done:
                shell.is_done = False
                if not shell.has_unsaved_rules or _confirms():
                    return
        except KeyboardInterrupt:
            continue


def _greet(shell: Shell) -> None:
    task = shell.session.current()
    examples = count(len(task.train.labels) // task.atoms_per_case, "example")
    rules = count(len(shell.session.rules), "rule")
    out.print(Text(f"{examples}, {rules}. Type `help` for the commands; Tab completes."))


def _run(shell: Shell, text: str) -> None:
    """Pasted text may hold several commands. An error skips the rest."""
    for statement in statements(text.split("\n")):
        try:
            execute(shell, statement)
        except KeyboardInterrupt:
            err.print("Interrupted.")
        except IlpError as error:
            err.print(render(diagnosis(shell, statement, error)))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            fix = "this is a fault in ilpbridge; with `--script` and `--debug` it shows where"
            err.print(render(Diagnostic("error", "internal", problem, fix)))
        else:
            if not shell.is_done:
                continue
        return


def _confirms() -> bool:
    try:
        return PromptSession[str](_UNSAVED).prompt().strip().lower() in ("y", "yes")
    except EOFError:  # also when the terminal is gone
        return True


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=has_focus(DEFAULT_BUFFER))
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if all(each.is_whole for each in statements(buffer.text.split("\n"))):
            buffer.validate_and_handle()
        else:
            buffer.newline()

    return keys


def _history() -> History:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = Path(state) / "ilpbridge" / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
