"""How long the shell takes to test a typed clause, beside the task's load time.

python benchmarks/shell_latency.py CARCINOGENESIS_FOLDER
"""

import json
import statistics
import subprocess
import sys
import time

from measure import ILPBRIDGE

ROUNDS = 5
CLAUSES = (
    "active(D) :- ames(D).",
    "active(D) :- has_property(D, salmonella, p), methyl(D, _).",
    "active(D) :- atm(D, _, c, 22, C), gteq(C, 0.1).",
    "active(D) :- atm(D, A, c, 22, _), symbond(D, A, B, 1), atm(D, B, n, 38, _).",
    "active(D) :- six_ring(D, R), nitro(D, N), connected(R, N).",
)


def learned(task: str) -> tuple[float, list[str]]:
    done = subprocess.run([*ILPBRIDGE, "learn", task, "--json"], capture_output=True, check=True)
    fields = json.loads(done.stdout)
    return fields["seconds"]["load"], fields["clauses"]


def latencies(task: str, rules: list[str]) -> list[float]:
    """In a new shell that has these rules, from sending each clause to its last line of output."""
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        [*ILPBRIDGE, "shell", task], stdin=pipe, stdout=pipe, stderr=nowhere, encoding="utf-8"
    ) as shell:

        def seconds(command: str, last: str) -> float:
            assert shell.stdin
            assert shell.stdout
            started = time.perf_counter()
            print(command, file=shell.stdin, flush=True)
            next(line for line in shell.stdout if line.startswith(last))
            return time.perf_counter() - started

        seconds(f"accept {' '.join(rules)}" if rules else "theory", "Theory")
        return [seconds(clause, "Accuracy") for clause in CLAUSES]


def main(task: str) -> None:
    runs = [learned(task) for _ in range(ROUNDS)]
    load = statistics.median(seconds for seconds, _ in runs)
    print(f"load: {1000 * load:.0f} ms, the median of {ROUNDS} runs")
    for rules in ([], runs[0][1]):
        rounds = [latencies(task, rules) for _ in range(ROUNDS)]
        for clause, times in zip(CLAUSES, zip(*rounds, strict=True), strict=True):
            median = statistics.median(times)
            print(f"{len(rules)} rules: {1000 * median:5.1f} ms, {median / load:5.1%}  {clause}")


if __name__ == "__main__":
    main(sys.argv[1])
