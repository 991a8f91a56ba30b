"""How loading, time and memory grow with the number of facts and of examples."""

import json
import os
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from measure import ILPBRIDGE, measure, prepare, print_header, print_row

from ilpbridge.files import cache_home

_LIMIT = 3600
_MODES = """\
:- modeh(1, enzyme(+gene)).
:- modeb(*, hit(+gene, -protein, #strength)).
:- modeb(*, keyword(+protein, #word)).
:- modeb(1, place(+gene, #place)).
:- set(clauselength, 4).
:- [facts].
"""
_COMMANDS = {
    "learn": ["learn"],
    "tree": ["learn", "--method", "tree"],
    "mine": ["mine", "--min-frequency", "0.05", "--max-length", "3"],
}


def write_task(folder: Path, n_genes: int, n_hits: int) -> None:
    """A gene is an enzyme if it is in a certain place, and hits a protein with a certain keyword.

    Each gene has `n_hits` facts about its hits, one about its place, and its share of the
    keywords, which are as many as the hits.
    """
    chance, n_words = np.random.default_rng(0), 10
    n_proteins = n_genes * n_hits // n_words
    words = (4 * n_hits * n_words * chance.random((n_proteins, n_words)) ** 1.2).astype(int)
    hits = chance.integers(n_proteins, size=(n_genes, n_hits))
    places = chance.integers(3, size=n_genes)
    is_enzyme = (words == 0).any(axis=1)[hits].any(axis=1) & (places == 0)
    strengths = chance.choice(["weak", "fair", "strong"], hits.size).tolist()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "facts.pl").open("w") as file:
        pairs = enumerate(zip(hits.ravel().tolist(), strengths, strict=True))
        file.writelines(f"hit(g{n // n_hits}, p{p}, {s}).\n" for n, (p, s) in pairs)
        keywords = enumerate(words.ravel().tolist())
        file.writelines(f"keyword(p{n // n_words}, k{word}).\n" for n, word in keywords)
        file.writelines(f"place(g{gene}, c{x}).\n" for gene, x in enumerate(places.tolist()))
    (folder / "enzyme.b").write_text(_MODES)
    for suffix, flags in ((".f", is_enzyme), (".n", ~is_enzyme)):
        atoms = (f"enzyme(g{gene}).\n" for gene in np.flatnonzero(flags).tolist())
        (folder / f"enzyme{suffix}").write_text("".join(atoms))


def _run(command: list[str], task: Path, cache: Path) -> tuple[float, float, dict[str, float]]:
    (cache / "ilpbridge").mkdir(parents=True, exist_ok=True)
    if not (cache / "ilpbridge" / "kernels").exists():
        (cache / "ilpbridge" / "kernels").symlink_to(cache_home() / "kernels")
    line = [*ILPBRIDGE, command[0], str(task), *command[1:], "--json"]
    run = measure(["env", f"XDG_CACHE_HOME={cache}", *line], task, _LIMIT)
    return run.seconds, run.at_once, json.loads(run.output)["seconds"]


def main(
    facts: Annotated[int, typer.Option(help="In the larger task of the first pair.")] = 10_000_000,
    examples: Annotated[int, typer.Option(help="In that of the second pair.")] = 1_000_000,
    consult: Annotated[bool, typer.Option(help="Time SWI-Prolog's `consult` too.")] = True,
) -> None:
    prepare()
    pairs = {"facts": (facts, facts // 100, 50), "examples": (examples, examples, 2)}
    loads = []
    print_header(["Growing", "Command", "Tenth s", "MB", "Whole s", "MB", "Time", "Memory"])
    for name, (count, n_genes, n_hits) in pairs.items():
        with tempfile.TemporaryDirectory() as scratch:
            tasks = [Path(scratch, "tenth"), Path(scratch, "whole")] * bool(count)
            for task, share in zip(tasks, (10, 1), strict=False):
                write_task(task, n_genes // share, n_hits)
            os.sync()
            runs = {"learn, first run": ["learn"], **_COMMANDS} if tasks else {}
            for title, command in runs.items():
                small, large = (_run(command, task, Path(scratch, "cache")) for task in tasks)
                figures = (x for s, mb, _ in (small, large) for x in (f"{s:.1f}", f"{mb:.0f}"))
                ratios = (f"{large[0] / small[0]:.1f}", f"{large[1] / small[1]:.1f}")
                print_row([f"{count:,} {name}", title, *figures, *ratios])
                loads += [large[2]["load"]] * (name == "facts" and command == ["learn"])
            if name == "facts" and tasks and consult:
                swipl = ["swipl", "-g", "consult(facts)", "-t", "halt"]
                loads.insert(0, measure(swipl, tasks[1], _LIMIT).seconds)
    if len(loads) == 3:
        print()
        print_header(["Facts", "`consult` s", "First load s", "Ratio", "Reopened s", "Ratio"])
        cells = (loads[0], loads[1], loads[0] / loads[1], loads[2], loads[1] / loads[2])
        print_row([f"{facts:,}", *(f"{cell:.1f}" for cell in cells)])


if __name__ == "__main__":
    typer.run(main)
