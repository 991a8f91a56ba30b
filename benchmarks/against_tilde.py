"""Run ilpbridge's trees beside joschout/tilde, and compare their times and accuracies."""

import json
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Annotated

import typer
from measure import measure, prepare, print_header, print_row, run_ours

_DRIVER = Path(__file__).with_name("tilde_peer.py").resolve()
_TO_LOAD = 120  # seconds for the peer to read a task and to test its tree


def folds_of(task: Path, scratch: Path) -> Path:
    """The task's own, or else every tenth key of its examples."""
    if (task / "folds").is_dir():
        return task / "folds"
    facts = next(task.glob("*.kb")).read_text()
    keys = list(dict.fromkeys(re.findall(r"^\w+\((\w+)", facts, re.MULTILINE)))
    for fold in range(10):
        (scratch / f"test{fold}.txt").write_text("\n".join(keys[fold::10]))
    return scratch


def run_peer(peer: Path, python: Path, task: Path, fold: Path, limit: int) -> dict[str, float]:
    """Its `seconds` and `accuracy`; only the limit, if it passed that; or nothing, if it failed."""
    stem = next(task.glob("*.s")).with_suffix("")
    command = [str(each) for each in (python, _DRIVER, stem, fold, limit)]
    output = measure(command, peer, limit + _TO_LOAD, with_errors=True).output
    if result := re.search(r"\[result\] (.*)", output):
        return json.loads(result[1])
    return {"seconds": limit} if "[learning]" in output and "Traceback" not in output else {}


def recorded(peer: Path, task: Path) -> list[str]:
    """The accuracy and the seconds for a fold that the peer's authors recorded with Subtle."""
    path = peer / "data-mai-experiments" / task.name / "output" / "SUBTLE_test.statistics"
    if not path.is_file():
        return ["", ""]
    accuracy, milliseconds = re.findall(r":\s*([\d.]+)", path.read_text())[:2]
    return [f"{float(accuracy):.1%}", f"{float(milliseconds) / 1000:.1f}"]


def main(
    peer: Annotated[Path, typer.Argument(help="A checkout of joschout/tilde.")],
    python: Annotated[
        Path, typer.Argument(help="A Python with problog, scikit-learn and matplotlib.")
    ],
    tasks: Annotated[list[Path], typer.Argument(help="Folders of ACE tasks in the key form.")],
    limit: Annotated[int, typer.Option(help="Seconds that the peer may take for a tree.")] = 90,
    n_folds: Annotated[int, typer.Option(help="How many of the ten folds the peer learns.")] = 1,
) -> None:
    prepare()
    both = ["peer s", "our s", "ratio", "peer accuracy", "our accuracy"]
    print_header(["Task", *both, "ours, ten folds", "recorded, ten folds", "recorded s"])
    ratios = []
    for task in map(Path.resolve, tasks):
        with tempfile.TemporaryDirectory() as scratch:
            folds = folds_of(task, Path(scratch))
            _, ours = run_ours(task, "--folds", str(folds), "--jobs", "1", command="cv")
            files = sorted(folds.glob("test[0-9].txt"))[:n_folds]
            theirs = [run_peer(peer, python.absolute(), task, each, limit) for each in files]
        seconds = run_ours(task)[1]["seconds"]["learn"]  # on all examples, so a tenth more work
        cells = ["fails", f"{seconds:.2f}", "", "", ""]
        if all(theirs):
            is_whole = all("accuracy" in each for each in theirs)
            above, taken = "" if is_whole else "> ", mean(each["seconds"] for each in theirs)
            ratios.append(taken / seconds)
            cells[0], cells[2] = f"{above}{taken:.1f}", f"{above}{ratios[-1]:.0f}"
            if is_whole:
                cells[3:] = (
                    f"{mean(fold['accuracy'] for fold in each):.1%}"
                    for each in (theirs, [fold["test"] for fold in ours["folds"][:n_folds]])
                )
        print_row([task.name, *cells, f"{ours['accuracy']:.1%}", *recorded(peer, task)])
    if ratios:
        print(f"\nAt least {geometric_mean(ratios):.0f} times faster, in geometric mean.")


if __name__ == "__main__":
    typer.run(main)
