"""Diagnostics as a compiler shows them: the place, the source line, and the fix."""

import contextlib
import itertools
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.files import open_text

_COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_EXCERPT_WIDTH = 100


def render(diagnostic: Diagnostic) -> Text:
    place, text = diagnostic.place, Text()
    if place:
        with contextlib.suppress(ValueError):
            place = replace(place, path=place.path.relative_to(Path.cwd()))
        text.append(f"{place}: ", "bold")
    text.append(f"{diagnostic.level}[{diagnostic.code}]", _COLOURS[diagnostic.level])
    text.append(f": {diagnostic.message}")
    if place and place.line and diagnostic.level != "note":
        text.append(_excerpt(place), "dim")
    if diagnostic.help:
        text.append("\nhelp", "bold green")
        text.append(f": {diagnostic.help}")
    return text


def _excerpt(place: Place) -> str:
    try:
        with open_text(place.path, "file", "", errors="replace") as file:
            line = next(itertools.islice(file, place.line - 1, None), "").rstrip().expandtabs()
    except InputError:
        return ""
    start = max(0, place.column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    shown = "".join(filter(str.isprintable, line[start : start + _EXCERPT_WIDTH]))
    caret = f"\n  | {' ' * (place.column - 1 - start)}^" if place.column else ""
    return f"\n  | {shown}{caret}" if shown else ""
