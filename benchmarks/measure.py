"""Running a program on one core, and timing it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ILPBRIDGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "cli.py")]
_NO_LIMIT = 3600


@dataclass(frozen=True, slots=True)
class Measured:
    """`megabytes` adds up the peaks of the program and its children.

    `at_once` is the most that they were seen to hold together, and `cpu_seconds` their sum.
    """

    output: str
    seconds: float
    megabytes: float
    at_once: float
    cpu_seconds: float
    status: int


def prepare() -> None:
    """Keep to one core, which children inherit, and have the kernels compiled."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    measure([*ILPBRIDGE, "demo"], Path(), _NO_LIMIT)


def run_ours(task: Path, *options: str, command: str = "learn") -> tuple[Measured, dict[str, Any]]:
    folder = task if task.is_dir() else task.parent
    run = measure([*ILPBRIDGE, command, str(task), "--json", *options], folder, _NO_LIMIT)
    return run, json.loads(run.output)


def measure(
    command: Sequence[str], folder: Path, limit: float, *, with_errors: bool = False
) -> Measured:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        started, before = time.perf_counter(), os.times()
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output if with_errors else subprocess.DEVNULL,
        )
        peaks: dict[int, float] = {}
        ended, totals = threading.Event(), [0.0]

        def watch() -> None:
            while not ended.wait(0.05):
                totals.append(_note_peaks(process.pid, peaks))
                if time.perf_counter() - started > limit:
                    process.kill()

        watcher = threading.Thread(target=watch)
        watcher.start()
        process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        watcher.join()
        output.seek(0)
        cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
        megabytes = sum(peaks.values()), max(totals)
        return Measured(output.read(), seconds, *megabytes, cpu_seconds, process.returncode)


def _note_peaks(pid: int, peaks: dict[int, float]) -> float:
    """Returns what the process and its children hold now."""
    held = 0.0
    try:
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peaks[pid] = int(line.split()[1]) / 1024
            elif line.startswith("VmRSS:"):
                held += int(line.split()[1]) / 1024
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            held += _note_peaks(int(child), peaks)
    except OSError:
        pass  # it has just ended
    return held


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print_row(titles)
    print_row(["---", *["--:"] * (len(titles) - 1)])
