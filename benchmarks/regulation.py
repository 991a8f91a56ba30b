"""Time `ilpbridge regulation` beside scikit-learn's tree, and on a tenth and all of the genes."""

import gzip
import json
import resource
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from measure import ILPBRIDGE, Measured, measure, prepare, print_header, print_row
from sklearn.tree import DecisionTreeClassifier

from ilpbridge.bio.regulation.inputs import Files, read_inputs
from ilpbridge.bio.regulation.protocol import Protocol, divide


def run(files: Files, *options: str) -> tuple[Measured, dict[str, Any], float]:
    """Also returns the CPU seconds of the command and its children."""
    given = [files.expression, "--regulators", files.regulators, "--sites", *files.sites]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = measure([*ILPBRIDGE, "regulation", *map(str, given), "--json", *options], Path(), 3600)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return done, json.loads(done.output), cpu


def flat_tree(files: Files, least: int) -> list[object]:
    """A row of figures for fitting alone, with a column for each site and each regulator."""
    inputs, protocol = read_inputs(files, lambda _: None), Protocol()
    levels = protocol.levels(inputs.expression.values)
    sites = np.zeros((len(levels), inputs.sites["site"].nunique()), dtype=np.float32)
    sites[inputs.sites["gene"], inputs.sites["site"].factorize()[0]] = 1
    states = levels[inputs.regulators].T.astype(np.float32)
    train, test = (
        (np.hstack([sites[genes], states[conditions]]), levels[genes, conditions])
        for genes, conditions in map(np.nonzero, divide(inputs, protocol))
    )
    started, cpu = time.perf_counter(), time.process_time()
    tree = DecisionTreeClassifier(min_samples_leaf=least, random_state=0).fit(*train)
    seconds = f"{time.perf_counter() - started:.1f}", f"{time.process_time() - cpu:.1f}"
    return [*seconds, tree.get_n_leaves(), f"{tree.score(*test):.1%}"]


def beside_peer(files: Files, *, with_ensemble: bool) -> None:
    print_header(["Up against down", "learning s", "CPU s", "leaves", "accuracy"])
    for least in (20, 5):
        print_row([f"scikit-learn, {least} a leaf", *flat_tree(files, least)])
    for method in ["tree", *["ensemble"] * with_ensemble]:
        _, found, cpu = run(files, "--method", method, "--no-ablation")
        seconds = (f"{each:.1f}" for each in (found["seconds"]["learn"], cpu))
        rest = found["model"]["n_rules"], f"{found['accuracy']:.1%}"
        print_row([f"ilpbridge {method}", *seconds, *rest])


def scaling(files: Files) -> None:
    """The tenth keeps all regulators, since they are the background."""
    opener = gzip.open if files.expression.suffix == ".gz" else open
    with opener(files.expression, "rt") as file:
        header, *rows = file
    regulators = set(files.regulators.read_text().split())
    kept = [row for n, row in enumerate(rows) if n % 10 == 0 or row.split("\t")[0] in regulators]
    print_header(["Three levels", "examples", "command s", "CPU s", "learning s", "MB", "accuracy"])
    with tempfile.TemporaryDirectory() as folder:
        (tenth := Path(folder, "tenth.pcl")).write_text("".join([header, *kept]))
        for name, path in (("a tenth of the genes", tenth), ("all genes", files.expression)):
            done, found, cpu = run(files._replace(expression=path), "--predict", "level")
            n_examples = sum(np.sum(found[part]["counts"]) for part in ("train", "test"))
            seconds = (f"{each:.1f}" for each in (done.seconds, cpu, found["seconds"]["learn"]))
            rest = f"{done.megabytes:.0f}", f"{found['accuracy']:.1%}"
            print_row([name, f"{n_examples:,}", *seconds, *rest])


def main(
    expression: Annotated[Path, typer.Argument(help="A PCL file.")],
    regulators: Annotated[Path, typer.Argument(help="Their systematic names.")],
    sites: Annotated[Path, typer.Argument(help="A table of factors and genes.")],
    ensemble: Annotated[bool, typer.Option(help="Also boost.")] = True,
) -> None:
    prepare()
    files = Files(expression.resolve(), regulators.resolve(), [sites.resolve()])
    beside_peer(files, with_ensemble=ensemble)
    print()
    scaling(files)


if __name__ == "__main__":
    typer.run(main)
