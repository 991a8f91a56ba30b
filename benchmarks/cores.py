"""What a second core or a second Dask worker gains, and a projection to 100 workers.

    python benchmarks/cores.py DATA [PATTERN]

DATA holds `aleph/`, `popper/` and `bio/homology/`. PATTERN picks the commands.
Run it on a quiet machine with at least two cores.
"""

import json
import math
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from distributed import LocalCluster
from homology import draw
from measure import ILPBRIDGE, measure, print_header, print_row

from ilpbridge.bio.fasta import read_fasta
from ilpbridge.files import cache_home
from ilpbridge.jobs import map_jobs, on_cluster

THREADED = (
    "learn aleph/proteins",
    "learn aleph/cora",
    "learn aleph/citeseer",
    "learn popper/noisy-alzheimer_acetyl --noisy",
    "learn popper/noisy-drugdrug --noisy",
    "mine aleph/alzheimer_amine --min-frequency 0.02 --max-length 6",
)
N_FOLDS, N_QUERIES, QUERIES_IN_A_JOB = 10, 64, 4
N_WORKERS, MANY_FOLDS, MANY_QUERIES = 100, 100, 4000
_N_EMPTY_JOBS, _LIMIT = 500, 3600
CORES = sorted(os.sched_getaffinity(0))[:2]


def timed(n_cores: int, data: Path, *command: str) -> tuple[float, Any, str]:
    """The seconds of the whole process, those that it reports, and the rest of its output."""
    os.sched_setaffinity(0, CORES[:n_cores])
    run = measure([*ILPBRIDGE, *command, "--json"], data, _LIMIT)
    os.sched_setaffinity(0, CORES)
    found = json.loads(run.output)
    return run.seconds, found.pop("seconds"), json.dumps(found)


@contextmanager
def kernels_alone_cached() -> Iterator[None]:
    """So that no run reuses the searches of another."""
    kernels, before = cache_home() / "kernels", dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        cache_home().mkdir()
        (cache_home() / "kernels").symlink_to(kernels)
        yield
    os.environ.clear()
    os.environ.update(before)


def threads(data: Path, commands: list[str]) -> None:
    print_header(["Command", "One core, s", "Two, s", "Ratio"])
    for command in commands:
        (one, _, alone), (two, _, helped) = (timed(n, data, *command.split()) for n in (1, 2))
        if alone != helped:
            sys.exit(f"the results of `{command}` differ")
        print_row([f"`{command}`", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"])
    print()


def homology_command(data: Path, folder: Path) -> list[str]:
    own = data / "bio" / "homology"
    domains, queries = read_fasta(own / "scop40.fasta.gz", print), folder / "queries.fasta"
    names = draw(own)[0][:N_QUERIES]
    queries.write_text("".join(f">{name}\n{domains[name].sequence}\n" for name in names))
    files = ["--database", own / "swissprot_core.fasta.gz"]
    files += ["--annotations", own / "swissprot_core.tsv.gz"]
    return ["homology", str(queries), *map(str, files), "--searcher", "psiblast"]


def seconds_per_job(address: str) -> float:
    with on_cluster(address):
        started = time.perf_counter()
        map_jobs(abs, partial(partial, abs), range(_N_EMPTY_JOBS), 2, lambda _: None, files=())
        return (time.perf_counter() - started) / _N_EMPTY_JOBS


def jobs(data: Path, folder: Path, address: str, names: list[str]) -> None:
    commands = {
        "cv": ["cv", "aleph/carcinogenesis", "--folds", "aleph/carcinogenesis/folds"],
        "homology": homology_command(data, folder),
    }
    overhead, projected = seconds_per_job(address), []
    print_header(
        ["Command", "One core, s", "Two, s", "Ratio", "Two workers, s", "Against two jobs"]
    )
    for name in names:
        command, runs = commands[name], []
        for n_cores, *more in ((1,), (2,), (2, "--scheduler", address)):
            with kernels_alone_cached():
                runs.append(timed(n_cores, data, *command, *more))
        (one, reported, _), (two, *_), (remote, *_) = runs
        if len({output for *_, output in runs}) > 1:
            sys.exit(f"the results of `{name}` differ")
        cells = f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", f"{remote:.1f}"
        print_row([f"`{name}`", *cells, f"{remote / two - 1:+.0%}"])
        if name == "cv":
            projected.append((f"{MANY_FOLDS} folds", MANY_FOLDS, N_FOLDS, reported, remote))
        else:
            counts = MANY_QUERIES // QUERIES_IN_A_JOB, N_QUERIES // QUERIES_IN_A_JOB
            projected.append((f"{MANY_QUERIES:,} searches", *counts, reported["search"], remote))
    print(f"\nThe scheduler takes {1000 * overhead:.1f} ms a job.\n")
    print_header(
        ["Projection", "Jobs", "A job, s", "Not shared, s", "One core, s", "100 workers, s"]
    )
    for name, (what, n_jobs, n_measured, work, total) in zip(names, projected, strict=True):
        job, serial = work / n_measured, total - work / 2
        shared = max(job * math.ceil(n_jobs / N_WORKERS), n_jobs * overhead)
        totals = (f"{serial + each:,.0f}" for each in (n_jobs * job, shared))
        print_row([f"`{name}`, {what}", f"{n_jobs:,}", f"{job:.1f}", f"{serial:.1f}", *totals])


def main(data: Path, pattern: str) -> None:
    measure([*ILPBRIDGE, "demo"], Path(), _LIMIT)  # which compiles the kernels
    if commands := [each for each in THREADED if re.search(pattern, each)]:
        threads(data, commands)
    if names := [each for each in ("cv", "homology") if re.search(pattern, each)]:
        quiet = {
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        }
        with (
            tempfile.TemporaryDirectory() as folder,
            LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, **quiet) as cluster,
        ):
            jobs(data, Path(folder), cluster.scheduler_address, names)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), "".join(sys.argv[2:]))
