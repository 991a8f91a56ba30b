"""Parts by top-down refinement, for languages that say more than bottom clauses can keep to."""

from collections.abc import Iterator

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.learn.budget import budget_for
from ilpbridge.learn.ensembles.table import LEAST_CASES, LEVELS, Gathering
from ilpbridge.learn.options import Options
from ilpbridge.learn.queries.query import Query
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.task.task import Task

_WORK_PER_QUERY, _WORK_PER_CHILD = 20_000, 1000
_PATIENCE = 3  # steps that divide the cases in no new way


def gather_refined(task: Task, options: Options, found: Gathering) -> None:
    """Each step after the first takes a variable that an earlier one brought in."""
    settings = task.settings
    refiner = Refiner(task, by_prolog=options.engine == "prolog", levels=settings.levels or LEVELS)
    # Counted by queries and not by look-ups, so that both engines stop at the same place.
    work = budget_for(refiner.n_cases, settings.effort).parts
    level, longest = [(refiner.root, refiner.cases)], settings.clauselength - 1
    sizes = [0]
    for n_steps in range(1, 1 + longest):
        longer: list[tuple[Query, Bits]] = []
        for query, cases in level:
            if work <= 0:
                found.limits.add("effort")
                break
            task.prolog.clock.check()
            children = list(_children(refiner, query, cases))
            work -= _WORK_PER_QUERY + _WORK_PER_CHILD * len(children)
            longer += children
        # Those that divide the cases most evenly come first.
        longer.sort(key=lambda each: abs(2 * bits.count(each[1]) - refiner.n_cases))
        for query, cases in longer:
            if bits.count(cases) < refiner.n_cases and found.wants(cases):
                found.add(cases, refiner.clause(query))
        found.limits.update(refiner.limits)
        sizes.append(len(found.queries))
        is_stale = n_steps > _PATIENCE and sizes[-1] == sizes[-1 - _PATIENCE]
        if found.is_done(is_last=n_steps == longest or is_stale):
            return
        level = sorted(longer, key=lambda each: -bits.count(each[1]))


def _children(refiner: Refiner, query: Query, cases: Bits) -> Iterator[tuple[Query, Bits]]:
    touching = None if query is refiner.root else range(len(refiner.root.types), len(query.types))
    children, covers = refiner.children(query, cases, LEAST_CASES, touching)
    is_narrower = np.any(covers != cases, axis=1)
    for child, cover, narrows in zip(children, covers, is_narrower, strict=True):
        if narrows or child.step.news or len(child.variables) > 1:
            yield query.plus(child), cover
