"""Writing tables out as a task folder."""

from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ilpbridge.diagnostics import Diagnostic, InputError, Notify, Place
from ilpbridge.files import make_folder, write_atomically
from ilpbridge.logic.terms import encode
from ilpbridge.task.examples import ExampleFiles
from ilpbridge.task.tables.declarations import FACTS_FILE, main_file
from ilpbridge.task.tables.facts import Facts, atoms, clauses, comment, find_tables
from ilpbridge.task.tables.infer import infer_schema
from ilpbridge.task.tables.labelled import example_atoms, relation_rows, row_labels
from ilpbridge.task.tables.names import matching
from ilpbridge.task.tables.options import NO_TARGET, TableOptions, files_in
from ilpbridge.task.tables.read import Source, read_tables
from ilpbridge.task.tables.schema import Schema, from_json
from ilpbridge.task.tables.stacked import with_validation
from ilpbridge.task.tables.table import Table
from ilpbridge.task.tables.target import declared_target, find_target
from ilpbridge.task.tables.unlabelled import with_stand_in

_VALID_STEM = "validation-examples"  # no predicate is given such a name
_THEORY_MARK = b"% ilpbridge theory"


@dataclass(frozen=True, slots=True)
class Converted:
    """`schema` is JSON that converts new tables the same way. `sources` are the user's files.

    `keys`, `atoms` and `labels` have an item for each row of the target's table: its identifier,
    its example as Prolog text with `_` for a class, and its class if it has one. `predicates`
    maps that table's columns to their predicates. The rows from `n_training` on are those of the
    validation table, whose examples are in `valid_files`.
    """

    main: Path
    schema: dict[str, Any]
    sources: list[Path]
    keys: list[str]
    atoms: list[str]
    labels: list[str | None]
    predicates: dict[str, str]
    n_training: int
    valid_files: ExampleFiles

    @property
    def example_rows(self) -> list[int]:
        """The labelled rows, in the order in which the task reads them."""
        rows = [row for row, label in enumerate(self.labels) if label]
        if self.schema["is_binary"]:
            positive = self.schema["classes"][1]
            rows.sort(key=lambda row: (row >= self.n_training, self.labels[row] != positive))
        return rows


def write_task(
    tables: Source,
    options: TableOptions,
    folder: Path,
    notify: Notify,
    schema: dict[str, Any] | None = None,
    valid: Source | None = None,
    *,
    called: Container[str] | None = None,
    old: Source | None = None,
) -> Converted:
    """Write an Aleph-form task. With a `schema`, nothing is inferred and labels may be absent.

    So may all that gives no predicate that is `called`, and the lookup tables that are in `old`.
    """
    if options.decimal not in (None, ".", ","):
        problem = f"the decimal mark cannot be `{options.decimal}`"
        raise InputError("setting", problem, "give `.` or `,`")
    read = read_tables(tables, notify)
    read = [each for each in read if not each.path or each.path != options.hierarchy] or read
    for each in read if schema is None else ():
        _need_rows(each)
    if schema is None and options.target == NO_TARGET:
        read, options = with_stand_in(read, options)
    if schema is None and options.target is None and read[0].attributes:
        options = replace(options, target=declared_target(read[0], notify))
    n_training, more = None, [] if valid is None else read_tables(valid, notify)
    if more:
        own, _ = find_target(options.target, read)
        read, n_training = with_validation(read, own, more), own.n_rows
    plan = infer_schema(read, options, notify) if schema is None else from_json(schema)
    if schema is not None:
        _name_unused(options, plan, notify)
    background = _background(tables, options, plan)
    plan = replace(plan, background=[str(path) for path in background])
    named = find_tables(read, plan)
    named |= {} if old is None else _lookups(old, named, plan, notify)
    needed = None if background else called  # the user's rules may call anything
    facts, main = Facts(named, plan, options.decimal, notify, needed), plan.main
    table = facts.tables[main.name]
    _need_rows(table)

    sections = [comment("A fact for each cell that is not blank."), ":- encoding(utf8).\n"]
    if plan.target is None:
        keys, arguments = relation_rows(facts, plan)
        labels = np.full(table.n_rows, plan.classes[1], dtype=object)
    else:
        keys, arguments, labels = (
            facts.keys(main),
            [facts.rows(main)],
            row_labels(facts, plan, options),
        )
        sections += facts.of_table(main, arguments[0])
    for other in plan.tables[1:]:
        sections += facts.of_table(other, facts.rows(other))
    if plan.links:
        pairs = np.array([list(map(encode, link)) for link in plan.links], dtype=object)
        sections.append("\n" + comment("Each class and its parents"))
        sections.append(clauses(atoms(plan.link_predicate, *pairs.T)))
    if schema is None and not (labelled := labels.astype(bool)).all():
        message = f"rows with no `{plan.target}` are not examples; there are {(~labelled).sum():,}"
        notify(
            Diagnostic("note", "unlabelled-rows", message, "", table.place(int(labelled.argmin())))
        )

    make_folder(folder)
    path = folder / f"{plan.predicate}.b"
    write_atomically(folder / FACTS_FILE, "".join(sections))
    path.with_suffix(".n").unlink(missing_ok=True)  # from an earlier state of the tables

    def write_examples(stem: Path, rows: slice) -> ExampleFiles:
        chosen = [each[rows] for each in arguments]
        found = example_atoms(plan, chosen, labels[rows], keeps_unknown=bool(schema))
        for suffix, examples in found.items():
            write_atomically(stem.with_suffix(suffix), clauses(examples))
        return [("pos" if end == ".f" else "neg", stem.with_suffix(end)) for end in found]

    write_examples(path, slice(n_training))
    valid_files = write_examples(folder / _VALID_STEM, slice(n_training, None)) if more else ()
    write_atomically(path, main_file(plan))
    unknown = [] if plan.is_binary else [np.full(table.n_rows, "_", dtype=object)]
    files = [each.workbook or each.path for each in (*facts.tables.values(), *more)]
    return Converted(
        path,
        plan.to_json(),
        list(dict.fromkeys([*filter(None, files), *background])),
        keys,
        atoms(plan.predicate, *arguments, *unknown),
        labels.tolist(),
        {
            name: column.predicate
            for column in main.columns
            for name in matching(column.name, table.columns)[:1]
            if plan.target is not None
        },
        n_training or table.n_rows,
        valid_files,
    )


def _lookups(old: Source, new: Container[str], schema: Schema, notify: Notify) -> dict[str, Table]:
    """New orders are of the same products. Old orders, though, say nothing of new customers."""
    wanted = [each.name for each in schema.lookups if each.name not in new]
    known = find_tables(read_tables(old, lambda _: None), schema) if wanted else {}
    found = {name: known[name] for name in wanted if name in known}
    for name, table in found.items():
        message = f"the new tables have no `{name}`, so the task's is used"
        notify(Diagnostic("note", "old-table", message, "", table.place()))
    return found


def _need_rows(table: Table) -> None:
    if not table.n_rows:
        problem = f"the table `{table.name}` is empty: there are no rows below its header"
        raise InputError("bad-table", problem, "add a line for each row", table.place())


def _name_unused(options: TableOptions, schema: Schema, notify: Notify) -> None:
    keys = [str(table.key) for table in schema.tables]
    for name, own in (("target", [schema.target or schema.table]), ("key", keys)):
        given = getattr(options, name)
        if given and not (matching(given, own) or matching(given.partition(".")[2], own)):
            message = f"`--{name} {given}` is not used: new tables are read as those learned from"
            notify(Diagnostic("warning", "unused-setting", message))


def _background(tables: Source, options: TableOptions, schema: Schema) -> list[Path]:
    """The files named and those beside the tables or, if there are none, those learned with."""
    beside = files_in(tables, (".pl",)) if isinstance(tables, Path) and tables.is_dir() else []
    named = [Path(each) for each in options.background]
    paths = [*named, *(each for each in beside if not _is_theory(each))]
    paths = paths or [Path(each) for each in schema.background]
    for path in paths:
        if not path.is_file():
            fix = "name the file of rules with `--background`"
            raise InputError("missing-file", f"cannot find the background file `{path}`", fix)
    return list(dict.fromkeys(path.resolve() for path in paths))


def _is_theory(path: Path) -> bool:
    """A theory saved beside the tables must not become background for the next run."""
    try:
        with path.open("rb") as file:
            return _THEORY_MARK in file.readline(200)
    except OSError as error:
        problem, fix = str(error.strerror).lower(), "check its permissions"
        raise InputError("unreadable-file", problem, fix, Place(path)) from None
