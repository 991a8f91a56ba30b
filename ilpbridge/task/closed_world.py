"""Atoms made up from typed values, for tasks that give only positives."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ilpbridge.diagnostics import Diagnostic
from ilpbridge.logic.modes import Language, Relation
from ilpbridge.logic.terms import Compound
from ilpbridge.solvers.prolog import Prolog
from ilpbridge.task.examples import Examples, head_rows

MAX_NEGATIVES = 1_000_000


@dataclass(frozen=True, slots=True)
class Atoms:
    """For each head, the slots of the positives that match it; and for each type, its values."""

    positives: dict[Relation, list[tuple[int, ...]]]
    values: dict[str, list[int]]


def possible_atoms(
    prolog: Prolog, language: Language, n_positives: int, *, with_background: bool = False
) -> Atoms:
    """A type's values are those that its predicate lists.

    If that lists none, they are those that the positives have for that type and,
    `with_background`, those that the body modes' predicates have.
    """
    positives: dict[Relation, list[tuple[int, ...]]] = {}
    seen: dict[str, set[int]] = {}
    for relation in (head.mode.relation for head in language.heads):
        rows = head_rows(prolog, relation, n_positives)[:, 1:]
        if len(rows):
            positives[relation] = list(map(tuple, rows.tolist()))
        for column, name in zip(rows.T.tolist(), relation.types, strict=True):
            seen.setdefault(name, set()).update(column)
    for relation in language.relations if with_background else ():
        for slot, name in enumerate(relation.types, 1):
            if name in seen and "stateful" not in relation.traits:
                seen[name].update(prolog.ask("slot_values", relation.template, slot))
    values = {name: prolog.ask("type_values", name) or sorted(ids) for name, ids in seen.items()}
    return Atoms(positives, values)


def _shuffled(choices: list[list[int]], generator: random.Random) -> Iterator[tuple[int, ...]]:
    """Every combination, once, without listing them first."""
    size = math.prod(map(len, choices))
    drawn: set[tuple[int, ...]] = set()
    while len(drawn) < size:
        if (slots := tuple(map(generator.choice, choices))) not in drawn:
            drawn.add(slots)
            yield slots


def close_world(
    prolog: Prolog, language: Language, train: Examples, per_positive: int, main: Path, seed: int
) -> Examples:
    """Add up to `per_positive` negatives for each positive: distinct atoms, none a positive."""
    if not per_positive:
        return train
    if not train.labels.all() or not train.ground or train.kind != "class":
        message = "`closed_world` is not used, since it needs only positives, without variables"
        prolog.notify(Diagnostic("warning", "unused-setting", message))
        return train
    n_positives, generator = len(train.labels), random.Random(seed)
    atoms = possible_atoms(prolog, language, n_positives, with_background=True)
    negatives: list[list[int]] = []
    done: set[int] = set()
    for relation, rows in atoms.positives.items():
        if relation.template not in done:
            done.add(relation.template)
            true = set(rows)
            choices = [list(dict.fromkeys(atoms.values[name])) for name in relation.types]
            false = (slots for slots in _shuffled(choices, generator) if slots not in true)
            wanted = range(min(per_positive * len(rows), MAX_NEGATIVES - len(negatives)))
            negatives += [
                [relation.template, *slots] for _, slots in zip(wanted, false, strict=False)
            ]
    prolog.run("add_negatives", negatives, Compound("at", (str(main), 0, 0)))
    if negatives:
        message = (
            f"{len(negatives):,} atoms that are not among the positives are taken as negatives"
        )
        prolog.notify(Diagnostic("note", "closed-world", message))
    else:
        message = "every atom that the types allow is a positive, so there are no negatives"
        fix = "list all values of a type with a predicate of its name, as in `gene(brca1).`"
        prolog.notify(Diagnostic("warning", "closed-world", message, fix))
    return replace(train, labels=np.append(train.labels, np.zeros(len(negatives), dtype=np.bool_)))
