"""Which training cases a learner holds out while it tunes itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import InputError, Place
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.examples import ExampleFiles, Examples, actual_classes


@dataclass(frozen=True, slots=True)
class Holdout:
    """`valid` numbers the user's validation cases. Folds that are drawn keep a `group` whole."""

    valid: NDArray[np.int64] | None = None
    group: str | None = None


def given_holdout(prolog: Prolog, train: Examples, valid: ExampleFiles) -> Holdout:
    """Of the cases that were read from the `valid` files."""
    width = len(train.classes) or 1
    ids = train.ids[::width]
    is_held = np.isin(ids, prolog.ask("examples_from", [str(path) for _, path in valid], ids))
    for name, cases in (("training", ~is_held), ("validation", is_held)):
        n_classes = len(np.unique(actual_classes(train.labels, width)[cases]))
        if n_classes < 1 + (train.kind == "class"):
            lack = "are all of one class" if n_classes else "have none of their own with a label"
            fix = "`--valid` needs other examples than the task's, of two classes or more"
            raise InputError("valid", f"the {name} examples {lack}", fix, Place(valid[0][1]))
    return Holdout(np.flatnonzero(is_held))
