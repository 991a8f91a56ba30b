"""Cross-validate `--method ensemble`, and print the table in docs/ensembles.md."""

from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from measure import prepare, print_header, print_row, run_ours


def main(
    tasks: Annotated[list[Path], typer.Argument(help="Task folders that hold `folds/`.")],
    method: str = "ensemble",
    folds: Annotated[str, typer.Option(help="A number draws random folds instead.")] = "folds",
    widen: Annotated[bool, typer.Option(help="Add a column for modes with constants.")] = True,
    group: Annotated[str | None, typer.Option(help="Hold out whole groups, in 10 folds.")] = None,
    seed: int = 0,
) -> None:
    prepare()
    options = ["--method", method, "--jobs", "1", "--seed", str(seed)]
    options += ["--group", group] if group else ["--folds", folds]
    columns = {"Declared modes": "false"} | ({"Widened": "true"} if widen else {})
    print_header(["Task", *(cell for name in columns for cell in (f"{name}, %", "s"))])
    rows = []
    for task in map(Path.resolve, tasks):
        runs = [
            run_ours(task, *options, "--set", f"widen={value}", command="cv")
            for value in columns.values()
        ]
        rows.append([x for run, found in runs for x in (100 * found["accuracy"], run.seconds)])
        print_row([task.name, *(f"{cell:.1f}" for cell in rows[-1])])
    print_row(["Mean", *(f"{mean(column):.1f}" for column in zip(*rows, strict=True))])


if __name__ == "__main__":
    typer.run(main)
