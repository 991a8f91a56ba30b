"""A loaded task, with clauses read from text."""

import contextlib
from pathlib import Path

from ilpbridge.clock import Clock
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.locate import locate
from ilpbridge.task.task import read_task
from ilpbridge.task.written import read_clauses


@contextlib.contextmanager
def with_rules(path, text="", **settings):
    with Prolog(lambda _: None, Clock()) as prolog:
        task = read_task(prolog, locate(path), settings, None)
        yield task, [clause for _, clause in read_clauses(task, text, Path("rules.pl"))]
