"""Reading what follows a command's name."""

import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

import typer

from ilpbridge.commands.mine import MiningOptions
from ilpbridge.commands.options import Jobs, LearningOptions, folds_of, spread
from ilpbridge.diagnostics import InputError

T = TypeVar("T")
# Typer does not export it, and only some of its versions take it from click.
_UsageError = cast(type[typer.BadParameter], typer.BadParameter.__base__)
_OPTIONS = re.compile(r"(?:^|\s)(?=--[a-z])")


class UsageError(InputError):
    """The command's usage is added as the fix."""

    def __init__(self, problem: str) -> None:
        super().__init__("usage", problem)


def words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot read `{text.strip()}`: {str(error).lower()}") from None


def required(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"{what} is missing")
    return text.strip()


def nothing(text: str) -> None:
    if text.strip():
        raise UsageError(f"this command takes no `{text.strip()}`")


def number(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}", required(text, "the rule's number")):
        raise UsageError(f"`{text.strip()}` is not a rule's number")
    return int(text)


def file(text: str) -> Path:
    """One path, which needs no quotes."""
    text = required(text, "the file's name")
    is_quoted = text[0] in "'\"" and len(words(text)) == 1
    path = Path(words(text)[0] if is_quoted else text)
    return Path.home() / path.relative_to("~") if path.parts[:1] == ("~",) else path


def before_options(text: str) -> tuple[str, str]:
    """An example, which keeps its own quotes, and the options after it."""
    first, *rest = _OPTIONS.split(text, maxsplit=1)
    return first, "".join(rest)


def learning_options(learning: LearningOptions) -> dict[str, Any]:
    return learning.keywords()


def learn_options(learning: LearningOptions, jobs: Jobs = None) -> dict[str, Any]:
    return {"jobs": jobs, **learning.keywords()}


def cv_options(
    learning: LearningOptions, folds: str = "10", group: str | None = None, jobs: Jobs = None
) -> dict[str, Any]:
    return {"folds": folds_of(folds, file), "group": group, "jobs": jobs, **learning.keywords()}


def mining_options(mining: MiningOptions) -> MiningOptions:
    return mining


def _parser(function: Callable[..., Any]) -> Any:
    app = typer.Typer(add_completion=False)
    app.command(add_help_option=False)(spread(function))
    return typer.main.get_command(app)


def option_names(function: Callable[..., Any]) -> list[str]:
    return [name for each in _parser(function).params for name in each.opts]


def parse_options(function: Callable[..., T], text: str, defaults: Mapping[str, Any]) -> T:
    """Call a function with options as the command line reads them."""
    parser = _parser(function)
    try:
        return parser.invoke(parser.make_context("", words(text), default_map=dict(defaults)))
    except _UsageError as error:
        message = error.format_message().rstrip(".")
        raise UsageError(message[0].lower() + message[1:]) from None
