"""How loading, time and memory grow with the number of facts and of examples."""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from measure import ILPBRIDGE, Measured, measure, prepare, print_header, print_row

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
    "`learn`, first run": ["learn"],
    "A tree": ["learn", "--method", "tree"],
    "`mine`": ["mine", "--min-frequency", "0.05", "--max-length", "2"],
}
_LOAD = """
import sys, time, ilpbridge
load, started = ilpbridge.load, time.perf_counter()
with load(sys.argv[1]) as session:
    session.current()
    print(time.perf_counter() - started)
    assert session.query("place(g0, Place)").answers
    print(time.perf_counter() - started)
"""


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


def _run(command: list[str], cache: Path) -> Measured:
    """With a cache of its own, which at first holds only the kernels."""
    if not cache.exists():
        (cache / "ilpbridge").mkdir(parents=True)
        (cache / "ilpbridge" / "kernels").symlink_to(cache_home() / "kernels")
    run = measure(["env", f"XDG_CACHE_HOME={cache}", *command], cache, _LIMIT)
    assert run.output, f"{command} failed"
    return run


def _print_growth(title: str, n_genes: int, n_hits: int, scratch: Path) -> None:
    tasks = scratch / "tenth", scratch / "whole"
    write_task(tasks[0], n_genes // 10, n_hits)
    write_task(tasks[1], n_genes, n_hits)
    for name, (command, *options) in _COMMANDS.items():
        lines = ([*ILPBRIDGE, command, str(task), *options, "--json"] for task in tasks)
        small, large = (_run(line, scratch / "cache") for line in lines)
        figures = (x for run in (small, large) for x in (f"{run.seconds:.1f}", round(run.at_once)))
        ratios = (large.seconds / small.seconds, large.at_once / small.at_once)
        print_row([title, name, *figures, *(f"{ratio:.1f}" for ratio in ratios)])


def _print_loading(task: Path, cache: Path) -> None:
    consult = measure(["swipl", "-g", "consult(facts)", "-t", "halt"], task, _LIMIT).seconds
    first, again = (_run([sys.executable, "-c", _LOAD, str(task)], cache) for _ in range(2))
    print_header(["Until", "`consult` s", "First load s", "Ratio", "Reopened s", "Ratio"])
    ends = ("The task is open", "Prolog has answered a query")
    for end, cold, warm in zip(ends, first.output.split(), again.output.split(), strict=True):
        cells = (
            consult,
            float(cold),
            consult / float(cold),
            float(warm),
            float(cold) / float(warm),
        )
        print_row([end, *(f"{cell:.1f}" for cell in cells)])


def main(
    facts: Annotated[int, typer.Option(help="In the larger task, or 0.")] = 10_000_000,
    examples: Annotated[int, typer.Option(help="In the larger task, or 0.")] = 1_000_000,
) -> None:
    prepare()
    print_header(["Growing to", "Command", "Tenth s", "MB", "Whole s", "MB", "Time", "Memory"])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if examples:
            _print_growth(f"{examples:,} examples", examples, 2, scratch / "examples")
        if facts:
            _print_growth(f"{facts:,} facts", facts // 100, 50, scratch)
            print()
            _print_loading(scratch / "whole", scratch / "empty")


if __name__ == "__main__":
    typer.run(main)
