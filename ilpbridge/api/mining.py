"""What a session does with frequent queries."""

from abc import ABC, abstractmethod
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ilpbridge.api.given import Examples, Reading, holds_tables
from ilpbridge.api.loaded import Loaded
from ilpbridge.assess.english import phrases
from ilpbridge.assess.mining import MiningOptions, mine
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.patterns import Kind, Patterns, check_kind
from ilpbridge.assess.theory import Theory
from ilpbridge.assess.truth import Cases, TruthTable, truth_table
from ilpbridge.assess.wording import listed
from ilpbridge.clock import Clock
from ilpbridge.cores import on_cores
from ilpbridge.learn.options import Engine
from ilpbridge.task.opened import loading_by
from ilpbridge.task.tables.options import NO_TARGET
from ilpbridge.task.task import Task

if TYPE_CHECKING:
    from ilpbridge.api.session import Session


class Mining(ABC):
    given: Any
    reading: Reading
    _observer: Observer

    @property
    @abstractmethod
    def loaded(self) -> Loaded: ...

    @abstractmethod
    def _load(self, reading: Reading) -> Loaded: ...

    @abstractmethod
    def _applying(self, theory: Theory, examples: "Examples | None") -> "Session": ...

    def mine(
        self,
        min_frequency: float | None = None,
        max_length: int | None = None,
        *,
        only: Kind = "all",
        connected: bool = False,
        english: bool = False,
        max_queries: int | None = None,
        engine: Engine = "auto",
        jobs: int | None = None,
        timeout: float | None = None,
    ) -> Patterns:
        """The queries that are true of at least a share of the examples. Tables need no target.

        After `max_queries`, `timeout` seconds or a Ctrl-C, the result holds the finished levels.
        """
        clock, options = (
            Clock(timeout),
            MiningOptions(min_frequency, max_length, max_queries, engine, connected),
        )
        check_kind(only)
        if holds_tables(self.given) and self.reading.get("target") is None:
            self.reading = {**self.reading, "target": NO_TARGET}
        task = self.loaded.fresh(clock)
        is_sampled = task.settings.closed_world > 0  # such negatives are no one's examples
        settings = {**self.reading.get("settings", {}), "closed_world": 0}
        reading: Reading = {**self.reading, "settings": settings}
        with closing(self._load(reading)) if is_sampled else nullcontext(self.loaded) as loaded:
            task = loaded.fresh(clock) if is_sampled else task
            asked = asdict(options) | {"only": None if only == "all" else only, "timeout": timeout}
            with on_cores(jobs), loading_by(clock):
                recipe, cases = loaded.recipe(task, **asked), _cases(loaded, task)
                started = clock.seconds
                found = mine(task, cases, options, self._observer)
            tables = loaded.prepared.tables
        found = replace(
            found.only(only),
            about=found.about | ({"tables": tables.schema} if tables else {}),
            recipe=recipe,
            load_seconds=started,
            mine_seconds=clock.seconds - started,
        )
        return self.in_english(found) if english else found

    def in_english(self, found: Patterns, n_queries: int | None = None) -> Patterns:
        """The same, with words for each query or for the first few."""
        some = found if n_queries is None else found.head(n_queries)
        if len(found.english) >= len(some):
            return found
        task = self.loaded.opened.current(Clock())
        clauses = [each.clause for each in some.theory.clauses(task)]
        english = [listed(list(body.values())) for _, body in phrases(task, clauses)]
        return replace(found, english=dict(zip(some.queries, english, strict=True)))

    def truth_table(
        self,
        queries: Patterns | Theory,
        examples: "Examples | None" = None,
        *,
        engine: Engine = "auto",
    ) -> TruthTable:
        """Which queries are true of the task's examples, or of others as for `predict`."""
        theory = queries.theory if isinstance(queries, Patterns) else queries
        with self._applying(theory, examples) as other:
            task = other.current()
            cases, on_compile = _cases(other.loaded, task), self._observer.compiling
            return truth_table(task, theory, cases, on_compile, by_prolog=engine == "prolog")


def _cases(loaded: Loaded, task: Task) -> Cases:
    """With a table's identifiers and in its order, and with no label that is a placeholder."""
    prepared, numbers = loaded.prepared, np.arange(len(task.train.labels) // task.atoms_per_case)
    cases, tables = Cases.of(task, numbers), prepared.tables
    if tables is None:
        prepared.check_count(len(numbers))
        return replace(cases, labels=[None] * len(numbers)) if prepared.n_listed else cases
    rows = numbers if prepared.source.examples else np.array(tables.example_rows)
    numbers = rows.argsort()
    labels = [tables.labels[row] if task.train.kind == "class" else None for row in rows[numbers]]
    return Cases([tables.keys[row] for row in rows[numbers]], numbers, labels)
