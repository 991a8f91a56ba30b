"""Write two made-up tasks of the size of a genome study, for `tree_engines.py`."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer


def regulation(chance: random.Random) -> Iterator[tuple[str, str]]:
    """100,000 pairs of a gene and a condition, whose class depends on motifs and regulators."""
    yield "b", ":- modeh(1, level(+gene, +condition, #class)). :- set(dependent, 3)"
    yield "b", ":- modeb(*, motif(+gene, #motif)). :- modeb(*, state(+condition, #reg, #state))"
    motifs = [chance.sample(range(200), 20) for _ in range(1000)]
    states = [
        {reg: chance.choice((-1, 1)) for reg in chance.sample(range(100), 40)} for _ in range(100)
    ]
    for gene, own in enumerate(motifs):
        yield from (("b", f"motif(g{gene}, m{motif})") for motif in own)
    for condition, active in enumerate(states):
        yield from (("b", f"state(c{condition}, r{reg}, {state})") for reg, state in active.items())
        for gene, own in enumerate(motifs):
            drive = sum(active.get(motif, 0) for motif in own if motif < 12) + chance.gauss(0, 0.4)
            level = "up" if drive > 0.5 else "down" if drive < -0.5 else "flat"
            yield "f", f"level(g{gene}, c{condition}, {level})"


def function(chance: random.Random) -> Iterator[tuple[str, str]]:
    """4,000 genes with some of 584 classes in three levels, which their homologues hint at."""
    yield "b", ":- modeh(1, function(+gene, #classes)). :- set(dependent, 2)"
    for mode in (
        "hit(+gene, -hit)",
        "keyword(+hit, #word)",
        "score(+hit, -score)",
        "+score >= #score",
    ):
        yield "b", f":- modeb(*, {mode})"
    for gene in range(4000):
        paths = [[chance.randrange(8) for _ in range(3)] for _ in range(chance.randint(1, 3))]
        yield "f", f"function(g{gene}, {['/'.join(map(str, path)) for path in paths]})"
        for hit in (f"h{gene}_{number}" for number in range(10)):
            score, (top, middle, _) = chance.random(), chance.choice(paths)
            word = 8 * top + middle if chance.random() < score else chance.randrange(300)
            yield "b", f"hit(g{gene}, {hit}). keyword({hit}, w{word}). score({hit}, {score:.3f})"


def main(folder: Annotated[Path, typer.Argument(help="Where to write the tasks.")]) -> None:
    for make in (regulation, function):
        task = folder / make.__name__
        task.mkdir(parents=True, exist_ok=True)
        lines = list(make(random.Random(0)))
        for suffix in "bf":
            text = "".join(f"{line}.\n" for own, line in lines if own == suffix)
            (task / f"{make.__name__}.{suffix}").write_text(text)


if __name__ == "__main__":
    typer.run(main)
