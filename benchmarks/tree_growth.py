"""How the time and memory of a model's learning grow with the examples, on made-up tasks."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from measure import prepare, print_header, print_row, run_ours

Case = tuple[list[str], object]  # its facts, and its target
Maker = Callable[[random.Random, str], Case]


def _class(chance: random.Random, holds: bool) -> str:
    """A tenth are wrong."""
    return "yes" if holds != (chance.random() < 0.1) else "no"


def _row(chance: random.Random, row: str) -> tuple[list[str], list[int]]:
    """Four numbers and two words."""
    values = [chance.randrange(size) for size in (1000, 1000, 1000, 1000, 8, 8)]
    known = [f"{name}({row}, {value})" for name, value in zip("abcd", values, strict=False)]
    return [*known, f"colour({row}, c{values[4]})", f"shape({row}, s{values[5]})"], values


def classes(chance: random.Random, row: str) -> Case:
    known, (a, b, c, d, colour, shape) = _row(chance, row)
    return known, _class(chance, (a > 600 and colour < 4) or b + c < 600 or (d > 800 and not shape))


def numbers(chance: random.Random, row: str) -> Case:
    known, (a, b, c, _, colour, _) = _row(chance, row)
    return known, round(a * b / 1000 + c * (colour < 4) + chance.gauss(0, 100), 1)


def parts(chance: random.Random, row: str) -> Case:
    """One to three parts, each of a kind and a mass."""
    own = [(chance.randrange(8), chance.randrange(100)) for _ in range(chance.randint(1, 3))]
    known = [
        fact
        for part, (kind, mass) in ((f"{row}_{n}", each) for n, each in enumerate(own))
        for fact in (f"has({row}, {part})", f"kind({part}, k{kind})", f"mass({part}, {mass})")
    ]
    holds = any((kind < 2 and mass > 40) or (kind == 5 and mass < 20) for kind, mass in own)
    return known, _class(chance, holds)


def _measured(owner: str, name: str) -> list[str]:
    return [f"{name}(+{owner}, -{name})", f"+{name} >= #{name}", f"+{name} =< #{name}"]


_OF_ROWS = [mode for name in "abcd" for mode in _measured("row", name)]
_OF_ROWS += ["colour(+row, #colour)", "shape(+row, #shape)"]
_MODES: dict[Maker, list[str]] = {
    classes: _OF_ROWS,
    numbers: _OF_ROWS,
    parts: ["has(+row, -part)", "kind(+part, #kind)", *_measured("part", "mass")],
}


def written(folder: Path, make: Maker, n_examples: int) -> Path:
    task, chance = folder / f"{make.__name__}{n_examples}", random.Random(n_examples)
    if task.exists():
        return task
    cases = [make(chance, f"r{row}") for row in range(n_examples)]
    known = sorted((fact for own, _ in cases for fact in own), key=lambda x: x.partition("(")[0])
    modes = [":- modeh(1, t(+row, #target))", ":- set(dependent, 2)"]
    modes += [f":- modeb(*, {mode})" for mode in _MODES[make]]
    examples = [f"t(r{row}, {target})" for row, (_, target) in enumerate(cases)]
    task.mkdir(parents=True)
    for suffix, lines in (("b", modes + known), ("f", examples)):
        (task / f"t.{suffix}").write_text("".join(f"{line}.\n" for line in lines))
    return task


def main(
    folder: Annotated[Path, typer.Argument(help="Where to keep the tasks.")],
    examples: Annotated[int, typer.Option(help="And then ten times as many.")] = 100_000,
    method: str = "tree",
) -> None:
    prepare()
    print_header(["Task", "Examples", "Rules", "Learning s", "MB", "Growth of s", "Growth of MB"])
    for make in _MODES:
        before: list[float] = []
        for size in (examples, 10 * examples):
            run, found = run_ours(written(folder.resolve(), make, size), "--method", method)
            now = [found["seconds"]["learn"], run.at_once]
            growth = [f"{new / old:.1f}" for old, new in zip(before, now, strict=False)] or ["", ""]
            cells = [f"{size:,}", found["model"]["n_rules"], f"{now[0]:.2f}", f"{now[1]:.0f}"]
            print_row([make.__name__, *cells, *growth])
            before = now


if __name__ == "__main__":
    typer.run(main)
