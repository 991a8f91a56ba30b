"""A task's folds: given as files, or drawn by class and group."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from ilpbridge.assess.decision import Numbers
from ilpbridge.diagnostics import InputError, Place
from ilpbridge.files import read_text
from ilpbridge.stats.splits import Split, splits, stratified
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

_FOLD_FILE = re.compile(r"(?P<name>.*?)[-_ ]?(?P<number>\d+)\.(?P<end>[fn])", re.IGNORECASE)
_KEY_FILE = re.compile(r"(?:fold|test)[-_ ]?(?P<number>\d+)\.txt", re.IGNORECASE)
_MARK = re.compile(r"\s*:\s*[-+]$|^\.$")  # a key's class, or the end of the list


def fold_files(folder: Path) -> dict[tuple[str, Path], int]:
    """Each file of held-out examples with its label, in order, and the number of its fold.

    There are none if the folder instead lists the keys of the task's own examples.
    """
    named = _named(folder, _FOLD_FILE)
    series = {x["name"].lower() for x, _ in named if not _has_word(x["name"], "train")}
    for word in ("test", "fold"):
        series = {name for name in series if _has_word(name, word)} or series
    if len(series) > 1:
        problem = f"both `{min(series)}` and `{max(series)}` could be the held-out parts"
        raise InputError("folds", problem, "keep one series in the folder", Place(folder))
    found = sorted(
        (int(x["number"]), x["end"].lower(), path)
        for x, path in named
        if x["name"].lower() in series
    )
    if len({number for number, _, _ in found}) < 2 and len(_named(folder, _KEY_FILE)) < 2:
        problem = "there are no folds here" if folder.is_dir() else "there is no such folder"
        fix = "give a number, or a folder with `NAME1.f`, `NAME1.n`, `NAME2.f` and so on,"
        fix += " or with `test1.txt`, `test2.txt` and so on, that list the examples' keys"
        raise InputError("folds", problem, fix, Place(folder))
    return {("pos" if end == "f" else "neg", path): number for number, end, path in found}


def _has_word(name: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){word}(ing)?(?![a-z])", name, re.IGNORECASE))


def _named(folder: Path, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], Path]]:
    paths = sorted(folder.absolute().glob("*"))
    return [(name, path) for path in paths if (name := pattern.fullmatch(path.name))]


def _loosely(key: str) -> str:
    return re.sub(r"\W", "_", key.strip("'").casefold())


def _listed(task: Task, folder: Path) -> Numbers:
    """Each case's fold, from files that have a key on each line. -1 is in no fold."""
    keys = task.prolog.ask("example_keys", task.train.ids[:: task.atoms_per_case])
    exact, loose = defaultdict(list), defaultdict(list)
    for case, key in enumerate(keys):
        exact[key].append(case)
        loose[_loosely(key)].append(case)
    fold_of = np.full(len(keys), -1)
    for name, path in _named(folder, _KEY_FILE):
        fold = int(name["number"])
        lines = read_text(path, "fold", "save it as UTF-8, with a key on each line").splitlines()
        for line, text in enumerate(lines, 1):
            key = _MARK.sub("", text.strip())
            cases = exact.get(key) or loose.get(_loosely(key), [])
            if key and (not cases or not set(fold_of[cases]) <= {-1, fold}):
                problem = f"`{key}` is {'in two folds' if cases else 'the key of no example'}"
                fix = "list each example once, by its first argument, as in `d12` or `d12: +`"
                raise InputError("folds", problem, fix, Place(path, line))
            fold_of[cases] = fold
    if n_left := int((fold_of < 0).sum()):
        problem = f"`{keys[fold_of.argmin()]}` is in no fold"
        problem += f", nor are {n_left - 1:,} more examples" * (n_left > 1)
        raise InputError("folds", problem, "list every example in one file", Place(folder))
    return fold_of


def _strata(task: Task) -> Numbers:
    """What drawn folds are to share evenly: each case's class, if it has just one."""
    train = task.train
    if train.kind != "class":
        return np.zeros(len(train.labels), dtype=np.int64)
    classes = actual_classes(train.labels, task.atoms_per_case)
    if (classes < 0).any() or classes.min() == classes.max():
        problem = "cross-validation needs labelled examples of at least two classes"
        raise InputError("folds", problem, "add negatives, or sample them: `--set closed_world=2`")
    return classes


def split_task(
    task: Task, folds: int | list[int] | Path, group: str | None, seed: int
) -> list[Split]:
    """Into so many folds, by the fold of each file of examples, or by a folder's lists of keys."""
    classes, entities = _strata(task), task.entities(group)
    if isinstance(folds, int):
        fold_of = _drawn(classes, np.array([own[0] for own in entities]), folds, seed, group)
    elif isinstance(folds, Path):
        fold_of = _listed(task, folds)
    elif task.train.file_ends[-1] != len(classes):
        problem = "these folds hold examples without a target, or several facts for one example"
        raise InputError("folds", problem, "give each example one fact, with its target")
    else:
        fold_of = np.repeat(folds, np.diff([0, *task.train.file_ends]))
    found = splits(fold_of, entities)
    for number, split in enumerate(found, 1):
        if len(set(classes[split.train].tolist())) < 1 + (task.train.kind == "class"):
            left = "examples of only one class" if len(split.train) else "no examples"
            problem = f"fold {number} leaves {left} to learn from"
            raise InputError("folds", problem, "add examples, or use other folds or groups")
    return found


def _drawn(classes: Numbers, groups: Numbers, n_folds: int, seed: int, name: str | None) -> Numbers:
    most = len(classes) if name is None else len(np.unique(groups))
    if not 2 <= n_folds <= most:
        problem = f"{most:,} {'groups' if name else 'examples'} cannot make {n_folds:,} folds"
        raise InputError("folds", problem, f"give `--folds` a number from 2 to {most:,}")
    return stratified(classes, None if name is None else groups, n_folds, seed)
