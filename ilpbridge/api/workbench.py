"""The part of a `Session` with which a theory is built rule by rule."""

import contextlib
import os
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

from ilpbridge.api.given import Reading
from ilpbridge.api.loaded import Loaded
from ilpbridge.api.saved import Saved
from ilpbridge.assess.draft import Draft, by_rule, read_typed
from ilpbridge.assess.example import Example, bottom_clauses, facts_of, find_example, list_examples
from ilpbridge.assess.observer import Observer
from ilpbridge.assess.query import Solutions, run_query
from ilpbridge.assess.reprove import Assessor
from ilpbridge.assess.result import Result
from ilpbridge.assess.theory import Theory
from ilpbridge.assess.trial import Standing, Trial, standing, try_rules
from ilpbridge.clock import Clock, StoppedError
from ilpbridge.cover import bits
from ilpbridge.cover.jit import load_kernels
from ilpbridge.diagnostics import Diagnostic, IlpError, InputError
from ilpbridge.learn.methods import need_classes
from ilpbridge.learn.one_seed import search_from
from ilpbridge.learn.options import Options
from ilpbridge.learn.rules import Learned
from ilpbridge.task.task import Task

ExampleName = Example | int | str


class Workbench(ABC):
    """`history` holds the earlier theories, the latest last. Rules are numbered from 1."""

    given: Any
    reading: Reading
    theory: Theory
    history: list[Theory]
    _observer: Observer
    _known: tuple[Task, Theory, Standing] | None = None

    @property
    @abstractmethod
    def loaded(self) -> Loaded: ...

    @abstractmethod
    def current(self, clock: Clock | None = None) -> Task: ...

    @abstractmethod
    def assess(self) -> Result: ...

    @property
    def rules(self) -> tuple[str, ...]:
        return Draft.of(self.theory).rules

    def predicates(self) -> list[str]:
        """The names of those that the task defines or declares."""
        return self.current().prolog.ask("defined_names")

    def examples(self) -> list[Example]:
        return list_examples(self.current())

    def covered(self) -> list[bool]:
        """For each of `examples`, whether the theory proves its atom."""
        covered = self._standing().covered
        return [bool(covered[each.index]) for each in self.examples()]

    def example(self, name: ExampleName) -> Example:
        """By its atom, its row's identifier, or its number. `7` and `"#7"` are always numbers."""
        if isinstance(name, Example):
            return name
        text = self.loaded.prepared.atom_for(name) if isinstance(name, str) else str(name)
        return find_example(self.current(), text)

    def facts(self, example: ExampleName) -> list[str]:
        """What the body modes say of an example, to the depth of the setting `i`."""
        return facts_of(self.current(), self.example(example))

    def bottom(self, example: ExampleName) -> list[str]:
        """An example's bottom clause, for each head mode that fits it."""
        found = self.example(example)
        load_kernels(self._observer.compiling, Clock())
        return bottom_clauses(self.current(), found)

    def query(self, goal: str, *, limit: int = 10, timeout: float | None = None) -> Solutions:
        """Run any goal with the theory asserted. Whatever it changes in Prolog is undone."""
        task = self.current()
        clock = task.prolog.clock = Clock(timeout)
        with contextlib.suppress(StoppedError), clock.catching_interrupt():
            return run_query(task, self.theory, goal, limit)
        return Solutions([], "interrupted" if clock.interrupted else "timeout")

    def test(self, clauses: str) -> Trial:
        """What one or more clauses cover, and what they would add to the theory."""
        before, task, theory = self._standing(), self.current(), self._editable()
        try:
            return try_rules(task, theory, before, read_typed(task, clauses, theory))
        finally:
            self._untable(Draft.of(Theory(clauses)))

    def search(
        self, example: ExampleName, *, timeout: float | None = None, **learning: Any
    ) -> Trial | None:
        """The best clause from this seed for the positives that the theory leaves uncovered.

        The options are those of `learn`. None if no clause within the limits is worth its size.
        """
        seed, clock, options = self.example(example), Clock(timeout), Options(**learning)
        self._editable()
        if not seed.is_positive:
            problem = f"`{seed.atom}` is a negative example, so it cannot be a seed"
            raise InputError("no-example", problem, "search from a positive one")
        covered, task = bits.pack(self._standing().covered), self.loaded.fresh(clock)
        if bits.contains(covered, seed.index):
            note = f"the theory already covers `{seed.atom}`, so its clause may add little"
            self._observer.notice(
                Diagnostic("warning", "covered-seed", note, "take an uncovered one")
            )
        task.prolog.clock = Clock()
        theory = [each.clause for each in self.theory.clauses(task)]
        task.prolog.clock = clock
        with clock.catching_interrupt():
            rules = search_from(task, options, seed.index, theory, covered)
        if not rules or not task.prolog.alive:
            if clock.interrupted:
                raise KeyboardInterrupt
            if clock.expired():
                problem = "time ran out before the search found a clause"
                raise InputError("timeout", problem, "allow more with `--timeout`")
            return None
        assessor = Assessor(self.current())
        assessor.describe(rules)
        trial = self.test(assessor.result(Learned(rules, "given", [])).theory.text)
        pairs = zip(trial.rules, rules, strict=True)
        return replace(trial, rules=[replace(own, is_optimal=r.is_optimal) for own, r in pairs])

    def accept(self, clauses: Trial | str) -> None:
        """Add to the theory those of the clauses that it does not have."""
        trial = self.test(clauses if isinstance(clauses, str) else clauses.text)
        whole, known = Draft.of(trial.after.theory), Draft.of(trial.before.theory).rules
        new = tuple(dict.fromkeys(rule for rule in whole.rules if rule not in known))
        if not new:
            raise InputError("known-rule", "the theory has this rule already", "try another")
        self._change(Draft(whole.directives, known + new).theory)
        self.recount()

    def replace(self, number: int, clauses: str) -> None:
        theory = self._editable()
        typed = read_typed(self.current(), clauses, theory.replacing(number, Draft()))
        self._change(theory.replacing(number, typed).theory)
        self.recount()

    def remove(self, number: int) -> None:
        self._change(self._editable().replacing(number, Draft()).theory)
        self.recount()

    def undo(self) -> None:
        """Go back to the theory before the last `accept`, `replace`, `remove` or `learn`."""
        if not self.history:
            raise InputError("no-history", "there is nothing to undo", "only changes to rules are")
        undone, self.theory = self.theory, self.history.pop()
        self._untable(Draft.of(undone))
        self.recount()

    def recount(self) -> Result | None:
        """Bring the counts and sentences in `theory` up to date, as after `reload`.

        If a rule no longer fits the task, there is a warning, and the theory stays as it is.
        """
        try:
            result = self.assess()
        except InputError as error:
            self._observer.notice(replace(by_rule(error.diagnostic, self.theory), level="warning"))
            return None
        self.theory = result.theory
        self._standing()  # so that the next test need not wait for it
        return result

    def save(self, path: str | os.PathLike[str], **learning: Any) -> None:
        """For `resume` and the shell, which takes `learning` as its options."""
        given = (self.given, self.reading.get("valid"), self.reading.get("test"))
        if not all(isinstance(each, str | Path | None) for each in given):
            problem, fix = "a session on DataFrames cannot be saved", "write them as CSV files"
            raise InputError("session-format", problem, fix)
        inputs = {}
        with contextlib.suppress(IlpError, OSError):  # the rules of a broken task are worth saving
            inputs = self._hashes()
        saved = Saved(self.given, self.reading, learning, self.theory, self.history, inputs)
        saved.write(Path(path))

    def restore(self, saved: Saved) -> None:
        """Take the rules and their history, and warn of files that have changed since."""
        self.theory, self.history = saved.theory, list(saved.history)
        for warning in saved.changes(self._hashes()):
            self._observer.notice(warning)
        self.recount()

    def _editable(self) -> Draft:
        need_classes(self.current())
        if self.theory.is_model:
            problem = "the rules of a tree, rule set or ensemble cannot be changed one by one"
            raise InputError("model", problem, "`undo` it, or learn with `--method rules`")
        return Draft.of(self.theory)

    def _hashes(self) -> dict[Path, str]:
        return self.loaded.recipe(self.current()).inputs

    def _change(self, theory: Theory) -> None:
        earlier = self.theory
        self.history.append(earlier)
        self.theory = theory
        self._untable(Draft.of(earlier))

    def _untable(self, gone: Draft) -> None:
        """Only loading the task again takes back a `table` directive."""
        if gone.tabling and gone.tabling - Draft.of(self.theory).tabling:
            self.loaded.opened.close()

    def _standing(self) -> Standing:
        """Kept for as long as the theory and the loaded task are the same."""
        task, known = self.current(), self._known
        if not known or known[0] is not task or known[1] != self.theory or task.needs_prolog:
            known = self._known = task, self.theory, standing(task, self.theory)
        return known[2]
