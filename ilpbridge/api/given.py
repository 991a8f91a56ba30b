"""From what a user gives as a task to the files that Prolog loads."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import numpy as np

from ilpbridge.assess.estimates import Estimates
from ilpbridge.assess.explanation import Explanation
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.predict import Predicted
from ilpbridge.assess.theory import Theory
from ilpbridge.diagnostics import InputError, Notify, Place
from ilpbridge.task.examples import example_files
from ilpbridge.task.locate import Location, locate
from ilpbridge.task.opened import Source
from ilpbridge.task.tables.options import TableOptions, is_tables
from ilpbridge.task.targets import KINDS
from ilpbridge.task.task import Task

if TYPE_CHECKING:
    from pandas import DataFrame

    from ilpbridge.task.tables.convert import Converted

Given: TypeAlias = "str | os.PathLike[str] | DataFrame | Mapping[str, DataFrame]"
# A file of examples, new tables, or atoms as Prolog text.
Examples: TypeAlias = "Given | Iterable[str] | Labelled"


@dataclass(frozen=True, slots=True)
class Labelled:
    """Atoms as Prolog text, and whether each is positive."""

    atoms: Sequence[str]
    labels: Sequence[bool]


class Reading(TypedDict, total=False):
    """`settings` override the task's own, and `test` is scored after learning.

    `valid` examples are held out while a method is tuned, and then learned from with the others.
    With `trust`, the background may start processes, open sockets and change files.
    The rest are for tables; see `TableOptions`.
    """

    settings: Mapping[str, Any]
    valid: "Given | None"
    test: "Given | None"
    observer: Observer
    trust: bool
    target: str | None
    positive: str | None
    key: str | None
    ignore: Sequence[str]
    background: Sequence[str | os.PathLike[str]]
    decimal: str | None


@dataclass(frozen=True, slots=True)
class Prepared:
    """`tables` is what the files were made from. `n_listed` counts atoms given as text."""

    source: Source
    tables: "Converted | None" = None
    n_listed: int | None = None

    def predicate_for(self, name: str) -> str:
        """That of a column, if `name` is one."""
        if self.tables is None:
            return name
        from ilpbridge.task.tables.names import matching

        predicates = self.tables.predicates
        return next((predicates[column] for column in matching(name, predicates)), name)

    def atom_for(self, example: str) -> str:
        """That of a row, if `example` is its identifier."""
        if self.tables is None or example not in self.tables.keys:
            return example
        return self.tables.atoms[self.tables.keys.index(example)]

    def as_labelled(self, found: Explanation) -> Explanation:
        """With a table's label, and no label that was only a placeholder."""
        if self.tables:
            rows = zip(self.tables.atoms, self.tables.labels, strict=True)
            labels = {label: None for atom, label in rows if label and atom == found.example}
            return replace(found, labels=tuple(labels))
        return replace(found, labels=()) if self.source.examples else found

    def check_count(self, n_examples: int) -> None:
        if self.n_listed not in (None, n_examples):
            problem = f"{self.n_listed:,} texts hold {n_examples:,} examples"
            raise InputError("bad-example", problem, "give one atom in each, as in `active(d1)`")

    def as_keyed(self, held_out: Predicted) -> Predicted:
        """Predictions for the task's own examples, with a table's identifiers."""
        if self.tables is None or self.source.examples:
            return held_out
        keys = [self.tables.keys[row] for row in self.tables.example_rows]
        return replace(held_out, examples=keys + held_out.examples[len(keys) :])

    def as_given(self, found: Predicted, task: Task) -> Predicted:
        """With a table's identifiers and labels, and no label that was only a placeholder."""
        self.check_count(len(found.examples))
        if isinstance(found, Estimates):
            return replace(found, examples=self.tables.keys) if self.tables else found
        if self.tables:
            numbers = {name: number for number, name in enumerate(found.classes)}
            actual = np.array([numbers.get(label or "", -1) for label in self.tables.labels])
            return replace(found, examples=self.tables.keys, actual=actual)
        is_bare = self.n_listed is not None or [*dict(self.source.examples)] == ["marked"]
        if is_bare and not task.classes and found.actual.all():
            return replace(found, actual=np.full(len(found.actual), -1))
        return found


def as_path(given: Any) -> Any:
    """Absolute, so that it means the same later and in other processes."""
    return Path(given).absolute() if isinstance(given, str | os.PathLike) else given


def several(value: Any) -> tuple[Any, ...]:
    """One name may stand for a list of them."""
    return (value,) if isinstance(value, str | os.PathLike) else tuple(value or ())


def holds_tables(given: Any) -> bool:
    return not isinstance(given, Path) or is_tables(given)


def prepare(
    task: Any,
    reading: Reading,
    theory: Theory | None,
    examples: Any,
    scratch: Path,
    notify: Notify,
) -> Prepared:
    """With a `theory`, the task is read for applying it, so its examples need no labels."""
    settings, about = dict(reading.get("settings", {})), theory.about if theory else {}
    options = table_options(reading)
    if about.get("classes"):
        settings["classes"] = about["classes"]
    if tree_types := [name for name, kind in KINDS.items() if kind == about.get("kind")]:
        settings["tree_type"] = tree_types[0]
    valid = None if theory or examples is not None else _validation(task, reading)
    if holds_tables(task) or _are_tables(examples):
        options = options.under(settings)
        tables = _converted(task, examples, valid, options, theory, scratch, notify)
        if tables.schema["is_binary"]:
            settings["classes"] = tables.schema["classes"]
        is_class = tables.schema["kind"] == "class"
        files = _listed(tables.atoms, scratch) if theory and is_class else ()
        location = Location(tables.main, "aleph", is_made=True)
        source = Source(location, settings, None, files, bool(theory), tables.valid_files)
        return Prepared(source, tables)
    if given := [each.name for each in fields(options) if getattr(options, each.name)]:
        problem = f"`{given[0]}` is an option for tables, and `{task}` is not one"
        raise InputError("option", problem, "leave it out, or give a CSV or TSV file")
    source = Source(locate(task), settings, as_path(reading.get("test")), is_applied=bool(theory))
    if examples is None:
        return Prepared(replace(source, valid=example_files(valid) if valid else ()))
    if isinstance(examples, Path):
        return Prepared(replace(source, examples=example_files(examples)))
    if isinstance(examples, Labelled):
        pairs = list(zip(examples.atoms, examples.labels, strict=True))
        files = [
            _listed([atom for atom, own in pairs if own == is_positive], scratch, label)[0]
            for label, is_positive in (("pos", True), ("neg", False))
        ]
        return Prepared(replace(source, examples=files))
    atoms = list(map(str, examples))
    return Prepared(replace(source, examples=_listed(atoms, scratch)), n_listed=len(atoms))


def _validation(task: Any, reading: Reading) -> Any:
    if (valid := as_path(reading.get("valid"))) is None:
        return None
    if holds_tables(task) != holds_tables(valid):
        form = "tables" if holds_tables(task) else "examples in Prolog"
        raise InputError("valid", "`--valid` is not in the task's own form", f"give {form}")
    for name, other in (("training", task), ("test", as_path(reading.get("test")))):
        are_paths = isinstance(valid, Path) and isinstance(other, Path)
        if valid is other or (are_paths and valid.resolve() == other.resolve()):
            problem = f"the validation examples are the {name} examples"
            raise InputError("valid", problem, "they join the training examples, so give others")
    return valid


def _are_tables(examples: Any) -> bool:
    if isinstance(examples, Path):
        return is_tables(examples)
    return isinstance(examples, Mapping) or hasattr(examples, "columns")


def _converted(
    task: Any,
    examples: Any,
    valid: Any,
    options: TableOptions,
    theory: Theory | None,
    scratch: Path,
    notify: Notify,
) -> "Converted":
    from ilpbridge.task.tables.convert import write_task  # pandas is slow to import
    from ilpbridge.task.tables.written_out import with_new_tables

    if not holds_tables(task):
        return with_new_tables(locate(task).main, examples, options, scratch, notify)
    schema = theory.about.get("tables") if theory else None
    if theory and theory.about and schema is None:
        problem = "this theory was learned from a Prolog task, not straight from tables"
        fix = "give that task too: `ilpbridge predict THEORY TASK --examples TABLES`"
        raise InputError("wrong-theory", problem, fix, Place(theory.path))
    new, old = (task, None) if examples is None else (examples, task)
    called = theory.called if theory and schema else None
    return write_task(new, options, scratch, notify, schema, valid, called=called, old=old)


def table_options(reading: Reading) -> TableOptions:
    positive = reading.get("positive")
    return TableOptions(
        reading.get("target"),
        None if positive is None else str(positive),
        reading.get("key"),
        several(reading.get("ignore")),
        tuple(map(as_path, several(reading.get("background")))),
        reading.get("decimal"),
    )


def _listed(atoms: Iterable[str], scratch: Path, label: str = "pos") -> list[tuple[str, Path]]:
    path = scratch / f"examples.{label}"
    path.unlink(missing_ok=True)  # it may be a link to one of the user's files
    path.write_text("".join(f"{atom.rstrip('. ')} .\n" for atom in atoms), encoding="utf-8")
    return [(label, path)]
