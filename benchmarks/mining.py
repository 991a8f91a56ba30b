"""Time `ilpbridge mine` against `--engine prolog`, and measure its memory.

    python benchmarks/mining.py DATA

DATA holds the folders `aleph/` and `ace/`.
"""

import sys
from pathlib import Path
from typing import Any

from measure import Measured, prepare, print_header, print_row, run_ours

# A task, the least frequency and the greatest length.
TIMED = (
    ("aleph/mutagenesis", 0.2, 4),
    ("aleph/carcinogenesis", 0.1, 4),
    ("aleph/alzheimer_amine", 0.05, 5),
    ("ace/muta230", 0.3, 3),
)
LARGE = (("aleph/carcinogenesis", 0.1, 5), ("aleph/alzheimer_amine", 0.01, 9))


def mine(task: Path, frequency: float, length: int, *more: str) -> tuple[Measured, dict[str, Any]]:
    limits = ("--min-frequency", str(frequency), "--max-length", str(length))
    return run_ours(task, *limits, *more, command="mine")


def main(data: Path) -> None:
    prepare()
    titles = ["Task", "Frequency", "Length", "Queries"]
    print_header([*titles, "Mining, s", "In Prolog, s", "Ratio", "Ratio with start-up"])
    for name, frequency, length in TIMED:
        limits = (frequency, length)
        run, found = mine(data / name, *limits)
        slow_run, slow = mine(data / name, *limits, "--engine", "prolog")
        if slow["patterns"] != found["patterns"]:
            sys.exit(f"the engines differ on {name}")
        ours, theirs = found["seconds"]["mine"], slow["seconds"]["mine"]
        figures = (ours, theirs, theirs / ours, slow_run.seconds / run.seconds)
        print_row([name, *limits, f"{len(found['patterns']):,}", *(f"{x:.2f}" for x in figures)])
    print()
    print_header([*titles, "Status", "Whole run, s", "Peak, MB"])
    for name, frequency, length in LARGE:
        limits = (frequency, length)
        run, found = mine(data / name, *limits)
        used = (f"{run.seconds:.1f}", f"{run.megabytes:.0f}")
        print_row([name, *limits, f"{len(found['patterns']):,}", found["status"], *used])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
