"""A task's folds: given as files, or drawn by class and group."""

import re
from pathlib import Path

import numpy as np

from ilpbridge.assess.decision import Numbers, actual_classes
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.logic.terms import Compound
from ilpbridge.stats.splits import Split, splits, stratified
from ilpbridge.task.task import Task

_FOLD_FILE = re.compile(r"(?:fold|test)[-_ ]?(\d+)\.([fn])", re.IGNORECASE)


def fold_files(folder: Path) -> dict[tuple[str, Path], int]:
    """Each file of held-out examples with its label, in order, and the number of its fold."""
    named = ((_FOLD_FILE.fullmatch(path.name), path) for path in folder.absolute().glob("*"))
    found = sorted((int(name[1]), name[2].lower(), path) for name, path in named if name)
    if len({number for number, _, _ in found}) < 2:
        problem = "there are no folds here" if folder.is_dir() else "there is no such folder"
        fix = "give a number, or a folder with `fold1.f`, `fold1.n`, `fold2.f` and so on"
        raise InputError("folds", problem, fix, Place(folder))
    return {("pos" if end == "f" else "neg", path): number for number, end, path in found}


def split_task(task: Task, folds: int | list[int], group: str | None, seed: int) -> list[Split]:
    """Into so many folds, or by the fold of each file that the examples were read from."""
    width = task.atoms_per_case
    classes = actual_classes(task.train.labels, width)
    if (classes < 0).any() or classes.min() == classes.max():
        problem = "cross-validation needs labelled examples of at least two classes"
        raise InputError("folds", problem, "add negatives, or sample them: `--set closed_world=2`")
    by = "atom" if group is None else Compound("group", (group,))
    entities = task.prolog.ask("example_entities", by, range(0, len(task.train.labels), width))
    if isinstance(folds, int):
        fold_of = _drawn(classes, np.array([own[0] for own in entities]), folds, seed, group)
    else:
        fold_of = np.repeat(folds, np.diff([0, *task.train.file_ends]))
    found = splits(fold_of, entities)
    for number, split in enumerate(found, 1):
        if len(set(classes[split.train].tolist())) < 2:
            problem = f"fold {number} leaves examples of only one class to learn from"
            raise InputError("folds", problem, "add examples, or use other folds or groups")
    return found


def _drawn(classes: Numbers, groups: Numbers, n_folds: int, seed: int, name: str | None) -> Numbers:
    most = len(classes) if name is None else len(np.unique(groups))
    if not 2 <= n_folds <= most:
        problem = f"{most:,} {'groups' if name else 'examples'} cannot make {n_folds:,} folds"
        raise InputError("folds", problem, f"give `--folds` a number from 2 to {most:,}")
    return stratified(classes, None if name is None else groups, n_folds, seed)
