"""Completing commands, predicates, settings, examples, options and files."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from ilpbridge.commands.shell import arguments
from ilpbridge.commands.shell.looking import FILTERS
from ilpbridge.commands.shell.state import Shell
from ilpbridge.commands.shell.statements import Statement
from ilpbridge.commands.shell.table import COMMANDS
from ilpbridge.diagnostics import IlpError
from ilpbridge.task.settings import Settings

_MOST = 200
_OPTIONS: dict[str, Callable[..., object]] = {
    "search": arguments.learning_options,
    "learn": arguments.learn_options,
    "cv": arguments.cv_options,
    "mine": arguments.mining_options,
}


class ShellCompleter(Completer):
    """Prolog is asked only between commands, in `refresh`."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._n_loads = shell, 0
        self._words: dict[str, list[str]] = {
            "command": list(COMMANDS),
            "setting": [each.name for each in fields(Settings) if each.metadata],
        }

    def refresh(self) -> None:
        if self._n_loads == self._shell.n_loads:
            return
        self._n_loads, session = self._shell.n_loads, self._shell.session
        with contextlib.suppress(IlpError):
            examples, tables = session.examples(), session.loaded.prepared.tables
            self._words |= {
                "prolog": session.predicates(),
                "example": [*(tables.keys if tables else ()), *(each.atom for each in examples)],
                "filter": sorted({*FILTERS, *(each.label for each in examples)}),
            }

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor.lstrip()
        if re.fullmatch(r"\w*", text):
            yield from _starting(text, [*COMMANDS, *self._words.get("prolog", ())])
            return
        statement = Statement(text)
        takes = COMMANDS[statement.name].takes if statement.name in COMMANDS else ""
        argument, last = statement.argument.lstrip(), re.split(r"\s", text)[-1]
        if statement.name in _OPTIONS and (last.startswith("-") or not takes):
            yield from _starting(last, arguments.option_names(_OPTIONS[statement.name]))
        elif statement.name == "background" and "/" not in argument:
            yield from _starting(argument, [path.name for path in self._shell.files])
        elif takes == "file":
            yield from PathCompleter(expanduser=True).get_completions(Document(argument), event)
        else:
            start = {"prolog": re.split(r"\W", text)[-1], "filter": last}.get(takes, argument)
            yield from _starting(start, self._words.get(takes, ()))


def _starting(start: str, words: Iterable[str]) -> list[Completion]:
    found = dict.fromkeys(word for word in words if word.startswith(start))
    return [Completion(word, -len(start)) for word in list(found)[:_MOST]]
