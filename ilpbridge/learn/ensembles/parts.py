"""The table of a task's parts: the connected bodies that its modes allow.

Finding them looks at no label, so the table can be split to tune what learns from it.
"""

import contextlib
import importlib

import numpy as np

from ilpbridge.clock import StoppedError
from ilpbridge.diagnostics import InputError
from ilpbridge.learn.ensembles.listed import gather_listed
from ilpbridge.learn.ensembles.refined import gather_refined
from ilpbridge.learn.ensembles.table import Gathering, Table
from ilpbridge.learn.options import Options
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.reach import layers, too_far
from ilpbridge.task.task import Task

SECONDS_TO_FIT = 1.0  # to the table so far, once the clock has stopped
_SHARE_TO_GATHER = 0.6  # of a timeout


def part_table(task: Task, options: Options) -> Table:
    """Of the cases that have a class. Stopping the clock is no error."""
    classes = actual_classes(task.train.labels, task.atoms_per_case)
    if len(set(classes.tolist()) - {-1}) < 2:
        problem = f"`--method {options.method}` needs examples of at least two classes"
        raise InputError("method", problem, "add negatives, or sample them: `--set closed_world=2`")
    found = Gathering(len(classes))
    has_bottoms = task.dialect in ("aleph", "progol") and not task.needs_prolog
    if has_bottoms and (warning := too_far(layers(task.language)[0], task.settings.i)):
        task.prolog.notify(warning)
    importlib.import_module("sklearn.tree")  # slow, so it must not be left until time is up
    with contextlib.suppress(StoppedError), task.prolog.clock.allowing(_SHARE_TO_GATHER):
        (gather_listed if has_bottoms else gather_refined)(task, options, found)
    known = np.flatnonzero(classes >= 0)
    return Table(
        list(found.queries.values()),
        [found.opposites.get(key) for key in found.queries],
        np.asfortranarray(found.truths().take(known, axis=1).T),
        classes[known],
        max(2, task.atoms_per_case),
        sorted(found.limits),
    )
