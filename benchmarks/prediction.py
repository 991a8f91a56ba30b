"""Time `predict` on many examples, beside three ways of proving them one by one in Prolog."""

import random
import re
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from measure import ILPBRIDGE, measure, prepare, print_header, print_row

from ilpbridge.logic.terms import encode

_LIMIT = 3600
# Takes the place of a peer's declarations, so that plain SWI-Prolog can load the background.
_LOAD = (
    "op(500, fy, #),"
    " forall(member(G, [modeh(_, _), modeb(_, _), determination(_, _), set(_, _)]), assertz(G)),"
    " consult({background}), consult({theory})"
)
_LOOP = (
    ", read_file_to_terms({examples}, Atoms, []),"
    " forall(member(A, Atoms), ((A -> L = positive ; L = negative), format('~q,~w~n', [A, L])))"
)
_QUERIES = """
import sys
from pyswip import Prolog
list(Prolog.query(sys.argv[1]))
for line in open(sys.argv[2]):
    atom = line[:-2]
    print(atom, "positive" if list(Prolog.query(atom, maxresult=1)) else "negative", sep=",")
"""


def main(
    tasks: Annotated[list[Path], typer.Argument(help="Folders that hold NAME.b, .f and .n.")],
    count: Annotated[int, typer.Option(help="Examples, drawn from the task's own.")] = 100_000,
) -> None:
    prepare()
    ways = ("a pyswip query each", "`--engine prolog`", "a loop in `swipl`")
    print_header(["Task", "`predict` s", *(t for way in ways for t in (f"{way}, s", "ratio"))])
    for task in map(Path.resolve, tasks):
        with tempfile.TemporaryDirectory() as scratch:
            print_row([task.name, *_times(task, Path(scratch), count)])


def _times(task: Path, scratch: Path, count: int) -> list[str]:
    theory, examples, stem = scratch / "theory.pl", scratch / "examples.pl", task / task.name
    measure([*ILPBRIDGE, "learn", str(task), "-o", str(theory)], task, _LIMIT)
    own = "\n".join(stem.with_suffix(suffix).read_text() for suffix in (".f", ".n"))
    atoms = re.findall(r"^\w+\(.*\)\.", own, re.MULTILINE)
    examples.write_text("".join(f"{atom}\n" for atom in random.Random(0).choices(atoms, k=count)))
    paths = {"background": stem.with_suffix(".b"), "theory": theory, "examples": examples}
    names = {name: encode(str(path)) for name, path in paths.items()}
    predict = [*ILPBRIDGE, "predict", str(theory), str(task), "--examples", str(examples)]
    ours, *others = (
        measure(command, task, _LIMIT)
        for command in (
            predict,
            [sys.executable, "-c", _QUERIES, _LOAD.format(**names), str(examples)],
            [*predict, "--engine", "prolog"],
            ["swipl", "-g", (_LOAD + _LOOP).format(**names), "-t", "halt"],
        )
    )
    positives = {run.output.count(",positive") for run in (ours, *others)}
    assert len(positives) == 1, f"the answers differ: {positives}"
    cells = [(f"{run.seconds:.2f}", f"{run.seconds / ours.seconds:.1f}") for run in others]
    return [f"{ours.seconds:.2f}", *(cell for pair in cells for cell in pair)]


if __name__ == "__main__":
    typer.run(main)
