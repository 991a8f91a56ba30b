"""Learn Clus's yeast tasks, and print the rows of the table in docs/arff.md."""

from pathlib import Path
from typing import Annotated

import typer
from measure import prepare, print_header, print_row, run_ours

_NAMES = ("seq_FUN", "gasch1_FUN", "cellcycle_FUN")


def main(
    folder: Annotated[Path, typer.Argument(help="Holds NAME.train.arff, .valid.arff and so on.")],
    names: Annotated[list[str] | None, typer.Argument()] = None,
    seed: int = 0,
) -> None:
    prepare()
    print_header(["Data", "Method", "auprc", "interpolated_auprc", "Rules", "s", "MB"])
    for name in names or _NAMES:
        train, valid, test = (
            str(min(folder.resolve().rglob(f"{name}.{part}.arff*")))
            for part in ("train", "valid", "test")
        )
        for method in ("tree", "ensemble"):
            options = ["--valid", valid, "--test", test, "--method", method, "--seed", str(seed)]
            run, found = run_ours(Path(train), *options)
            areas = [f"{found['test'][key]:.3f}" for key in ("auprc", "interpolated_auprc")]
            costs = [f"{run.seconds:.0f}", f"{run.megabytes:.0f}"]
            print_row([name, method, *areas, found["model"]["n_rules"], *costs])


if __name__ == "__main__":
    typer.run(main)
