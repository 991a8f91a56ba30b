"""A `Recipe` as people read it: the command line, and the settings' values."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ilpbridge.assess.recipe import Recipe
from ilpbridge.learn.options import Options
from ilpbridge.task.settings import UNLIMITED


def command(verb: str, recipe: Recipe) -> list[str]:
    """Its words, for a POSIX shell in the current folder. A task without files has none.

    The options `task` and `more` are the command's arguments.
    """
    options = dict(recipe.options)
    if "task" not in options:
        return []
    words = ["ilpbridge", verb, shown(options.pop("task")), *map(shown, options.pop("more", ()))]
    for name, value in options.items():
        if name == "seed" or value != getattr(Options(), name, None):
            words += _words(name, value)
    return list(map(shlex.quote, words))


def _words(name: str, value: Any) -> Iterator[str]:
    option = f"--{name.replace('_', '-')}"
    if name == "settings":
        for setting, each in value.items():
            yield from ("--set", f"{setting}={shown(each)}")
    elif isinstance(value, bool):
        yield from [option] * value
    else:
        for each in value if isinstance(value, list | tuple) else [value]:
            yield from (option, shown(each))


def shown(value: Any) -> str:
    """As it would be typed. A path is given from the current folder, if it is inside that."""
    if isinstance(value, Path):
        with contextlib.suppress(ValueError, OSError):
            value = value.relative_to(Path.cwd())
        return f"./{value}" if str(value).startswith("-") else str(value)
    if isinstance(value, dict):
        return ", ".join(f"{name}={shown(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "default" if value is None else str(value)


def setting_text(value: Any) -> str:
    return "inf" if value == UNLIMITED else "none" if value is None else shown(value)
