"""Seeded tasks with planted rules, and how well `learn` recovers them.

`planted/NAME.pl` holds a family's rules, and `planted/NAME.b` its modes and background rules.
Noise flips training labels. Held-out labels stay true, so the planted rules get all of them right.
"""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import typer
from measure import prepare, print_header, print_row, run_ours
from numpy.random import Generator
from numpy.typing import NDArray

SOURCES = Path(__file__).with_name("planted")
N_HELD_OUT = 2000
TARGET = "faulty"  # of the table


class World(NamedTuple):
    """The examples are atoms, or the rows of a table."""

    facts: list[str]
    examples: list[str] | pd.DataFrame
    labels: NDArray[np.bool_]


def _facts(shape: str, rows: Iterable[Iterable[object]]) -> list[str]:
    return [shape.format(*row) for row in rows]


def _numbered(shape: str, values: NDArray[Any]) -> list[str]:
    """A fact for each cell, with the number of its row."""
    rows = values.reshape(len(values), -1).tolist()
    return [shape.format(row, cell) for row, cells in enumerate(rows) for cell in cells]


def _skewed(rng: Generator, n_values: int, shape: int | tuple[int, int]) -> NDArray[np.int64]:
    weights = 1 / np.arange(3, 3 + n_values)
    return rng.choice(n_values, shape, p=weights / weights.sum())


def wide(rng: Generator, count: int, n_columns: int) -> World:
    words = {f"c{i}": rng.choice(list("abcd"), count) for i in range(n_columns // 2)}
    numbers = {f"x{i}": rng.uniform(0, 100, count).round(1) for i in range(n_columns // 2)}
    t = pd.DataFrame({"part_id": [f"p{i}" for i in range(count)], **words, **numbers})
    rules = (t.c1 == "a") & (t.x1 >= 60), (t.x2 <= 30) & (t.x3 >= 55), (t.c2 == "b") & (t.c3 == "c")
    return World([], t, np.any(rules, axis=0))


def graph(rng: Generator, count: int, n_nodes: int) -> World:
    """Each person follows a twentieth of the others."""
    follows = rng.random((n_nodes, n_nodes)) < 0.05
    verified, moderator = rng.random(n_nodes) < 100 / n_nodes / 1.2, rng.random(n_nodes) < 0.4
    region = rng.integers(4, size=n_nodes)
    a, b = np.divmod(rng.choice(n_nodes**2, count, replace=False), n_nodes)
    labels = (follows[a] & verified & follows.T[b]).any(axis=1)
    facts = _facts("follows(p{}, p{})", np.argwhere(follows))
    facts += _facts("verified(p{})", np.argwhere(verified))
    facts += _facts("moderator(p{})", np.argwhere(moderator))
    facts += _numbered("region(p{}, r{})", region)
    atoms = _facts("trusts(p{}, p{})", zip(a, b, strict=True))
    return World(facts, atoms, labels | (region[a] == region[b]) & moderator[b])


def constants(rng: Generator, count: int, n_products: int) -> World:
    baskets, town = _skewed(rng, n_products, (count, 20)), _skewed(rng, 30, count)
    brand = rng.integers(n_products // 10, size=n_products)
    has = [(baskets == product).any(axis=1) for product in range(9)]
    rules = has[3] & has[8], has[5] & (town == 0), has[1] & (brand[baskets] == 0).any(axis=1)
    facts = list(dict.fromkeys(_numbered("bought(c{}, p{})", baskets)))
    facts += _numbered("brand(p{}, b{})", brand) + _numbered("town(c{}, t{})", town)
    return World(facts, [f"returns(c{i})" for i in range(count)], np.any(rules, axis=0))


def lists(rng: Generator, count: int, length: int) -> World:
    logs = rng.integers(round(1.3 * length**0.5) + 2, size=(count, length))

    def adjacent(first: int, second: int) -> Any:
        return ((logs[:, :-1] == first) & (logs[:, 1:] == second)).any(axis=1)

    rules = adjacent(1, 2) & adjacent(3, 4), logs[:, 0] == 5, adjacent(6, 6) & adjacent(7, 8)
    atoms = [f"alarming([e{',e'.join(map(str, log))}])" for log in logs.tolist()]
    return World([], atoms, np.any(rules, axis=0))


def recursion(rng: Generator, count: int, length: int) -> World:
    numbers = rng.integers(1, 100, (count, length))
    numbers[rng.random((count, length)) < 2 / length] *= -1
    rows = [row[: rng.integers(4, length + 1)] for row in numbers]
    labels = np.array([((row < 0) & (row % 2 == 0)).any() for row in rows])
    return World([], [f"flagged({row.tolist()})" for row in rows], labels)


def deep(rng: Generator, count: int, n_levels: int) -> World:
    """A product is assembled in levels. Each assembly has one from the level below, and a piece."""
    n_pieces, n_firms = 500, 60
    material, supplier = rng.integers(2 * n_levels, size=n_pieces), np.arange(n_pieces) % n_firms
    grams, country = rng.integers(1, 1800 // n_levels, n_pieces), np.arange(n_firms) % 20
    facts: list[str] = []
    held = np.zeros((1, 0), dtype=np.int64)
    for level in range(n_levels):
        size = count if level == n_levels - 1 else 300
        below, piece = rng.integers(len(held), size=size), rng.integers(n_pieces, size=size)
        held = np.column_stack([held[below], piece])
        facts += _numbered(f"part(a{level}_{{}}, x{{}})", piece)
        facts += _numbered(f"part(a{level}_{{}}, a{level - 1}_{{}})", below) if level else []
    facts += _numbered("material(x{}, m{})", material) + _numbered("grams(x{}, {})", grams)
    facts += _numbered("supplier(x{}, f{})", supplier) + _numbered("based_in(f{}, k{})", country)
    facts += _facts("certified(f{})", np.argwhere(rng.random(n_firms) < 0.95))
    labels = (material[held] == 1).any(axis=1) & (country[supplier[held]] == 2).any(axis=1)
    labels |= (material[held] == 3).any(axis=1) & (grams[held].sum(axis=1) >= 900)
    return World(facts, [f"recalled(a{n_levels - 1}_{i})" for i in range(count)], labels)


def few(rng: Generator, count: int, n_blocks: int) -> World:
    """Each scene is one stack."""
    shape = (count, n_blocks)
    traits = {
        "colour": rng.choice(["red", "green", "blue", "white"][: 2 + n_blocks // 5], shape),
        "shape": rng.choice(["cube", "slab", "disc", "wedge"][: 2 + n_blocks // 5], shape),
        "size": rng.choice(["small", "large"], shape),
    }
    blocks = np.arange(count * n_blocks).reshape(shape)
    facts = _numbered("block(s{}, b{})", blocks)
    facts += _facts("on(b{}, b{})", ((top, top + 1) for top in blocks[:, :-1].flat))
    for name, values in traits.items():
        facts += _numbered(name + "(b{}, {})", values.ravel())
    labels = ((traits["colour"][:, :-1] == "red") & (traits["shape"][:, 1:] == "cube")).any(axis=1)
    return World(facts, [f"stable(s{i})" for i in range(count)], labels)


def million(rng: Generator, count: int, n_viewers: int) -> World:
    n_films = n_viewers // 4
    likes, genre = rng.integers(10, size=(n_viewers, 3)), rng.integers(10, size=n_films)
    speaks, language = rng.integers(4, size=n_viewers), rng.integers(4, size=n_films)
    plan, age = rng.choice(["free", "basic", "premium"], n_viewers), rng.integers(12, 70, n_viewers)
    awarded = rng.random(n_films) < 0.3
    v, f = np.divmod(rng.choice(n_viewers * n_films, count, replace=False), n_films)
    labels = (likes[v] == genre[f, None]).any(axis=1) & (plan[v] == "premium")
    labels |= (speaks[v] == language[f]) & awarded[f] | (age[v] <= 25) & (genre[f] == 0)
    facts = list(dict.fromkeys(_numbered("likes(v{}, g{})", likes)))
    facts += _numbered("speaks(v{}, l{})", speaks) + _numbered("plan(v{}, {})", plan)
    facts += _numbered("age(v{}, {})", age) + _numbered("genre(f{}, g{})", genre)
    facts += _numbered("language(f{}, l{})", language)
    facts += _facts("awarded(f{})", np.argwhere(awarded))
    return World(facts, _facts("watches(v{}, f{})", np.column_stack([v, f]).tolist()), labels)


# The number of training examples, and the family's own measure of size.
SIZES: dict[Callable[[Generator, int, int], World], dict[str, tuple[int, int]]] = {
    wide: {"small": (1000, 20), "large": (5000, 100)},
    graph: {"small": (500, 200), "large": (10_000, 1000)},
    constants: {"small": (1000, 200), "large": (20_000, 5000)},
    lists: {"small": (500, 30), "large": (3000, 300)},
    recursion: {"small": (200, 10), "large": (1000, 100)},
    deep: {"small": (500, 6), "large": (10_000, 20)},
    few: {"small": (40, 4), "large": (80, 12)},
    million: {"small": (100_000, 2000), "large": (1_000_000, 20_000)},
}
FAMILIES = {make.__name__: make for make in SIZES}


@dataclass(frozen=True, slots=True)
class Planted:
    """`task` is a folder of Aleph files, or a table."""

    task: Path
    held_out: Path
    rules: Path

    @property
    def reading(self) -> dict[str, str]:
        return {"target": TARGET} if self.task.suffix else {}

    @property
    def options(self) -> list[str]:
        return [f"--{name}={value}" for name, value in self.reading.items()]


def plant(root: Path, family: str, size: str, noise: float = 0, seed: int = 0) -> Planted:
    """Write a task under `root`, unless it is there."""
    folder, make = root.resolve() / f"{family}-{size}-{noise:g}-{seed}", FAMILIES[family]
    suffix = "" if (SOURCES / f"{family}.b").exists() else ".csv"
    planted = Planted(*(folder / name for name in (family + suffix, f"held{suffix}", "rules.pl")))
    if planted.rules.exists():
        return planted
    (count, scale), rng = SIZES[make][size], np.random.default_rng(seed)
    facts, examples, labels = make(rng, count + N_HELD_OUT, scale)
    labels[:count] ^= rng.random(count) < noise
    (folder if suffix else planted.task).mkdir(parents=True, exist_ok=True)
    if isinstance(examples, pd.DataFrame):
        examples[TARGET] = np.where(labels, "yes", "no")
        examples[:count].to_csv(planted.task, index=False)
        examples[count:].to_csv(planted.held_out, index=False)
    else:
        stem, atoms = planted.task / family, np.array(examples, dtype=object)
        _write(stem.with_suffix(".b"), facts, (SOURCES / f"{family}.b").read_text())
        for path, rows in ((stem, slice(count)), (planted.held_out, slice(count, None))):
            _write(path.with_suffix(".f"), atoms[rows][labels[rows]])
            _write(path.with_suffix(".n"), atoms[rows][~labels[rows]])
    shutil.copy(SOURCES / f"{family}.pl", planted.rules)
    return planted


def _write(path: Path, atoms: Iterable[str], first: str = "") -> None:
    path.write_text(first + "".join(f"{atom}.\n" for atom in atoms))


def is_picked(name: str, patterns: list[str] | None) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns or ["*"])


def main(
    folder: Annotated[Path, typer.Argument(help="Where the tasks are written, and kept.")],
    rows: Annotated[list[str] | None, typer.Argument(help="Patterns, such as `wide-*`.")] = None,
    noise: Annotated[list[float] | None, typer.Option(help="By default, 0 and 0.1.")] = None,
    seed: int = 0,
) -> None:
    prepare()
    shares = noise or [0, 0.1]
    titles = ("held out %", "literals", "CPU s", "MB")
    print_header(
        ["Task", *(t for x in shares for t in (f"{x:.0%} noise: {titles[0]}", *titles[1:]))]
    )
    for family, make in FAMILIES.items():
        for size in (size for size in SIZES[make] if is_picked(f"{family}-{size}", rows)):
            cells: list[object] = [f"{family}-{size}"]
            for share in shares:
                planted = plant(folder, family, size, share, seed)
                options = [
                    *planted.options,
                    f"--test={planted.held_out}",
                    *["--noisy"] * (share > 0),
                ]
                run, result = run_ours(planted.task, *options)
                cells += [f"{100 * result['test']['accuracy']:.1f}", result["size"]]
                cells += [f"{run.cpu_seconds:.1f}", f"{run.megabytes:.0f}"]
            print_row(cells)


if __name__ == "__main__":
    typer.run(main)
