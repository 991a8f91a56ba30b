"""The `ilpbridge` command."""

from typing import Annotated

import typer

from ilpbridge import __version__
from ilpbridge.commands.check import check
from ilpbridge.commands.cv import cv
from ilpbridge.commands.explain import explain
from ilpbridge.commands.folds import folds
from ilpbridge.commands.function import function
from ilpbridge.commands.homology import homology
from ilpbridge.commands.init import init
from ilpbridge.commands.learn import demo, learn
from ilpbridge.commands.mine import mine
from ilpbridge.commands.options import command
from ilpbridge.commands.predict import predict
from ilpbridge.commands.regulation import regulation
from ilpbridge.commands.several import SeveralFiles
from ilpbridge.commands.shell.main import shell

app = typer.Typer(
    name="ilpbridge", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for each in (
    demo,
    init,
    check,
    learn,
    cv,
    mine,
    predict,
    explain,
    shell,
    folds,
    homology,
    function,
    regulation,
):
    app.command(cls=SeveralFiles)(command(each))


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"ilpbridge {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Learn readable Prolog rules from background knowledge and examples."""
