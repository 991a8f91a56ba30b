"""Learn each task's tree with both engines, check that they agree, and compare their times."""

from pathlib import Path
from typing import Annotated

import typer
from measure import prepare, print_header, print_row, run_ours


def main(tasks: Annotated[list[Path], typer.Argument(help="Folders of tasks.")]) -> None:
    prepare()
    print_header(["Task", "leaves", "`prolog` s", "`auto` s", "ratio", "same tree", "MB"])
    for task in map(Path.resolve, tasks):
        (_, slow), (process, fast) = (
            run_ours(task, "--method", "tree", "--engine", engine) for engine in ("prolog", "auto")
        )
        seconds = [each["seconds"]["learn"] for each in (slow, fast)]
        cells = [*(f"{each:.2f}" for each in seconds), f"{seconds[0] / seconds[1]:.0f}"]
        is_same = "yes" if slow["clauses"] == fast["clauses"] else "no"
        print_row([task.name, len(fast["clauses"]), *cells, is_same, f"{process.megabytes:.0f}"])


if __name__ == "__main__":
    typer.run(main)
