"""Cross-validate ilpbridge and Aleph on a task's own folds, and print the table in the docs."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Annotated

import typer
from against_aleph import run_aleph
from measure import prepare, print_header, print_row, run_ours

TIMED = "carcinogenesis alzheimer_*"


def aleph_folds(program: Path, task: Path) -> tuple[float, float]:
    """The seconds of all its processes, and its accuracy over all held-out examples."""
    folds, seconds, right, total = sorted((task / "folds").glob("fold*.f")), 0.0, 0, 0
    folds.sort(key=lambda path: len(path.name))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(task, Path(scratch, task.name), copy_function=shutil.copyfile))
        copy.chmod(0o700)
        with (copy / f"{task.name}.b").open("a") as background:
            background.write("\n:- set(test_pos, 'held.f').\n:- set(test_neg, 'held.n').\n")
        for held in folds:
            for suffix in (".f", ".n"):
                rest = (each.with_suffix(suffix).read_text() for each in folds if each != held)
                (copy / f"{task.name}{suffix}").write_text("\n".join(rest))
                shutil.copyfile(held.with_suffix(suffix), copy / f"held{suffix}")
            finished = run_aleph(program, copy, limit=3600)
            assert finished, f"Aleph did not finish {held}"
            summary = re.findall(r"\[Test set summary\] \[(.*)\]", finished[0].output)[-1]
            tp, fp, fn, tn = json.loads(summary)
            seconds += finished[0].seconds
            right, total = right + tp + tn, total + tp + fp + fn + tn
    return seconds, right / total


def main(
    program: Annotated[Path, typer.Argument(help="aleph_orig.pl, from the SWI-Prolog pack.")],
    tasks: Annotated[list[Path], typer.Argument(help="Task folders that hold `folds/`.")],
    timed: Annotated[str, typer.Option(help="Patterns of the tasks in the mean ratio.")] = TIMED,
) -> None:
    prepare()
    print_header(["Task", "Aleph s", "%", "our s", "%", "ratio", "`--noisy` s", "%"])
    ratios, accuracies = [], []
    for task in map(Path.resolve, tasks):
        seconds, accuracy = aleph_folds(program.resolve(), task)
        options = ("--folds", "folds", "--jobs", "1")
        (plain, found), (noisy, lifted) = (
            run_ours(task, *options, *more, command="cv") for more in ((), ("--noisy",))
        )
        accuracies.append([100 * accuracy, 100 * found["accuracy"], 100 * lifted["accuracy"]])
        ratio, (theirs, ours, ours_noisy) = seconds / plain.seconds, accuracies[-1]
        cells = (seconds, theirs, plain.seconds, ours, ratio, noisy.seconds, ours_noisy)
        print_row([task.name, *(f"{cell:.1f}" for cell in cells)])
        ratios += [ratio] * any(map(task.match, timed.split()))
    means = [f"{mean(column):.1f}" for column in zip(*accuracies, strict=True)]
    print_row(["Mean", "", means[0], "", means[1], "", "", means[2]])
    if ratios:
        print(f"\nOn the timed tasks: {geometric_mean(ratios):.0f} times faster in geometric mean.")


if __name__ == "__main__":
    typer.run(main)
