"""Frequent queries as attributes, and from them validated rules for sets of classes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ilpbridge.assess.models.wording import worded
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.patterns import Patterns
from ilpbridge.assess.result import RuleResult
from ilpbridge.assess.theory import Theory
from ilpbridge.cover import bits
from ilpbridge.cover.jit import LongRows
from ilpbridge.jobs import count_jobs, map_jobs
from ilpbridge.learn.ensembles.validated import Criteria, Trial, trials
from ilpbridge.learn.ensembles.verdicts import Jury, KeptRule
from ilpbridge.learn.model import Model
from ilpbridge.logic.hierarchy import Members
from ilpbridge.stats.splits import Numbers
from ilpbridge.task.targets import UNKNOWN
from ilpbridge.task.task import Task

_CLASSES_AT_ONCE, _WORDED_AT_ONCE = 16, 200
_Job = tuple[int, list[int]]  # a fold, and classes


class Attributes(NamedTuple):
    """The first query for each way to divide the cases, with any that holds just where it fails."""

    queries: list[str]
    opposites: list[str | None]
    covers: LongRows

    @classmethod
    def of(cls, found: Patterns) -> "Attributes":
        covers = found.catalogue.covers[found.entries]
        everything = bits.pack(np.ones(len(found.cases.names), np.bool_))
        places: dict[bytes, int] = {}
        opposites: dict[int, str] = {}
        for place, cases in enumerate(covers):
            if (other := places.get((cases ^ everything).tobytes())) is None:
                places.setdefault(cases.tobytes(), place)
            else:
                opposites.setdefault(other, found.queries[place])
        kept = list(places.values())
        return cls([found.queries[n] for n in kept], list(map(opposites.get, kept)), covers[kept])


def juries(
    task: Task,
    attributes: Attributes,
    members: Members,
    groups: Sequence[Numbers],
    folds: Numbers,
    seed: int,
    observer: Observer,
) -> list[Jury]:
    """One for each group of classes, such as a level. A case whose fold is -1 lends no class."""
    members = members & (folds >= 0)[:, None]
    wanted, step = np.concatenate(groups).tolist(), _CLASSES_AT_ONCE
    batches = [wanted[start : start + step] for start in range(0, len(wanted), step)]
    items: list[_Job] = list(product(range(folds.max() + 1), batches))
    doubt = task.settings.confidence_level
    prepare = partial(_learner, attributes.covers, members, folds, doubt, seed)

    def on_done(n_done: int) -> None:
        observer.stage("Learning rules", n_done, len(items))
        task.prolog.clock.check()

    done = map_jobs(prepare(), prepare, items, count_jobs(None, len(items)), on_done, files=())
    found = []
    for group in groups:
        places = {column: place for place, column in enumerate(group.tolist())}
        own = [x._replace(column=places[x.column]) for xs in done for x in xs if x.column in places]
        found.append(Jury(own, members[:, group], folds, Criteria()))
    return found


def _learner(
    covers: LongRows, members: Members, folds: Numbers, doubt: float, seed: int
) -> Callable[[_Job], list[Trial]]:
    return lambda job: list(trials(covers, members, job[1], folds, job[0], doubt, seed))


def in_words(
    task: Task, attributes: Attributes, rules: Sequence[KeptRule], classes: Sequence[str]
) -> list[RuleResult]:
    """As clauses that conclude one of `classes`. Their counts are those on validation cases."""

    def condition(query: int, holds: bool) -> tuple[str, bool]:
        opposite = None if holds else attributes.opposites[query]
        return (opposite, True) if opposite else (attributes.queries[query], holds)

    # What holds is said before what does not.
    bodies = [sorted((condition(*x) for x in rule.path), key=lambda x: -x[1]) for rule in rules]
    texts = list(dict.fromkeys(text for body in bodies for text, _ in body))
    read = (each.clause for each in Theory("\n".join(texts)).clauses(task))
    clauses = dict(zip(texts, read, strict=True))
    used = sorted({rule.column for rule in rules})
    names = (*(classes[column] for column in used), UNKNOWN)  # a vote is between at least two
    task = replace(task, train=replace(task.train, classes=names, members=None, hierarchy=None))
    votes = (
        ([(clauses[text], holds) for text, holds in body], np.equal([*used, -1], rule.column))
        for rule, body in zip(rules, bodies, strict=True)
    )
    model = Model.of("ruleset", "mean", (), votes)
    said = (
        each
        for start in range(0, len(rules), _WORDED_AT_ONCE)
        for each in worded(task, model, model.votes[start : start + _WORDED_AT_ONCE])
    )
    return [
        RuleResult(each.literals, rule.correct, rule.covered - rule.correct, english=each.english)
        for each, rule in zip(said, rules, strict=True)
    ]
