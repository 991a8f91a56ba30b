"""Finding and reading the files that hold examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.logic.hierarchy import Hierarchy
from ilpbridge.logic.modes import Relation
from ilpbridge.logic.terms import Term
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task import targets
from ilpbridge.task.locate import Location, sibling
from ilpbridge.task.settings import Settings

_SUFFIXES = {"pos": ".f", "neg": ".n"}
_FIRST_TEST_EXAMPLE = 1 << 30  # far from any number that a learner asks about


# Each file with the label of its examples: `pos`, `neg`, `marked` if the file says, or `kb`.
ExampleFiles = Sequence[tuple[str, Path]]


@dataclass(frozen=True, slots=True)
class Examples:
    """A run of examples in Prolog's numbering, and whether each is positive.

    With `classes`, each example as written is a case, and here has an atom for each class.
    `file_ends` counts the cases up to the end of each file.

    A numeric target has `values`, one for each case. A hierarchical one has `members`, by case
    and class of the `hierarchy`, closed under ancestors. Either way a case is one atom, with `?`
    as its `dependent` argument, which is a `#` slot of the head; `classes` is empty; and
    `labels` says whose target is known.
    """

    first: int
    labels: NDArray[np.bool_]
    ground: bool
    classes: tuple[Term, ...] = ()
    file_ends: tuple[int, ...] = ()
    values: NDArray[np.float64] | None = None
    members: NDArray[np.bool_] | None = None
    hierarchy: Hierarchy | None = None

    @property
    def ids(self) -> range:
        return range(self.first, self.first + len(self.labels))

    @property
    def kind(self) -> str:
        """What is to be predicted: a `class`, a `number`, or classes of a `hierarchy`."""
        return "number" if self.values is not None else "hierarchy" if self.hierarchy else "class"

    @property
    def targets(self) -> NDArray[Any]:
        """`members`, or `values` as one column."""
        return np.asarray(self.values)[:, None] if self.members is None else self.members

    def written(self, case: int) -> str:
        """A case's number, or its most specific classes, as a table would have it."""
        row = self.targets[case]
        if self.hierarchy:
            return targets.CLASS_MARK.join(self.hierarchy.most_specific(row))
        return f"{row[0]:.12g}"

    def only(self, atoms: NDArray[np.int64]) -> "Examples":
        """Without even the name of a class that only other cases have."""
        values = None if self.values is None else self.values[atoms]
        kept = replace(self, labels=self.labels[atoms], values=values)
        if self.hierarchy is None:
            return kept
        members = self.targets[atoms]
        is_used = np.logical_or.reduce(members)
        hierarchy = self.hierarchy.only(is_used.tolist())
        return replace(kept, members=members.compress(is_used, axis=1), hierarchy=hierarchy)

    def under(self, hierarchy: Hierarchy | None) -> "Examples":
        """With the classes of that hierarchy first, and then any others that these have."""
        if hierarchy is None or self.hierarchy is None:
            return self
        whole = hierarchy.plus(self.hierarchy)
        members = whole.closed(whole.spread(self.targets, self.hierarchy))
        return replace(self, members=members, hierarchy=whole)


def actual_classes(labels: NDArray[np.bool_], width: int) -> NDArray[np.int64]:
    """-1 for a case that has none."""
    if width == 1:
        return labels.astype(np.int64)
    cases = labels.reshape(-1, width)
    return np.where(cases.any(axis=1), cases.argmax(axis=1), -1)


def head_rows(prolog: Prolog, head: Relation, count: int) -> NDArray[np.int32]:
    """The number and the slots' ids of each of the first `count` examples that matches."""
    rows, offered = prolog.ask_rows(1 + len(head.types), "head_slots", head.template, count)
    if not offered:
        return rows
    slot, *classes = offered
    cases = np.repeat(rows[:, None], len(classes), axis=1)
    cases[:, :, 0] += np.arange(len(classes), dtype=np.int32)
    cases[:, :, 1 + slot] = classes
    return cases.reshape(-1, rows.shape[1])


def training_files(location: Location, settings: Settings) -> ExampleFiles:
    """Those that the settings or the main file's stem name."""
    files = named_files(settings, "train", location)
    if location.dialect == "popper" and not files:
        return [("marked", location.file("exs.pl"))]
    if location.dialect == "ace":
        return [("kb", location.file(".kb"))]
    for label, suffix in _SUFFIXES.items():
        if label not in dict(files) and (path := sibling(location.main, suffix)):
            files.append((label, path))
    return files


def read_training(
    prolog: Prolog,
    location: Location,
    settings: Settings,
    valid: ExampleFiles = (),
    *,
    is_applied: bool = False,
) -> Examples:
    """Those in the main file, in its training files, and then the `valid` ones.

    Cases with an unknown target are kept only for a theory that `is_applied` to them.
    """
    main, files = location.main, training_files(location, settings)
    fix = f"write them in `{dict(files).get('pos', main.with_suffix('.f')).name}`, one fact a line"
    fix += ", as in `active(d1).`"
    if "marked" in dict(files):
        fix = "write each as in `pos(f(a)).`"
    examples = _read(prolog, [*files, *valid], main, settings, keeps_unknown=is_applied)
    if not (len(examples.labels) if is_applied else examples.labels.any()):
        source = next((path for label, path in files if label != "neg"), main)
        raise InputError("no-examples", "there are no positive examples", fix, Place(source))
    return examples


def read_instead(
    prolog: Prolog, files: ExampleFiles, main: Path, settings: Settings, *, is_applied: bool
) -> Examples:
    """In place of the task's own."""
    prolog.run("clear_examples")
    return _some(_read(prolog, files, main, settings, keeps_unknown=is_applied), files)


def read_test(
    prolog: Prolog, location: Location, settings: Settings, given: Path | None, train: Examples
) -> Examples | None:
    """Those that `given` names or, failing that, the task's settings."""
    files = named_files(settings, "test", location) if given is None else example_files(given)
    if not files:
        return None
    prolog.run("number_from", _FIRST_TEST_EXAMPLE)
    return _some(_read(prolog, files, location.main, settings, train), files).under(train.hierarchy)


def _some(examples: Examples, files: ExampleFiles) -> Examples:
    if not len(examples.labels):
        problem = "there are no examples here"
        raise InputError("no-examples", problem, "write one fact a line", Place(files[0][1]))
    return examples


def named_files(settings: Settings, use: str, location: Location) -> list[tuple[str, Path]]:
    files = []
    for label, suffix in _SUFFIXES.items():
        setting = f"{use}_{label}"
        for name in getattr(settings, setting):
            place = settings.given[setting]
            path = location.named(name) if place else Path(name).absolute()
            found = path if path.is_file() else sibling(Path(f"{path}{suffix}"), suffix)
            if found is None:
                problem = f"cannot find the file `{name}` that `{setting}` names"
                raise InputError("missing-file", problem, "correct or remove the setting", place)
            files.append((label, found))
    return files


def data_files(given: Path | None) -> list[Path]:
    """The file, if it is one of ACE's."""
    return [given.absolute()] if given and given.suffix.lower() == ".kb" else []


def example_files(given: Path) -> list[tuple[str, Path]]:
    """From a stem, either file of a pair, a folder, or one file of marked examples."""
    path = given.absolute()
    if data := data_files(given):
        return [("kb", each) for each in data]
    if path.is_file() and path.suffix.lower() not in _SUFFIXES.values():
        return [("marked", path)]
    if (path / "exs.pl").is_file():
        return [("marked", path / "exs.pl")]
    if path.is_dir():
        stems = {each.stem for each in path.iterdir() if each.suffix.lower() in _SUFFIXES.values()}
        if len(stems) > 1:
            problem = f"`{given}` holds several sets of examples"
            raise InputError("several-tasks", problem, f"name one, such as `{given / min(stems)}`")
        path = path / f"{min(stems, default='test')}.f"
    elif not path.is_file():
        path = Path(f"{path}.f")
    files = [(label, each) for label, end in _SUFFIXES.items() if (each := sibling(path, end))]
    if not files:
        raise InputError(
            "missing-file",
            f"found no examples at `{given}`",
            "give the stem of a `.f` and `.n` pair, or a file of `atom.` and `:- atom.` lines",
        )
    return files


def _read(
    prolog: Prolog,
    files: ExampleFiles,
    main: Path,
    settings: Settings,
    train: Examples | None = None,
    *,
    keeps_unknown: bool = True,
) -> Examples:
    """With `train`, these are test examples of the same kind."""
    first = _FIRST_TEST_EXAMPLE if train else 0
    ends = [prolog.ask("example_count") - first]
    for label, path in files:
        if label == "kb":
            prolog.run("kb_examples", str(path))
        else:
            prolog.run("read_examples", str(path), label)
        ends.append(prolog.ask("example_count") - first)
        if ends[-1] == ends[-2] and label == "neg":
            fix = "write one fact a line, or remove the file"
            prolog.notify(
                Diagnostic(
                    "warning", "no-examples", "this file holds no examples", fix, Place(path)
                )
            )
    kind = train.kind if train else targets.target_kind(prolog, first, settings)
    where, unknown = (first, settings.dependent), "keep" if keeps_unknown else "drop"
    if kind == "class" and settings.dependent and ends[-1]:
        declared = train.classes if train else settings.classes
        classes, actual = prolog.ask("offer_classes", *where, unknown, declared)
        labels = (np.array(actual)[:, None] == np.arange(len(classes))).ravel()
        ground = prolog.ask("check_examples", *where) == "true"
        return Examples(first * len(classes), labels, ground, tuple(classes), tuple(ends[1:]))
    written = None if kind == "class" else prolog.ask("take_values", *where, kind, unknown)
    ground = prolog.ask("check_examples", first, 0) == "true"
    if written is None:
        labels = np.array(prolog.ask("labels", first), dtype=np.bool_)
        return Examples(first, labels, ground, (), tuple(ends[1:]))
    is_known = np.array([each != targets.UNKNOWN for each in written], dtype=np.bool_)
    examples = Examples(first, is_known, ground, (), tuple(ends[1:]))
    if kind == "number":
        numbers = [np.nan if each == targets.UNKNOWN else each for each in written]
        return replace(examples, values=np.array(numbers, dtype=np.float64))
    rows = list(map(targets.split_classes, written))
    if not any(rows) and not keeps_unknown:
        fix = "give each a list of them, as in `['01/02', '14']`"
        raise InputError("no-examples", "no example has a class", fix, Place(main))
    links = targets.read_links(prolog, settings, main.parent)
    hierarchy = targets.build_hierarchy((name for row in rows for name in row), links)
    return replace(examples, members=targets.members_of(rows, hierarchy), hierarchy=hierarchy)
