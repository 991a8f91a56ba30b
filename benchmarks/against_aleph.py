"""Run ilpbridge and Aleph side by side, and print the table in docs/benchmarks.md."""

import json
import re
from pathlib import Path
from statistics import geometric_mean
from typing import Annotated

import typer
from measure import Measured, measure, prepare, print_header, print_row, run_ours

from ilpbridge.logic.terms import encode

TIMED = "carcinogenesis alzheimer_* pyrimidines dsstox"
_INDUCE = (
    "consult({program}), read_all({stem}), get_time(Start), induce, get_time(End),"
    " Seconds is End - Start, format('~n[induce] ~w~n', Seconds)"
)


def aleph_command(program: Path, task: Path) -> list[str]:
    goal = _INDUCE.format(program=encode(str(program)), stem=encode(task.name))
    return ["swipl", "-O", "-g", goal, "-t", "halt"]


def run_aleph(program: Path, task: Path, limit: float) -> tuple[Measured, float, int] | None:
    """The process, the seconds in `induce`, and the theory's cost, if it finished."""
    run = measure(aleph_command(program, task), task, limit)
    seconds = re.search(r"\[induce\] (\S+)", run.output)
    if seconds is None:
        return None
    theory = run.output.partition("[theory]")[2]
    _, false_positives, false_negatives, _ = json.loads(
        re.findall(r"\[Training set summary\] \[(.*)\]", theory)[0]
    )
    size = sum(map(_n_literals, re.findall(r"\[Rule \d+\].*\n([^\[](?s:.*?))\.\n", theory)))
    return run, float(seconds[1]), size + false_positives + false_negatives


def _n_literals(clause: str) -> int:
    return 1 + clause.count(":-") + len(re.findall(r",\s", clause))  # no space between arguments


def main(
    program: Annotated[Path, typer.Argument(help="aleph_orig.pl, from the SWI-Prolog pack.")],
    tasks: Annotated[list[Path], typer.Argument(help="Folders that hold NAME.b, .f and .n.")],
    limit: Annotated[float, typer.Option(help="Seconds that Aleph may take.")] = 120,
    timed: Annotated[str, typer.Option(help="Patterns of the tasks in the means.")] = TIMED,
) -> None:
    prepare()
    ours = [title for name in ("refine", "optimal") for title in (f"`{name}` s", "cost", "ratio")]
    print_header(["Task", "Aleph s", "cost", *ours, "status", "Aleph whole s", "our whole s", "MB"])
    ratios: list[list[float]] = []
    for task in map(Path.resolve, tasks):
        aleph = run_aleph(program.resolve(), task, limit)
        (_, refine), (process, optimal) = run_ours(task, "--search", "refine"), run_ours(task)
        cells: list[object] = [task.name, f"> {limit:g}", ""]
        if aleph:
            cells[1:] = f"{aleph[1]:.2f}", aleph[2]
        faster = [aleph[1] / each["seconds"]["learn"] if aleph else 0 for each in (refine, optimal)]
        for result, ratio in zip((refine, optimal), faster, strict=True):
            cells += [f"{result['seconds']['learn']:.2f}", f"{result['cost']:g}"]
            cells.append(f"{ratio:.1f}" if ratio else "")
        cells += [optimal["status"], f"{aleph[0].seconds:.2f}" if aleph else ""]
        print_row([*cells, f"{process.seconds:.2f}", f"{process.megabytes:.0f}"])
        if aleph and any(map(task.match, timed.split())):
            ratios.append(faster)
    for name, column in zip(("refine", "optimal"), zip(*ratios, strict=True), strict=False):
        print(
            f"\n`{name}` on the timed tasks: {geometric_mean(column):.0f} times faster"
            f" in geometric mean, and {min(column):.0f} at least."
        )


if __name__ == "__main__":
    typer.run(main)
