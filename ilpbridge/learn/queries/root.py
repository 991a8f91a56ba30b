"""The query that all others grow from."""

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.queries.query import Query
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import CONSTANT, Head
from ilpbridge.task.task import Task


def case_head(task: Task, coverage: Coverage) -> Head:
    """The first head mode that fits every example."""
    for head, examples in coverage.examples_of.items():
        if bits.count(examples) == len(task.train.labels):
            return head
    raise InputError(
        "no-head-mode",
        "trees and patterns need one head mode that fits every example",
        "learn one predicate at a time, and check the examples against its `modeh`",
    )


def root_query(task: Task, coverage: Coverage, head: Head) -> Query:
    """The head's columns that do not hold the target are its variables."""
    width = task.language.n_columns
    types: dict[int, str] = {}
    atoms = coverage.slots[: task.atoms_per_case]
    for column, sign, kind in zip(
        head.columns, head.mode.signs, head.mode.relation.types, strict=True
    ):
        is_target = np.ptp(atoms[:, column]) > 0 if len(atoms) > 1 else sign == CONSTANT
        if not (task.settings.dependent and is_target):
            types[column] = kind
    if CONSTANT in head.mode.signs and not task.settings.dependent:
        message = "a query cannot test the value of the head's `#` argument, except through a mode"
        fix = "if that argument is the class, give its position, as in `--set dependent=2`"
        task.prolog.notify(Diagnostic("note", "head-constant", message, fix))
    for relation, args in head.root:
        for arg, kind in zip(args, relation.types, strict=True):
            if arg >= width:
                types.setdefault(arg, kind)
    body = tuple(Literal(relation, args) for relation, args in head.root)
    return Query(width, body, tuple(map(types.get, range(max([width - 1, *types]) + 1))))
