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
    for task in [*map(Path.resolve, tasks), None]:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            atoms = _learned(task, scratch, count) if task else _paths(scratch, count)
            (scratch / "examples.pl").write_text("".join(f"{atom}\n" for atom in atoms))
            folder = task or scratch / "paths"
            print_row([folder.name, *_times(folder, scratch)])


def _learned(task: Path, scratch: Path, count: int) -> list[str]:
    measure([*ILPBRIDGE, "learn", str(task), "-o", str(scratch / "theory.pl")], task, _LIMIT)
    own = "\n".join((task / f"{task.name}{suffix}").read_text() for suffix in (".f", ".n"))
    return random.Random(0).choices(re.findall(r"^\w+\(.*\)\.", own, re.MULTILINE), k=count)


def _paths(scratch: Path, count: int) -> list[str]:
    """A rule that is slow to prove: a path of three edges, in a graph with 20 from each node."""
    rng, nodes = random.Random(0), range(5000)
    edges = (f"e(n{a}, n{b}).\n" for a in nodes for b in rng.sample(nodes, 20))
    modes = ":- modeh(1, near(+n, +n)).\n:- modeb(*, e(+n, -n)).\n"
    (scratch / "paths").mkdir()
    (scratch / "paths" / "paths.b").write_text(modes + "".join(edges))
    (scratch / "theory.pl").write_text("near(A, B) :- e(A, C), e(C, D), e(D, B).\n")
    return [f"near(n{rng.choice(nodes)}, n{rng.choice(nodes)})." for _ in range(count)]


def _times(task: Path, scratch: Path) -> list[str]:
    theory, examples, stem = scratch / "theory.pl", scratch / "examples.pl", task / task.name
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
