"""What one Python process holds as it fits again and again. For Linux.

python tests/many_fits.py COUNT
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from fault_runs import descendants
from helpers import ROOT

import ilpbridge


def fit(number):
    """Each kind in turn, on other data each time. None is closed or collected by hand."""
    chance = np.random.default_rng(number)
    rows = pd.DataFrame({"a": chance.normal(size=60), "b": chance.choice(list("pqr"), 60)})
    labels = (rows.a > 0) & (rows.b != "p")
    kind = number % 5
    if kind == 0:
        return ilpbridge.RuleClassifier().fit(rows, labels)
    if kind == 1:
        return ilpbridge.TreeClassifier().fit(rows, labels)
    if kind == 2:
        return ilpbridge.EnsembleRegressor(settings={"trees": 5}).fit(rows, rows.a + labels)
    return ilpbridge.load(ROOT / "examples" / ("trains" if kind == 3 else "family")).learn()


def held():
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "MB": int(status["VmRSS"].split()[0]) // 1024,
        "Open files": len(os.listdir("/proc/self/fd")),
        "Threads": int(status["Threads"]),
        "Processes": len(descendants(os.getpid())),
        "Temporary folders": len(os.listdir(tempfile.gettempdir())),
    }


def main(count):
    """Prints the most that was held after any fit in each tenth. True if it did not stay flat."""
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        rows = pd.DataFrame([fit(number) and held() for number in range(count)])
    most = rows.groupby((rows.index * 10 // count + 1) * count // 10).max()
    print(f"| Fits | {' | '.join(most)} |\n|{'--:|' * (1 + most.shape[1])}")
    for row in most.itertuples():
        print(f"| {' | '.join(map(str, row))} |")
    first, last = most.iloc[1], most.iloc[-1]
    return bool((last > first * [1.05, 1, 1, 1, 1]).any())


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
