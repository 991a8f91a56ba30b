"""Writing small tasks, and running them as a user or a learner would."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from ilpbridge import api
from ilpbridge.clock import Clock
from ilpbridge.commands.app import app
from ilpbridge.learn.options import Options
from ilpbridge.learn.start import start_run
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.locate import locate
from ilpbridge.task.task import read_task

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, str(ROOT / "cli.py")]


def facts(atoms):
    return "".join(f"{atom}.\n" for atom in atoms)


def write_task(folder, background, positives, negatives=None):
    folder.mkdir(exist_ok=True)
    (folder / "t.b").write_text(background, encoding="utf-8")
    (folder / "t.f").write_text(facts(positives), encoding="utf-8")
    if negatives is not None:
        (folder / "t.n").write_text(facts(negatives), encoding="utf-8")
    return folder


def write_popper(folder, bias, background, positives, negatives):
    folder.mkdir(exist_ok=True)
    (folder / "bias.pl").write_text(bias, encoding="utf-8")
    (folder / "bk.pl").write_text(background, encoding="utf-8")
    marked = [*(f"pos({atom})" for atom in positives), *(f"neg({atom})" for atom in negatives)]
    (folder / "exs.pl").write_text(facts(marked), encoding="utf-8")
    return folder


def colour_task(folder, extra=""):
    """Five red things are positive, and five blue ones negative."""
    background = ":- modeh(1, t(+thing)).\n:- modeb(1, red(+thing)).\n" + extra
    background += "\n" + facts(f"red(r{i})" for i in range(5))
    return write_task(folder, background, *([f"t({c}{i})" for i in range(5)] for c in "rb"))


def learn(path, search="optimal", noisy=False, engine="auto", test=None, top=1, **settings):
    return api.learn(
        path, search=search, noisy=noisy, engine=engine, top=top, settings=settings, test=test
    )


def codes(result):
    return [notice.code for notice in result.notices]


def notice(result, code):
    return next(each for each in result.notices if each.code == code)


def cli(*args, **environment):
    """In this process, which saves a second of imports, unless it needs another environment."""
    if environment:
        return spawned(*args, **environment)
    done = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    return subprocess.CompletedProcess(args, done.exit_code, done.stdout, done.stderr)


def spawned(*args, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **environment},
        timeout=120,
    )


def cli_json(*args, **environment):
    done = cli(*args, "--json", **environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextlib.contextmanager
def running(path, engine="auto", **settings):
    with Prolog(lambda _: None, Clock()) as prolog:
        task = read_task(prolog, locate(path), settings, None)
        yield start_run(task, Options(engine=engine), lambda *_: None)


def swipl(goal, *files):
    command = ["swipl", "--on-warning=status", "--on-error=status", "-g", goal, "-t", "halt"]
    return subprocess.run([*command, *map(str, files)], capture_output=True, encoding="utf-8")
