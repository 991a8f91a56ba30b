"""The commands that fault trials run, and the processes that those start. For Linux."""

import contextlib
import ctypes
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from helpers import ROOT, cli, facts

SECONDS_TO_HANG = 120
OLD = "what was here before\n"
# Jobs are saved from the start, and not after five seconds. Closing the pipe starts the clock.
LAUNCHER = """
import os, sys
from ilpbridge.commands.main import main
if "cv" in sys.argv:
    from ilpbridge import jobs
    jobs.SECONDS_BEFORE_KEEPING = 0
os.close(int(sys.argv.pop()))
main()
"""


def write_inputs(folder):
    """Each command's arguments. In `cv` a predicate sleeps, so that other processes get jobs."""
    chance, things = random.Random(0), range(300)
    values = [[chance.randrange(4) for _ in "pqr"] for _ in things]
    labels = [((p == 1 and q < 3) or r == 2) != (chance.random() < 0.05) for p, q, r in values]
    rows = [f"x{n},{','.join(map(str, values[n]))},{labels[n]}\n" for n in things]
    (folder / "table.csv").write_text("".join(["id,p,q,r,y\n", *rows]))
    modes = ":- modeh(1, t(+x)).\n:- set(noise, 20).\n"
    modes += "".join(f":- modeb(*, {name}(+x, #v)).\n" for name in "pqr")
    known = "".join(f"{x}(x{n}, {values[n][i]}).\n" for i, x in enumerate("pqr") for n in things)
    padding = "".join(f"{'pqr'[n % 3]}({'y' * 90}{n % 50}, {n % 4}).\n" for n in range(24_000))
    slow = ":- modeb(1, slow(+x)).\nslow(_) :- sleep(0.003), fail.\n"
    for name, text in {"small": known, "large": padding + known, "slow": slow + known}.items():
        (folder / f"{name}.b").write_text(modes + text)
        for end, side in ((".f", True), (".n", False)):
            atoms = (f"t(x{n}).\n" for n in things if labels[n] == side)
            (folder / f"{name}{end}").write_text("".join(atoms))
    _write_graph(folder, chance)
    own = ROOT / "examples" / "homology"
    database = ["--database", own / "proteins.fasta", "--annotations", own / "proteins.tsv"]
    return {
        "rules": ["learn", folder / "small.b"],
        "long": ["learn", folder / "graph.b", "--jobs", "2"],
        "large": ["learn", folder / "large.b"],
        "tree": ["learn", folder / "table.csv", "--target", "y", "--method", "tree"],
        "mine": ["mine", folder / "small.b"],
        "cv": ["cv", folder / "slow.b", "--folds", "6", "--jobs", "2"],
        "homology": ["homology", own / "queries.fasta", *database, "--jobs", "1"],
    }


def _write_graph(folder, chance):
    """Its noise keeps the search going for long enough to call up threads."""
    nodes, marks = range(1500), "abcdefgh"
    marked = {(name, n) for name in marks for n in nodes if chance.random() < 0.4}
    edges = [(n, m) for n in nodes for m in chance.sample(nodes, 3)]
    true = {n for n, m in edges if {("a", m), ("b", m)} <= marked}
    true ^= set(chance.sample(nodes, 300))
    modes = ["modeh(1, t(+x))", "modeb(*, edge(+x, -x))", *(f"modeb(1, {x}(+x))" for x in marks)]
    lines = [f":- {each}" for each in (*modes, "set(noise, 300)")]
    lines += [*(f"{x}(x{n})" for x, n in sorted(marked)), *(f"edge(x{n}, x{m})" for n, m in edges)]
    (folder / "graph.b").write_text(facts(lines))
    (folder / "graph.f").write_text(facts(f"t(x{n})" for n in nodes if n in true))
    (folder / "graph.n").write_text(facts(f"t(x{n})" for n in nodes if n not in true))


class Run:
    """One command. `places` has its `output`, and its folders for `cache` and `temporary` files."""

    def __init__(self, arguments, places):
        folders = {"XDG_CACHE_HOME": places["cache"], "TMPDIR": places["temporary"]}
        ready, told = os.pipe()
        options = ["--json", "-o", places["output"], told]
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCHER, *map(str, [*arguments, *options])],
            env=os.environ | {"PYTHONPATH": str(ROOT)} | {k: str(v) for k, v in folders.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            pass_fds=[told],
            start_new_session=True,
        )
        os.close(told)
        with open(ready, "rb") as pipe:
            pipe.read()
        self.pid, self._started, self._output = self.process.pid, time.monotonic(), places["output"]

    def finished(self):
        """Its streams stay open for as long as any of its processes lives."""
        self.printed, self.messages = self.process.communicate(timeout=SECONDS_TO_HANG)
        self.seconds, self.status = time.monotonic() - self._started, self.process.returncode
        self.written = self._output.read_text()
        return self

    @property
    def result(self):
        return json.loads(self.printed, object_hook=_timeless), self.written


def resumed(arguments, places):
    """As `Run.result`. Nothing is broken now, so this process does the work, to save a second."""
    more = ["--jobs", "1", "--json", "-o", places["output"]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(places["cache"]))
        patch.setattr(tempfile, "tempdir", str(places["temporary"]))
        printed = cli(*arguments, *more)
    assert printed.returncode == 0, printed.stderr
    return json.loads(printed.stdout, object_hook=_timeless), places["output"].read_text()


def _timeless(fields):
    return {name: value for name, value in fields.items() if "seconds" not in name}


def adopt_orphans():
    """So that every process that a trial starts stays below this one."""
    assert not ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER


def descendants(pid):
    """The command line of each that is alive."""
    found = {}
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (thread / "children").read_text().split()):
                if command := Path(f"/proc/{child}/cmdline").read_text():
                    found |= {child: command, **descendants(child)}
    return found


def kill(pid):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


class Cluster:
    """A scheduler and two workers, which are started again when they die."""

    def __init__(self):
        import dask
        from distributed import Client, LocalCluster

        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})  # or it is not replaced
        self._cluster = LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            silence_logs=50,
        )
        self._client, self.address = Client(self._cluster), self._cluster.scheduler_address

    def workers(self):
        self._client.wait_for_workers(2, timeout=SECONDS_TO_HANG)
        return sorted(self._client.run(os.getpid).values())

    def close(self):
        self._client.close()
        self._cluster.close()
