"""Jobs that are stopped, that die, and that run on a cluster."""

import os
import random
import shutil
import signal
import socket
import time
from functools import cache, partial

import pytest
from helpers import facts, write_task

import ilpbridge
from ilpbridge.assess import cross_validate
from ilpbridge.jobs import checkpoints, cluster, map_jobs
from ilpbridge.report.validation import to_json
from ilpbridge.solvers.prolog import Prolog


@pytest.fixture
def task(tmp_path):
    """Its facts are in a file outside its folder, which it names by an absolute path."""
    chance, things = random.Random(0), range(60)
    marks = {(name, n) for name in "pqr" for n in things if chance.random() < 0.5}
    (tmp_path / "facts.pl").write_text(facts(f"{name}(x{n})" for name, n in sorted(marks)))
    modes = "".join(f":- modeb(1, {name}(+x)).\n" for name in "pqr")
    labels = [(("p", n) in marks and ("q", n) in marks) != (n % 9 == 0) for n in things]
    atoms = ([f"t(x{n})" for n in things if labels[n] == side] for side in (True, False))
    background = f":- modeh(1, t(+x)).\n{modes}:- set(noise, 5).\n:- ['{tmp_path}/facts'].\n"
    return write_task(tmp_path / "task", background, *atoms)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "cache_home", lambda: tmp_path / "cache")
    return lambda: sorted((tmp_path / "cache" / "jobs").glob("*.json"))


class After(ilpbridge.Observer):
    def __init__(self, n_folds, act):
        self.n_folds, self.act = n_folds, act

    def folds_done(self, n_done, n_folds):
        if n_done == self.n_folds:
            self.act()


def interrupt():
    raise KeyboardInterrupt


def gist(found):
    rules = [(fold.clauses, fold.train, fold.test, fold.status) for fold in found.folds]
    return rules, found.held_out.columns(), to_json(found).partition('"seconds"')[0]


def stop_after_three(task, **options):
    with pytest.raises(KeyboardInterrupt):
        ilpbridge.cross_validate(task, 5, jobs=1, observer=After(3, interrupt), **options)


def resumed(task, monkeypatch, **options):
    """The result, and how many folds were learned for it."""
    learn, calls = cross_validate.learn_theory, []
    monkeypatch.setattr(cross_validate, "learn_theory", lambda *x: calls.append(1) or learn(*x))
    return ilpbridge.cross_validate(task, 5, jobs=1, **options), len(calls)


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_a_resumed_run_ends_as_an_unbroken_one(task, saved, monkeypatch, method):
    whole = ilpbridge.cross_validate(task, 5, jobs=1, method=method)
    stop_after_three(task, method=method)
    cut, *_ = saved()
    cut.write_bytes(cut.read_bytes()[:-20])
    found, n_learned = resumed(task, monkeypatch, method=method)
    assert (gist(found), n_learned, saved()) == (gist(whole), 3, [])


@pytest.mark.parametrize("change", ["file", "setting", "prolog"])
def test_finished_work_is_not_used_after_a_change(task, saved, monkeypatch, change):
    stop_after_three(task)
    if change == "file":
        (task.parent / "facts.pl").write_text("p(x1).\nq(x1).\nr(x1).\n")
    if change == "prolog":
        ask = Prolog.ask
        monkeypatch.setattr(checkpoints, "_solvers", cache(checkpoints._solvers.__wrapped__))
        monkeypatch.setattr(Prolog, "ask", lambda *x: "0" if "prolog_version" in x else ask(*x))
    settings = {"noise": 4} if change == "setting" else {}
    assert resumed(task, monkeypatch, settings=settings)[1] == 5


def squared_unless_elsewhere(home, marker, number):
    if os.getpid() != home:
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    deadline = time.monotonic() + 60
    while not marker.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return number * number


def test_the_job_of_a_process_that_dies_is_done_again(tmp_path, saved):
    prepare = partial(partial, squared_unless_elsewhere, os.getpid(), tmp_path / "died")
    assert map_jobs(prepare(), prepare, range(4), 2, print, files=()) == [0, 1, 4, 9]
    assert (tmp_path / "died").exists()


def test_a_cluster_needs_no_shared_disk_and_survives_a_lost_worker(task, saved, monkeypatch):
    from distributed import Client, LocalCluster

    whole = ilpbridge.cross_validate(task, 5, jobs=1)
    moved = next(task.glob("*.f")).rename(task.parent / "moved.f")
    monkeypatch.chdir(task.parent)
    quiet = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=1,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs=quiet,
        ) as local,
        Client(local) as client,
    ):
        (pid,) = client.run(os.getpid).values()

        def sabotage():
            shutil.rmtree(task)
            moved.unlink()
            (task.parent / "facts.pl").unlink()
            os.kill(pid, signal.SIGKILL)

        with ilpbridge.on_cluster(local.scheduler_address):
            found = ilpbridge.cross_validate(
                task, 5, observer=After(1, sabotage), settings={"train_pos": "task/../moved"}
            )
    assert gist(found) == gist(whole)


def test_an_address_without_a_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ilpbridge.IlpError, match="cannot reach"), ilpbridge.on_cluster(address):
            pass
