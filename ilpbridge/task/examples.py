"""Finding and reading the files that hold examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ilpbridge.diagnostics import Diagnostic, InputError, Place
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.locate import Location, sibling
from ilpbridge.task.settings import Settings

_SUFFIXES = {"pos": ".f", "neg": ".n"}
_FIRST_TEST_EXAMPLE = 1 << 30  # far from any number that a learner asks about


@dataclass(frozen=True, slots=True)
class Examples:
    """A run of examples in Prolog's numbering, and whether each is positive."""

    first: int
    labels: NDArray[np.bool_]
    ground: bool

    @property
    def ids(self) -> range:
        return range(self.first, self.first + len(self.labels))


def read_training(prolog: Prolog, location: Location, settings: Settings) -> Examples:
    """Those in the main file, and in the files that the settings or its stem name."""
    main = location.main
    files = _named_files(settings, "train", main.parent)
    if location.dialect == "popper" and not files:
        examples = _read(prolog, [("marked", location.file("exs.pl"))], 0)
        if not examples.labels.any():
            problem, fix = "there are no positive examples", "write each as in `pos(f(a)).`"
            raise InputError("no-examples", problem, fix, Place(location.file("exs.pl")))
        return examples
    for label, suffix in _SUFFIXES.items():
        if label not in dict(files) and (path := sibling(main, suffix)):
            files.append((label, path))
    examples = _read(prolog, files, 0)
    if not examples.labels.any():
        source = dict(files).get("pos", main)
        where = source.name if source != main else main.with_suffix(".f").name
        raise InputError(
            "no-examples",
            "there are no positive examples",
            f"write them in `{where}`, one fact a line, as in `active(d1).`",
            Place(source),
        )
    return examples


def read_test(
    prolog: Prolog, main: Path, settings: Settings, given: Path | None
) -> Examples | None:
    """Those that `given` names or, failing that, the task's settings."""
    files = _named_files(settings, "test", main.parent) if given is None else _test_files(given)
    if not files:
        return None
    prolog.run("number_from", _FIRST_TEST_EXAMPLE)
    examples = _read(prolog, files, _FIRST_TEST_EXAMPLE)
    if not len(examples.labels):
        problem = "there are no test examples"
        raise InputError("no-examples", problem, "write one fact a line", Place(files[0][1]))
    return examples


def _named_files(settings: Settings, use: str, folder: Path) -> list[tuple[str, Path]]:
    files = []
    for label, suffix in _SUFFIXES.items():
        setting = f"{use}_{label}"
        for name in getattr(settings, setting):
            place = settings.given[setting]
            path = (folder / name) if place else Path(name).absolute()
            found = path if path.is_file() else sibling(Path(f"{path}{suffix}"), suffix)
            if found is None:
                problem = f"cannot find the file `{name}` that `{setting}` names"
                raise InputError("missing-file", problem, "correct or remove the setting", place)
            files.append((label, found))
    return files


def _test_files(given: Path) -> list[tuple[str, Path]]:
    path = given.absolute()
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


def _read(prolog: Prolog, files: Iterable[tuple[str, Path]], first: int) -> Examples:
    for label, path in files:
        before = prolog.ask("example_count")
        prolog.run("read_examples", str(path), label)
        if prolog.ask("example_count") == before and label == "neg":
            fix = "write one fact a line, or remove the file"
            prolog.notify(
                Diagnostic(
                    "warning", "no-examples", "this file holds no examples", fix, Place(path)
                )
            )
    ground = prolog.ask("check_examples", first) == "true"
    return Examples(first, np.array(prolog.ask("labels", first), dtype=np.bool_), ground)
