"""Break a command at a seeded moment, check what it leaves, and run it again. For Linux.

    python tests/fault_trials.py COUNT [FIRST_SEED] [FAULT]...

Only processes below this one are ever signalled.
"""

import contextlib
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

from fault_runs import OLD, Cluster, Run, adopt_orphans, descendants, kill, resumed, write_inputs

import ilpbridge
from ilpbridge.clock import Clock
from ilpbridge.cover.jit import load_kernels
from ilpbridge.files import Scratch, cache_home

PLACES = ("output", "cache", "temporary")
ANY = ["rules", "large", "tree", "mine", "cv", "long"]
# Each fault with its commands and its number of trials in 40.
FAULTS = {
    "kill-prolog": (ANY, 6),
    "kill-job": (["cv"], 3),
    "kill-main": ([*ANY, "large", "cv"], 7),
    "ctrl-c": (ANY, 7),
    "full-disk": ([*ANY, "large", "large"], 6),
    "cut-facts": (["large"], 2),
    "cut-jobs": (["cv"], 2),
    "cut-searches": (["homology"], 1),
    "cut-kernels": (["rules"], 1),
    "two-at-once": ([*ANY, "large"], 3),
    "kill-worker": (["cv"], 2),
}
MAY_END_A_RUN = ("kill-prolog", "full-disk", "cut-facts")
ORDER = [name for name, (_, share) in FAULTS.items() for _ in range(share)]
UNCLEAR = re.compile(r"Traceback|Exception ignored|Fatal Python|error\[(internal|prolog-missing)")


class Trials:
    """What the trials share: inputs, kernels, a cluster, and each command's unbroken run."""

    def __init__(self, folder):
        self.folder, self.commands = folder, write_inputs(folder)
        load_kernels(lambda: None, Clock())
        shutil.copytree(cache_home() / "kernels", folder / "kernels")
        self.cluster, self._unbroken = None, {}

    def places(self, folder, on_disk=()):
        places = {name: folder / ("disk" if name in on_disk else "") / name for name in PLACES}
        (places["cache"] / "ilpbridge").mkdir(parents=True)
        (places["cache"] / "ilpbridge" / "kernels").symlink_to(self.folder / "kernels")
        places["temporary"].mkdir()
        places["output"].write_text(OLD)
        return places

    def unbroken(self, name):
        if name not in self._unbroken:
            run = Run(self.commands[name], self.places(self.folder / name)).finished()
            assert run.status == 0, run.messages
            self._unbroken[name] = run
        return self._unbroken[name]

    def orphans(self):
        """Those that have not ended by themselves within ten seconds."""
        deadline = time.monotonic() + 10
        while True:
            found = descendants(os.getpid()).items()
            left = {pid: line for pid, line in found if not self.cluster or "spawn" not in line}
            left = {pid: x for pid, x in left.items() if "multiprocessing.resource" not in x}
            if not left or time.monotonic() > deadline:
                return left
            time.sleep(0.05)


class Trial:
    def __init__(self, trials, seed, fault, folder):
        self.trials, self.chance, self.fault = trials, random.Random(seed), fault
        self.name = self.chance.choice(FAULTS[fault][0])
        self.arguments, self.whole = trials.commands[self.name], trials.unbroken(self.name)
        self.moment = self.chance.uniform(0, 0.9) * self.whole.seconds
        self.disk, on_disk = folder / "disk", ()
        self.disk.mkdir()
        if fault == "full-disk":
            mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", self.disk]
            subprocess.run(mount, capture_output=True)  # only root may
            on_disk = self.chance.sample(PLACES, self.chance.randint(1, 3))
        self.places = trials.places(folder, on_disk)

    def close(self):
        if self.disk.is_mount():
            subprocess.run(["umount", "--lazy", self.disk], check=True)

    def start(self, *more):
        return Run([*self.arguments, *more], self.places)

    def started(self, *more):
        """A run that has reached the seeded moment. If it ends first, an earlier one is taken."""
        while True:
            run = self.start(*more)
            try:
                run.process.wait(self.moment)
            except subprocess.TimeoutExpired:
                return run
            self.check(run.finished())
            self.places["output"].write_text(OLD)
            self.moment = self.chance.uniform(0, 0.7) * run.seconds

    def run(self):
        """How the broken run ended."""
        kind, _, cache = self.fault.partition("cut-")
        broken = self.cut(cache) if cache else getattr(self, kind.replace("-", "_"))()
        ending = self.check(broken.finished())
        assert not self.trials.orphans(), self.trials.orphans()
        (self.disk / "filler").unlink(missing_ok=True)
        if ending != "finished" or self.name == "large":  # which may have left a wrong cache
            assert resumed(self.arguments, self.places) == self.whole.result, "it ends otherwise"
            assert not [*self.places["temporary"].glob("ilpbridge-*/*")], "a folder is left"
        assert not [*self.places["cache"].glob("*/jobs/*.json")], "saved jobs are left"
        return ending

    def check(self, run):
        assert not UNCLEAR.search(run.messages), run.messages
        if run.status == 0:
            assert run.result == self.whole.result, "the result is wrong"
            return "finished"
        is_killed = run.status == -signal.SIGKILL and self.fault in ("kill-main", "cut-jobs")
        is_stopped = run.status in (130, -signal.SIGINT) and self.fault == "ctrl-c"
        if run.written not in (OLD, self.whole.written):
            assert is_stopped, "the output is wrong"
            self.check_best_so_far(json.loads(run.printed), run.written)
        if is_killed:
            return "killed"
        assert not [*self.places["output"].parent.glob(".output*")], "a draft is left"
        if is_stopped:
            return "interrupted"
        assert self.fault in MAY_END_A_RUN, f"status {run.status}: {run.messages}"
        assert run.status in (1, 2) and "error[" in run.messages, f"{run.status}: {run.messages}"
        return "error"

    def check_best_so_far(self, printed, written):
        assert printed["status"] == "interrupted", "a part is given as the whole"
        if self.name == "mine":
            assert all(each in self.whole.result[0]["patterns"] for each in printed["patterns"])
        else:
            reading = {"target": "y"} if self.name == "tree" else {}
            found = ilpbridge.predict(ilpbridge.Theory(written), self.arguments[1], **reading)
            assert abs(found.confusion.accuracy - printed["train"]["accuracy"]) < 1e-3

    def kill_one(self, run, word):
        """The first moment after the seeded one at which there is such a process."""
        while run.process.poll() is None:
            if found := [pid for pid, line in descendants(run.pid).items() if word in line]:
                kill(self.chance.choice(found))
                break
            time.sleep(0.01)
        return run

    def kill_prolog(self):
        return self.kill_one(self.started(), "prolog_child")

    def kill_job(self):
        return self.kill_one(self.started(), "LokyProcess")

    def kill_main(self):
        (run := self.started()).process.kill()
        return run

    def ctrl_c(self):
        """A terminal sends it to the whole group."""
        os.killpg((run := self.started()).pid, signal.SIGINT)
        return run

    def kill_worker(self):
        cluster = self.trials.cluster = self.trials.cluster or Cluster()
        victim = self.chance.choice(cluster.workers())
        run = self.started("--scheduler", cluster.address)
        assert victim in descendants(os.getpid())
        kill(victim)
        return run

    def full_disk(self):
        self.moment *= self.chance.random()  # most files are written early
        run, room = self.started(), 4096 * self.chance.choice([0, 0, 0, 1, 2, 30, 100])
        with contextlib.suppress(OSError):
            if self.disk.is_mount():
                size = shutil.disk_usage(self.disk).free - room
                (self.disk / "filler").write_bytes(bytes(max(0, size)))
            else:
                for pid in (run.pid, *descendants(run.pid)):
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, room))
        return run

    def two_at_once(self):
        first, second = self.started(), self.start()
        self.check(first.finished())
        return second

    def cut(self, cache):
        """Before a run that will read it or, for the facts, perhaps during that run."""
        folder = self.places["cache"] / "ilpbridge" / cache
        if cache == "jobs":
            run = self.start()
            while run.process.poll() is None and not [*folder.glob("*.json")]:
                time.sleep(0.01)
            time.sleep(self.moment / 3)
            run.process.kill()
            self.check(run.finished())
        elif cache != "kernels":
            shutil.copytree(self.trials.folder / self.name / "cache" / "ilpbridge" / cache, folder)
        files = sorted(folder.iterdir(), key=lambda file: (file.stat().st_size, file))
        run = self.started() if cache == "facts" and self.chance.random() < 0.5 else None
        files = files[:8] if cache == "kernels" else files  # the others are slow to compile
        for file in self.chance.sample(files, min(len(files), 1 if cache == "kernels" else 2)):
            os.truncate(file, self.chance.randrange(file.stat().st_size + 1))
        return run or self.start()


def main(count, first=0, *only):
    adopt_orphans()
    endings, order = Counter(), only or ORDER
    chosen = [(seed, order[seed % len(order)]) for seed in range(int(first), int(first) + count)]
    with Scratch() as folder:
        trials = Trials(folder)
        # The cluster uses the processor while it waits, so it comes last.
        for seed, fault in sorted(chosen, key=lambda each: each[1] == "kill-worker"):
            with Scratch() as own, contextlib.closing(Trial(trials, seed, fault, own)) as trial:
                try:
                    endings[fault, trial.run()] += 1
                except (AssertionError, subprocess.TimeoutExpired) as error:
                    endings[fault, "FAULT"] += 1
                    at = f"{trial.name} at {trial.moment:.2f} s"
                    print(f"seed {seed}, {fault}, {at}: {str(error)[-1500:]}", flush=True)
                    for pid in trials.orphans():
                        kill(pid)
        if trials.cluster:
            trials.cluster.close()
    columns = ["finished", "error", "interrupted", "killed", "FAULT"]
    print(f"| Fault | {' | '.join(columns).title()} |\n|---|{'--:|' * len(columns)}")
    for fault in dict.fromkeys(order):
        print(f"| {fault} | {' | '.join(str(endings[fault, each]) for each in columns)} |")
    return any(ending == "FAULT" for _, ending in endings)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), *sys.argv[2:]))
