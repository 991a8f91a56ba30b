"""Time every command and learner through each interface, on the tasks of planted_tasks.py.

Needs Linux's `perf`, whose samples say in which library the time goes.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from against_aleph import aleph_command
from measure import ILPBRIDGE, Measured, measure, prepare, print_header, print_row
from planted_tasks import FAMILIES, Planted, is_picked, plant

_ANY_TIME = 3600
_SCRIPT = """
import csv, json, os, sys, time
sys.path.insert(0, sys.argv[1])
import ilpbridge
task, reading, method, keywords = json.loads(sys.argv[2])
with ilpbridge.load(task, **reading) as session:
    print(time.monotonic(), flush=True)
    found = getattr(session, method)(**keywords)
    if method == "predict":
        csv.writer(sys.stdout).writerows(zip(*found.columns().values()))
    elif "report" in sys.argv:
        session.report("out.html", found)
print(sum(os.times()[:4]))
"""
_SHARES = ("kernels", "Prolog", "clingo", "Python", "other")


class Job(NamedTuple):
    """A command, and the method of `Session` that does the same, with their options."""

    family: str
    command: str
    method: str
    keywords: dict[str, Any]
    peer: str = "engine"


def _learn(family: str, peer: str = "engine", **keywords: Any) -> Job:
    return Job(family, "learn", "learn", keywords, peer)


JOBS = {
    **{f"optimal-{f}": _learn(f, "engine" if f == "wide" else "Aleph") for f in FAMILIES},
    "refine-graph": _learn("graph", "Aleph", search="refine"),
    "exhaustive-graph": _learn("graph", search="exhaustive"),
    "tree-wide": _learn("wide", method="tree"),
    "ruleset-constants": _learn("constants", method="ruleset"),
    "ensemble-deep": _learn("deep", method="ensemble"),
    "cv-deep": Job("deep", "cv", "cross_validate", {"folds": 3}),
    "mine-constants": Job("constants", "mine", "mine", {"min_frequency": 0.01}),
    "predict-graph": Job("graph", "predict", "predict", {}),
    "explain-constants": Job("constants", "explain", "explain", {}, ""),
    "check-deep": Job("deep", "check", "check", {}, ""),
    "report-deep": Job("deep", "report", "learn", {}, ""),
}


class Runner(NamedTuple):
    checkout: Path
    scratch: Path
    limit: int

    def timed(self, command: list[str], folder: Path | None = None) -> Measured:
        """Each process may take `limit` seconds of CPU."""
        capped = ["prlimit", f"--cpu={self.limit}", *command]
        return measure(capped, folder or self.scratch, _ANY_TIME)

    def cell(self, run: Measured) -> str:
        return f"{run.cpu_seconds:.1f}" if run.status == 0 else self._failure(run)

    def _failure(self, run: Measured) -> str:
        return f"> {self.limit}" if run.cpu_seconds > 0.9 * self.limit else "failed"

    def cli(self, job: Job, planted: Planted, *more: str) -> Measured:
        words = [job.command, str(planted.task), *planted.options, *_options(job), *more]
        if job.command in ("predict", "explain"):
            words[1:1] = [str(planted.rules)]
            words += [_first_positive(planted)] * (job.command == "explain")
        if job.command == "report":
            words = ["learn", *words[1:], "--report=out.html"]
        return self.timed([sys.executable, str(self.checkout / "cli.py"), *words])

    def shell(self, job: Job, planted: Planted) -> Measured:
        lines = [" ".join([job.command, *_options(job)])]
        if job.command == "explain":
            rules = " ".join(planted.rules.read_text().splitlines())
            lines = [f"accept {rules}", f"explain {_first_positive(planted)}"]
        if job.command == "report":
            lines = ["learn", "report out.html"]
        (self.scratch / "script").write_text("\n".join([*lines, ""]))
        words = ["shell", str(planted.task), *planted.options, "--script=script"]
        return self.timed([sys.executable, str(self.checkout / "cli.py"), *words])

    def python(self, job: Job, planted: Planted) -> list[str]:
        reading, keywords = dict(planted.reading), dict(job.keywords)
        if job.command in ("predict", "explain"):
            reading["theory"] = str(planted.rules)
        if job.command == "explain":
            keywords["example"] = _first_positive(planted)
        call = json.dumps([str(planted.task), reading, job.method, keywords])
        return [sys.executable, "-c", _SCRIPT, str(self.checkout), call, job.command]

    def shares(self, job: Job, planted: Planted) -> tuple[Measured, list[str]]:
        """Python's run, and where its time went once the task was loaded."""
        samples = str(self.scratch / "samples")
        record = "perf record -q -N -B -e cpu-clock:u -F 200 -k CLOCK_MONOTONIC --no-bpf-event -o"
        run = self.timed([*record.split(), samples, *self.python(job, planted)])
        loaded = float(run.output.partition("\n")[0])
        if run.status == 0:  # leave out perf's own time
            run = replace(run, cpu_seconds=float(run.output.split()[-1]))
        script = ["perf", "script", "-i", samples, "-F", "pid,time,ip,dso"]
        text = subprocess.run(script, capture_output=True, text=True, check=True).stdout
        found = re.findall(r"(\d+) +([\d.]+): +\w+ \((.*)\)", text)
        prologs = {pid for pid, _, library in found if "swipl" in library}
        counts = Counter(
            "Prolog" if pid in prologs else _share_of(library)
            for pid, time, library in found
            if float(time) > loaded
        )
        return run, [f"{100 * counts[name] / max(1, counts.total()):.0f}" for name in _SHARES]


def _share_of(library: str) -> str:
    """`other` is compiled libraries, such as NumPy. Compiled kernels are in no file."""
    name = Path(library).name
    if re.fullmatch(r"perf-\d+\.map|.*anon.*", name):
        return "kernels"
    if "clingo" in name:
        return "clingo"
    return "Python" if name.startswith(("python", "libpython")) else "other"


def _options(job: Job) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in job.keywords.items()]


def _first_positive(planted: Planted) -> str:
    return next(planted.task.glob("*.f")).read_text().partition(".\n")[0]


def main(
    aleph: Annotated[Path, typer.Argument(help="aleph_orig.pl, from the SWI-Prolog pack.")],
    folder: Annotated[Path, typer.Argument(help="Where the tasks are written, and kept.")],
    rows: Annotated[list[str] | None, typer.Argument(help="Patterns, such as `cv-*`.")] = None,
    checkout: Annotated[Path, typer.Option(help="The ilpbridge to time.")] = Path(
        ILPBRIDGE[1]
    ).parent,
    limit: Annotated[int, typer.Option(help="CPU seconds for a process of ours.")] = 60,
    peer_limit: Annotated[int, typer.Option(help="And for a peer's; 0 leaves it out.")] = 5,
    brief: Annotated[bool, typer.Option(help="Leave out the command line and the shell.")] = False,
    seed: int = 0,
) -> None:
    prepare()
    titles = ["CLI s", "shell s", "Python s", "MB", "peer", "peer s"]
    print_header(["Row", *titles, *(f"{name} %" for name in _SHARES)])
    for name, job in JOBS.items():
        for size in (size for size in ("small", "large") if is_picked(f"{name}-{size}", rows)):
            planted = plant(folder, job.family, size, seed=seed)
            with tempfile.TemporaryDirectory() as scratch:
                ours = Runner(checkout.resolve(), Path(scratch), limit)
                run, shares = ours.shares(job, planted)
                cells = [f"{name}-{size}", "", "", ours.cell(run), f"{run.megabytes:.0f}", "", ""]
                if not brief:
                    cells[1] = ours.cell(ours.cli(job, planted))
                if not brief and job.command != "predict":  # which the shell does not have
                    cells[2] = ours.cell(ours.shell(job, planted))
                peer = ours._replace(limit=peer_limit)
                if peer_limit and job.peer == "Aleph":
                    command = aleph_command(aleph.resolve(), planted.task)
                    cells[5:] = "Aleph", peer.cell(peer.timed(command, planted.task))
                elif peer_limit and job.peer:
                    cells[5:] = "Prolog", peer.cell(peer.cli(job, planted, "--engine=prolog"))
            print_row([*cells, *shares])


if __name__ == "__main__":
    typer.run(main)
