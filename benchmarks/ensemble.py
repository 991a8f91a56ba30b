"""Cross-validate `--method ensemble`, and print a column of the table in docs/ensembles.md."""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from measure import prepare, print_header, print_row, run_ours


def main(
    tasks: Annotated[list[Path], typer.Argument(help="Task folders that hold `folds/`.")],
    method: str = "ensemble",
    folds: Annotated[str, typer.Option(help="A number draws random folds instead.")] = "folds",
    widen: Annotated[bool, typer.Option(help="Widen the modes with constants.")] = False,
    group: Annotated[str | None, typer.Option(help="Hold out whole groups, in 10 folds.")] = None,
    seed: int = 0,
) -> None:
    prepare()
    options = ["--method", method, "--jobs", "1", "--seed", str(seed)]
    options += ["--group", group] if group else ["--folds", folds]
    options += ["--set", "widen=true"] * widen
    print_header(["Task", "Accuracy, %", "s"])
    rows = []
    for task in map(Path.resolve, tasks):
        run, found = run_ours(task, *options, command="cv")
        rows.append([100 * found["accuracy"], run.seconds])
        print_row([task.name, *(f"{cell:.1f}" for cell in rows[-1])])
    print_row(["Mean", *(f"{mean(column):.1f}" for column in zip(*rows, strict=True))])


if __name__ == "__main__":
    typer.run(main)
