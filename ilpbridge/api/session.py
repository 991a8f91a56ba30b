"""A task that stays loaded, and a theory for it."""

import os
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeAlias, TypedDict, Unpack

import numpy as np

from ilpbridge.api.given import Examples, Given, Reading, as_path, holds_tables, several
from ilpbridge.api.loaded import Loaded
from ilpbridge.api.mining import Mining
from ilpbridge.api.reporting import Reported, page_for
from ilpbridge.api.workbench import Workbench
from ilpbridge.assess.any_theory import assess_theory, explain_theory, learn_theory
from ilpbridge.assess.check import check
from ilpbridge.assess.cross_validate import cross_validate
from ilpbridge.assess.explanation import Explanation
from ilpbridge.assess.folds import fold_files, split_task
from ilpbridge.assess.observer import LoggingObserver
from ilpbridge.assess.patterns import Associations
from ilpbridge.assess.predict import Predicted, predict
from ilpbridge.assess.recipe import Recipe
from ilpbridge.assess.result import Result
from ilpbridge.assess.theory import Theory
from ilpbridge.assess.validation import Validated
from ilpbridge.clock import Clock
from ilpbridge.cores import on_cores
from ilpbridge.diagnostics import Diagnostic, InputError
from ilpbridge.files import check_writable, hashes, write_output
from ilpbridge.learn.options import Engine, Method, Options, Search
from ilpbridge.task.tables.options import NO_TARGET
from ilpbridge.task.task import Task

TheoryLike: TypeAlias = Theory | Result | str | os.PathLike[str]


class Learning(TypedDict, total=False):
    method: Method | None
    search: Search
    noisy: bool
    engine: Engine
    seed: int
    top: int


class Session(Workbench, Mining):
    """Has a Prolog process of its own until it is closed. Use it from one thread at a time.

    `theory` is the last one learned. A session that is made with a `theory` is for
    applying it: tables are read as they were for learning, and `examples` replace the
    task's own.
    """

    def __init__(
        self,
        task: Given,
        *,
        theory: TheoryLike | None = None,
        examples: "Examples | None" = None,
        **reading: Unpack[Reading],
    ) -> None:
        if unknown := reading.keys() - Reading.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
        self.given, self._examples, self.reading = as_path(task), as_path(examples), reading
        self._applied = None if theory is None else as_theory(theory)
        self.theory, self.history = self._applied or Theory(), []
        self._observer = reading.get("observer") or LoggingObserver()
        self._loaded: Loaded | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Any later use loads the task again."""
        if self._loaded:
            self._loaded.close()
        self._loaded = None

    def reload(self, /, **settings: Any) -> None:
        """Read every file again, with any changed settings. If that fails, nothing changes."""
        reading: Reading = {
            **self.reading,
            "settings": {**self.reading.get("settings", {}), **settings},
        }
        loaded = self._load(reading)
        loaded.opened.current(Clock())
        self.close()
        self._loaded, self.reading = loaded, reading

    def _load(self, reading: Reading) -> Loaded:
        return Loaded(self.given, reading, self._observer, self._applied, self._examples)

    @property
    def loaded(self) -> Loaded:
        self._loaded = self._loaded or self._load(self.reading)
        return self._loaded

    def current(self, clock: Clock | None = None) -> Task:
        """The loaded task, for a question that leaves it as it is."""
        return self.loaded.opened.current(clock or Clock())

    @property
    def inputs(self) -> list[Path]:
        """The user's files that the task was read from."""
        return self.loaded.inputs(self.current())

    def learn(
        self, *, jobs: int | None = None, timeout: float | None = None, **learning: Unpack[Learning]
    ) -> Result:
        """After `timeout` seconds or a Ctrl-C, the result holds the best theory so far.

        It is an error if the task has not loaded by then. `jobs` limits the cores that it uses.
        """
        self._need_labels()
        clock, options = Clock(timeout), Options(**learning)
        self.loaded.opened.reseed(options.seed)
        task = replace(self.loaded.fresh(clock), source=self.loaded.opened.pinned)
        recipe = self.loaded.recipe(task, **_chosen(options), timeout=timeout)
        loaded = clock.seconds
        with on_cores(jobs), clock.catching_interrupt():
            result = learn_theory(task, options, self._observer)
        result = replace(result, load_seconds=loaded, learn_seconds=clock.seconds - loaded)
        result = self._completed(result, recipe)
        self._change(result.theory)
        return result

    def assess(self, theory: TheoryLike | None = None) -> Result:
        """What some rules cover, such as `Theory("active(D) :- nitro(D, _).")`."""
        self._need_labels()
        task = self.current()
        return self._completed(assess_theory(task, self._theory(theory)), self.loaded.recipe(task))

    def _need_labels(self) -> None:
        if self.reading.get("target") == NO_TARGET:
            problem = "these tables were read with no target, so they have no labels"
            raise InputError("no-labels", problem, "open them with one, as in `--target COLUMN`")
        if self._applied and (self.loaded.prepared.source.examples or self.current().lacks_targets):
            problem = "this session reads its examples for predicting, so it has no labels"
            raise InputError("no-labels", problem, "open the task without `theory`")

    def _completed(self, result: Result, recipe: Recipe) -> Result:
        tables, test = self.loaded.prepared.tables, self.reading.get("test")
        about = result.about | ({"tables": tables.schema} if tables else {})
        result = replace(result, about=about, recipe=recipe)
        if tables and test is not None:
            with self._applying(result.theory, test) as other:
                recipe = replace(recipe, inputs=recipe.inputs | hashes(other.inputs))
                result = replace(result, test=other.predict().figures, recipe=recipe)
            if result.test is None:
                problem, fix = "the test table has no labels", "to label it, use `predict`"
                self._observer.notice(Diagnostic("warning", "not-tested", problem, fix))
        return result

    def cross_validate(
        self,
        folds: int | str | os.PathLike[str] = 10,
        *,
        group: str | None = None,
        jobs: int | None = None,
        timeout: float | None = None,
        **learning: Unpack[Learning],
    ) -> Validated:
        """`folds` is a number, or a folder of `NAME1.f` and so on. `jobs` changes no result.

        Examples that share a `group` are never on both sides of a split. It is a column,
        a type of the head mode, or a predicate from a head argument to its group.
        """
        if self._applied:
            self._need_labels()
        clock, options = Clock(timeout), Options(**learning)
        files = {} if isinstance(folds, int) else fold_files(Path(folds))
        reading: Reading = {**self.reading, "test": None}
        is_column = group is not None and holds_tables(self.given)
        if is_column:
            reading["ignore"] = [*several(reading.get("ignore")), str(group)]
        with (
            closing(Loaded(self.given, reading, self._observer, None, self._examples, list(files)))
            if files or is_column
            else nullcontext(self.loaded)
        ) as loaded:
            loaded.opened.reseed(options.seed)
            task, predicate = loaded.fresh(clock), group and loaded.prepared.predicate_for(group)
            asked = {"folds": folds, "group": group, "timeout": timeout}
            recipe = loaded.recipe(task, **_chosen(options), **asked)
            task.prolog.clock = Clock()
            numbers = folds if isinstance(folds, int) else list(files.values()) or Path(folds)
            splits = split_task(task, numbers, predicate, options.seed)
            groups = np.array([own[0] for own in task.entities(predicate)]) if predicate else None
            left = timeout and max(0.0, timeout - clock.seconds)
            found = cross_validate(
                loaded.opened, splits, options, jobs, left, self._observer, predicate or None
            )
        notices = list(dict.fromkeys([*loaded.opened.load_notices, *found.notices]))
        held_out: Any = found.held_out if files else loaded.prepared.as_keyed(found.held_out)
        return replace(
            found,
            held_out=held_out,
            groups=groups,
            notices=notices,
            recipe=recipe,
            seconds=clock.seconds,
        )

    def predict(
        self,
        theory: TheoryLike | None = None,
        examples: "Examples | None" = None,
        *,
        engine: Engine = "auto",
    ) -> Predicted:
        """Label the task's examples, or others: new tables, a file of atoms, or their texts."""
        chosen = self._theory(theory)
        if examples is None and (chosen == self._applied or not self.loaded.prepared.tables):
            task = self.current()
            found = predict(task, chosen, self._observer.compiling, by_prolog=engine == "prolog")
            return self.loaded.prepared.as_given(found, task)
        with self._applying(chosen, examples) as other:
            return other.predict(engine=engine)

    def _applying(self, theory: Theory, examples: "Examples | None") -> "Session":
        reading: Reading = {**self.reading, "test": None}
        examples = self._examples if examples is None else examples
        return Session(self.given, theory=theory, examples=examples, **reading)

    def explain(self, example: str, theory: TheoryLike | None = None) -> Explanation:
        """Why an atom, or the row with this identifier, is covered or is not."""
        task, prepared = self.current(), self.loaded.prepared
        found = explain_theory(task, self._theory(theory), prepared.atom_for(example))
        return prepared.as_labelled(found)

    def check(self) -> list[Diagnostic]:
        """The faults in the task, with the notices from loading it."""
        return list(map((task := self.current()).prolog.placed, check(task)))

    def report(self, path: str | os.PathLike[str], result: Reported | None = None) -> None:
        """Write one web page about a result of this session's, or else about its `theory`."""
        check_writable(Path(path))
        result = self.assess() if result is None else result
        recipe = (result.patterns if isinstance(result, Associations) else result).recipe
        applied = [self._applied.path] if self._applied else []
        write_output(Path(path), page_for(self, result), [*recipe.inputs, *applied])

    def _theory(self, theory: TheoryLike | None) -> Theory:
        return self.theory if theory is None else as_theory(theory)


def as_theory(theory: TheoryLike) -> Theory:
    """A string names a file."""
    if isinstance(theory, Result):
        return theory.theory
    return theory if isinstance(theory, Theory) else Theory.read(Path(theory))


def _chosen(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in Learning.__annotations__}
