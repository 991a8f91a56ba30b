"""From a task to its frequent queries, as Prolog text."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ilpbridge.assess.covers import undecided
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.patterns import Patterns
from ilpbridge.assess.truth import Cases
from ilpbridge.clock import StoppedError
from ilpbridge.cover.jit import IntRows, Longs
from ilpbridge.cover.keys import row_hashes
from ilpbridge.cover.meter import GAVE_UP
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.rows import distinct_rows
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.learn.methods import clause_constraints
from ilpbridge.learn.options import Engine, Options
from ilpbridge.learn.patterns.catalogue import bodies, supports
from ilpbridge.learn.patterns.search import Miner
from ilpbridge.logic.clauses import Clause, variable_names
from ilpbridge.logic.terms import Term
from ilpbridge.task.task import Task

_USUAL_LENGTH = 4
_MOST_QUERIES = 50_000_000
_SECONDS_TO_DESCRIBE = 5
_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True)
class MiningOptions:
    """What is None is taken from the task. A `connected` query is no product of shorter ones."""

    min_frequency: float | None = None
    max_length: int | None = None
    max_queries: int | None = None
    engine: Engine = "auto"
    connected: bool = False

    def __post_init__(self) -> None:
        Options(engine=self.engine)  # which checks it
        if self.min_frequency is not None and not 0 < self.min_frequency <= 1:
            problem = f"the least frequency cannot be `{self.min_frequency:g}`"
            raise InputError("option", problem, "give a share above 0 and up to 1, such as 0.2")
        for name, most in (("max_length", MAX_BODY), ("max_queries", _MOST_QUERIES)):
            if (value := getattr(self, name)) is not None and value not in range(1, most + 1):
                problem = f"`--{name.replace('_', '-')}` cannot be `{value}`"
                raise InputError("option", problem, f"give a whole number from 1 to {most:,}")


def mine(task: Task, cases: Cases, options: MiningOptions, observer: Observer) -> Patterns:
    """Each level is put into words once it is finished, in case Prolog has to be killed later."""
    settings, clock = task.settings, task.prolog.clock
    if unused := clause_constraints(task):
        problem = f"mining does not use {', '.join(unused)}, so some queries may be no legal rules"
        task.prolog.notify(Diagnostic("warning", "unused-setting", problem))
    min_frequency = float(options.min_frequency or settings.minfreq)
    # As in WARMR, an ACE task with no stated length goes on while each level brings news.
    is_open = task.dialect == "ace" and not (options.max_length or "clauselength" in settings.given)
    usual = MAX_BODY if is_open else max(1, min(settings.clauselength - 1, _USUAL_LENGTH))
    by_prolog = options.engine == "prolog"
    miner = Miner(
        task, min_frequency, options.max_queries, by_prolog=by_prolog, connected=options.connected
    )
    levels, literals, status = [np.zeros(0, dtype=np.int64)], [], "complete"
    try:
        for entries in miner.levels(int(options.max_length or usual)):
            counts = supports(miner.catalogue, entries, miner.refiner.cases)
            entries = entries[np.argsort(-counts, kind="stable")]
            with clock.overtime(_SECONDS_TO_DESCRIBE):
                literals += [
                    texts
                    for start in range(0, len(entries), _AT_ONCE)
                    for texts in _texts(task, miner, entries[start : start + _AT_ONCE])
                ]
            levels.append(entries)
            observer.level_done(len(levels) - 1, len(literals))
            if is_open and not len(entries):
                break
    except StoppedError:
        status = "interrupted" if clock.interrupted else "timeout"
    found = Patterns(
        literals,
        np.repeat(np.arange(len(levels)), list(map(len, levels))),
        np.concatenate(levels),
        miner.catalogue,
        cases,
        min_frequency,
        max_length=len(levels) - 1,
        is_exhausted=miner.is_exhausted,
        status="limit" if miner.is_full else status,
        min_confidence=settings.minconf,
        about={"classes": list(task.classes)},
    )
    if found.status != "complete":
        task.prolog.notify(_stopped(found, miner.capacity))
    gave_up = ["effort"] * int(miner.refiner.coverage.meter.registers[GAVE_UP])
    if limits := sorted({*miner.refiner.limits, *undecided(task), *gave_up}):
        problem = f"some queries or examples may be missed, for the limits on {', '.join(limits)}"
        task.prolog.notify(Diagnostic("warning", "mining-incomplete", problem))
        found = replace(found, limits=limits)
    return replace(found, notices=list(task.prolog.notices))


def _stopped(found: Patterns, capacity: int) -> Diagnostic:
    cause, remedy = {
        "limit": (f"it would hold over {capacity:,} queries", ", or raise `--max-queries`"),
        "timeout": ("time ran out", ", or raise `--timeout`"),
        "interrupted": ("it was interrupted", ""),
    }[found.status]
    length = found.max_length
    kept = f"the {len(found):,} shorter queries are kept" if length else "no level was finished"
    shorter = f", give `--max-length {length}`" if length else ""
    return Diagnostic(
        "warning",
        "mining-stopped",
        f"mining stopped at length {length + 1}, since {cause}; {kept}",
        f"raise `--min-frequency` above {found.min_frequency:g}{shorter}{remedy}",
    )


def _shapes(miner: Miner, rows: IntRows, owners: Longs, n_queries: int) -> Longs:
    """For each query, a hash of the order and types of the variables that get a name."""
    relations, width = miner.kinds.relations, miner.refiner.root.width
    types, counts = np.zeros((2, len(relations), rows.shape[1] - 1), dtype=np.int64)
    numbers: dict[str, int] = {}
    for kind, relation in enumerate(relations):
        for each, name in enumerate(relation.types):
            types[kind, each] = numbers.setdefault(name, len(numbers))
            counts[kind, each] = 1 + (each in relation.repeated)
    row, slot = np.nonzero(rows[:, 1:] >= 0)
    variable, kinds, owner = rows[row, 1 + slot], rows[row, 0], owners[row]
    _, first, which = np.unique(owner << 32 | variable, return_index=True, return_inverse=True)
    first = np.sort(
        first[(np.bincount(which, counts[kinds, slot]) > 1) | (variable[first] < width)]
    )
    owner, variable = owner[first], variable[first]
    own = variable >= width  # the head settles the order and types of its own
    before: Longs = np.cumsum(own) - own
    place: Longs = before - before[np.searchsorted(owner, owner)]
    named = np.column_stack([variable, own * place, own * types[kinds[first], slot[first]]])
    shapes = np.zeros(n_queries, dtype=np.int64)
    np.add.at(shapes, owner, row_hashes(named))
    return shapes


def _texts(task: Task, miner: Miner, entries: Longs) -> list[tuple[str, ...]]:
    """Each query's literals, head first.

    Queries far outnumber both their shapes, which settle the variables' names, and their
    distinct literals. So each of those is worked out once.
    """
    head, kinds = miner.refiner.head, miner.kinds
    rows, owners = bodies(miner.catalogue, entries)
    starts = np.searchsorted(owners, np.arange(len(entries) + 1))
    models, shape_of = distinct_rows(_shapes(miner, rows, owners, len(entries))[:, None])

    numbers = {"_": 0}
    # By shape and variable, the number of a name. The last column is for constants.
    naming = np.zeros((len(models), max(rows[:, 1:].max(initial=0), *head.args, 0) + 2), np.int64)
    for own, model in zip(naming, models.tolist(), strict=True):
        clause = Clause(head, kinds.literals(rows[starts[model] : starts[model + 1]]))
        for variable, name in variable_names(clause).items():
            own[variable] = numbers.setdefault(name, len(numbers))
    names = list(numbers)
    in_head = naming[:, list(head.args)]
    in_body = naming[shape_of[owners, None], rows[:, 1:].clip(-1)]
    heads, head_of = distinct_rows(in_head)
    shown, text_of = distinct_rows(np.column_stack([rows, in_body]))
    root = miner.refiner.root
    # A threshold may come with a guard, which is shown as part of it.
    asked = [(head, Clause(head).code)] * len(heads) + [
        (each, miner.refiner.clause(root._replace(body=(each,))).code[1:])
        for each in kinds.literals(rows[shown])
    ]
    named: list[Term] = [
        [code, [[v, names[n]] for v, n in zip(each.args, own, strict=False) if v >= 0]]
        for (each, code), own in zip(
            asked, in_head[heads].tolist() + in_body[shown].tolist(), strict=True
        )
    ]
    texts = np.array(list(map(", ".join, task.prolog.ask("clause_texts", named))), dtype=object)
    flat = np.insert(texts[len(heads) + text_of], starts[:-1], texts[head_of[shape_of]]).tolist()
    ends = (starts + np.arange(len(starts))).tolist()
    return [tuple(flat[start:end]) for start, end in pairwise(ends)]
