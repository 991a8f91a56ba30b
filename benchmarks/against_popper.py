"""Run ilpbridge and Popper side by side, and print the table in docs/benchmarks.md."""

import re
import shlex
from pathlib import Path
from statistics import geometric_mean
from typing import Annotated

import typer
from measure import measure, prepare, print_header, print_row, run_ours

_SCORE = re.compile(r"tp:\d+ fn:(\d+) tn:\d+ fp:(\d+) size:(\d+)", re.IGNORECASE)
# How long Popper must take, without recursion and with it, for a task to count in the mean.
_HARD = {False: 10, True: 5}


def main(
    command: Annotated[str, typer.Argument(help="How to run Popper, such as 'python popper.py'.")],
    tasks: Annotated[list[Path], typer.Argument(help="Folders. Those named noisy-* get --noisy.")],
    limit: Annotated[float, typer.Option(help="Seconds that each may take.")] = 60,
) -> None:
    prepare()
    print_header(
        ["Task", "Popper s", "cost", "MB", "our s", "cost", "MB", "ratio", "status", "early cost"]
    )
    ratios: dict[bool, list[float]] = {False: [], True: []}
    every, memory, n_proved, n_finished = [], [], 0, 0
    for task in map(Path.resolve, filter(Path.is_dir, tasks)):
        options = ["--timeout", str(limit), *["--noisy"] * task.name.startswith("noisy-")]
        theirs = measure(
            [*shlex.split(command), str(task), *options], Path(), limit + 1, with_errors=True
        )
        ours, result = run_ours(task, *options)
        seconds, scores = min(theirs.seconds, limit), _SCORE.findall(theirs.output)
        ratio = seconds / ours.seconds
        early = ""
        if result["status"] != "optimal":  # what we have in a tenth of Popper's time
            _, hurried = run_ours(task, *options, "--timeout", str(seconds / 10))
            is_solution = hurried["train"]["accuracy"] == 1 or "--noisy" in options
            early = f"{hurried['cost']:g}" if is_solution else "none"
        print_row(
            [
                task.name,
                f"{seconds:.1f}" if seconds < limit else "timeout",
                sum(map(int, scores[-1])) if scores else "",
                f"{theirs.megabytes:.0f}",
                f"{ours.seconds:.1f}",
                f"{result['cost']:g}",
                f"{ours.megabytes:.0f}",
                f"{ratio:.1f}",
                result["status"],
                early,
            ]
        )
        is_recursive = (
            re.search(r"^\s*enable_(pi|rec)", (task / "bias.pl").read_text(), re.M) is not None
        )
        ratios[is_recursive] += [ratio] * (seconds >= _HARD[is_recursive])
        every.append(ratio)
        memory.append(ours.megabytes / theirs.megabytes)
        n_proved += result["status"] == "optimal"
        n_finished += seconds < limit
    print()
    for is_recursive, hard in ratios.items():
        if hard:
            print(
                f"- {'With' if is_recursive else 'Without'} recursion, on the {len(hard)} tasks"
                f" where Popper needs {_HARD[is_recursive]} s or more:"
                f" {geometric_mean(hard):.1f} times faster in geometric mean."
            )
    print(f"- The lowest ratio is {min(every):.2f}.")
    print(f"- ilpbridge proves {n_proved} of {len(every)} optimal; Popper finishes {n_finished}.")
    print(f"- Peak memory is {geometric_mean(memory):.2f} of Popper's, in geometric mean.")


if __name__ == "__main__":
    typer.run(main)
