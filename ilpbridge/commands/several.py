"""Options that take several files at once, as in `--database *.fasta`."""

from typing import Any

import typer
from typer.core import TyperCommand

_METAVAR = "FILE..."


def files_option(help: str, *names: str) -> Any:
    """For a parameter that is a list of paths."""
    return typer.Option(*names, metavar=_METAVAR, help=help)


class SeveralFiles(TyperCommand):
    """Typer takes one value after an option, so the option is repeated before each further one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        greedy = {name for each in self.params if each.metavar == _METAVAR for name in each.opts}
        words: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option in greedy and words[-1] != option:
                words.append(option)
            words.append(word)
        return super().parse_args(ctx, words)
