"""A query's children, and the cases that each covers."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import IntRows, LongRows
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import is_number
from ilpbridge.learn.queries.asker import Asker
from ilpbridge.learn.queries.bindings import code_of
from ilpbridge.learn.queries.query import Body, Child, Query, Step, Variables, fits
from ilpbridge.learn.queries.solve import NO_ROOM, Probes
from ilpbridge.learn.queries.steps import Grammar
from ilpbridge.learn.thresholds import between_levels
from ilpbridge.logic.modes import INPUT, Mode
from ilpbridge.task.task import Task

Found = dict[Child, Bits]
Choose = Callable[[Sequence[Step], Variables], Sequence[int]]


def every_step(steps: Sequence[Step], _: Variables) -> Sequence[int]:
    return range(len(steps))


class Children(NamedTuple):
    """In an order that does not depend on the engine. `covers` has a bitset of cases for each."""

    children: list[Child]
    covers: LongRows


def probes_of(steps: Sequence[Step], code: Callable[[Body], list[int]]) -> Probes:
    pieces = [piece for step in steps for piece in (code(step.probe), step.sources)]
    cells = [cell for each in pieces for cell in each]
    return Probes(np.array(cells, np.int32), np.cumsum([0, *map(len, pieces)], dtype=np.int32))


class _Group:
    """The steps that take variables of the same types from a query."""

    def __init__(self, steps: Sequence[Step], code: Callable[[Body], list[int]]) -> None:
        self.measures = [step for step in steps if step.threshold]
        self.steps = [step for step in steps if not step.threshold]
        self.probes = probes_of(self.steps, code)
        self.n_blanks = max((len(step.blanks) for step in self.steps), default=0)
        self.is_plain = all(step.is_exact and not step.distinct for step in steps)
        self.has_caps = any(mode.max_uses for step in steps for mode in step.modes)
        self.lengths = Counter(len(step.literals) for step in steps)
        self.longest = max(self.lengths)


class Refiner(Asker):
    """Refines queries about the training cases.

    Up to `lookahead` literals may be added just to bring in another's inputs. With `levels`, a
    comparison's cuts are fixed in advance, to divide its type's values into that many equal
    shares; without, `measures` gives the values and the caller chooses a cut.

    `limits` names those that hid any child.
    """

    def __init__(self, task: Task, *, by_prolog: bool, lookahead: int = 0, levels: int = 0) -> None:
        super().__init__(task, by_prolog=by_prolog)
        head, tests = self._head, self._tests
        self.limits: set[str] = set()
        constants: dict[Mode, Collection[tuple[int, ...]]] = {
            mode: dict.fromkeys(task.constants(mode))
            for mode in task.language.modes.values()
            if mode.lists_constants
        }
        self.coverage.answers.fetch_numbers()
        if levels:
            plain = Grammar(task, head, self.root, tests, constants)
            constants |= self._fixed_cuts(plain, levels)
        grammar = Grammar(task, head, self.root, tests, constants)
        by_types: dict[tuple[str, ...], list[Step]] = {}
        for types, step in grammar.steps(lookahead):
            by_types.setdefault(types, []).append(step)
        made = {*self.root.types[self.root.width :]}
        made.update(kind for own in by_types.values() for s in own for kind in s.news.values())
        by_types = {
            types: steps
            for types, steps in by_types.items()
            if all(any(fits(has, kind) for has in made) for kind in types)
        }
        self.steps_by_types = by_types
        self.steps = [step for steps in by_types.values() for step in steps]
        self._groups = {types: _Group(steps, self._code) for types, steps in by_types.items()}
        self.limits.update(["steps"] * grammar.is_cut_short)

    def _fixed_cuts(self, grammar: Grammar, levels: int) -> dict[Mode, list[tuple[int, ...]]]:
        bindings, numbers = self._bindings(self.root, self.cases), self.numbers
        by_mode: dict[Mode, list[Step]] = {}
        for _, step in grammar.steps(0):
            if step.threshold:
                by_mode.setdefault(step.modes[-1], []).append(step)
        cuts: dict[Mode, list[tuple[int, ...]]] = {}
        for mode, own in by_mode.items():
            nearest = [s for s in own if not s.olds]
            nearest = [s for s in nearest if len(s.literals) == len(nearest[0].literals)]
            nearest = nearest or grammar.ways_to(mode)
            if not nearest and mode.relation.types[mode.signs.index(INPUT)] in grammar.given_types:
                self.limits.add("thresholds")
            found = [
                self._solutions(self.root, self.cases, bindings, Child(s, ())) for s in nearest
            ]
            ids = np.concatenate([np.zeros(0, np.int32), *(rows[:, -1] for rows in found)])
            self._guard_if_needed(own[0], ids)
            ids = ids[is_number(numbers, ids)]
            ids = ids[np.argsort(ids & 3, kind="stable")]  # so that 1 is chosen over 1.0
            assert own[0].threshold
            chosen, _ = between_levels(ids, numbers[ids >> 2], own[0].threshold, levels)
            cuts[mode] = [(cut,) for cut in chosen.tolist()]
        return cuts

    def _sites(
        self, query: Query, touching: Collection[int] | None
    ) -> Iterator[tuple[_Group, Variables]]:
        """Each group, with each choice of the query's variables for it."""
        own = list(enumerate(query.types))[query.width :]
        fitting: dict[str, list[int]] = {}
        for types, group in self._groups.items():
            for kind in types:
                if kind not in fitting:
                    fitting[kind] = [variable for variable, has in own if fits(has, kind)]
            for variables in itertools.product(*map(fitting.__getitem__, types)):
                is_wanted = touching is None or any(each in touching for each in variables)
                if (is_wanted or not group.is_plain) and len(set(variables)) == len(variables):
                    yield group, variables

    def step_lengths(
        self, query: Query, touching: Collection[int] | None
    ) -> list[tuple[Mapping[int, int], int]]:
        """For each group, how many steps it has of each length, and in how many ways they fit."""
        n_sites = Counter(group for group, _ in self._sites(query, touching))
        return [(group.lengths, count) for group, count in n_sites.items()]

    def _allowed(
        self, query: Query, step: Step, variables: Variables, touching: Collection[int] | None
    ) -> bool:
        if touching is not None and not step.distinct and not any(v in touching for v in variables):
            return False
        if len(query.body) + len(step.literals) + len(query.inequalities(step)) > MAX_BODY:
            self.limits.add("length")
            return False
        return query.may_take(step)

    def children(
        self,
        query: Query,
        cases: Bits,
        least: int = 1,
        touching: Collection[int] | None = None,
        choose: Choose = every_step,
    ) -> Children:
        """Those that cover at least `least` of the cases, all of which the query must cover.

        A child that takes no variable from the parts that a step has changed covers what it did
        before, unless it has `distinct` variables. `touching` those parts' variables leaves it out.
        Of the steps that could take some variables, only those that `choose` picks are tried.
        """
        bindings, least = self._bindings(query, cases), max(least, 1)
        found: Found = {}
        for group, variables in self._sites(query, touching):
            if not (quick := choose(group.steps, variables)):
                continue
            slow: list[int] = []
            if not group.is_plain or group.has_caps or len(query.body) + group.longest > MAX_BODY:
                steps = ((i, group.steps[i]) for i in quick)
                allowed = [(i, s) for i, s in steps if self._allowed(query, s, variables, touching)]
                quick = [i for i, step in allowed if step.is_exact and not step.distinct]
                slow = [i for i, step in allowed if not step.is_exact or step.distinct]
            rows = None if self._by_prolog or not quick else bindings.of(variables)
            own: Found = {}
            slow += (
                quick if rows is None else self._score(rows, group, variables, quick, least, own)
            )
            for index in slow:
                own |= self._prove(query, cases, bindings, Child(group.steps[index], variables))
            if slow:
                own = {child: cover for child, cover in own.items() if bits.count(cover) >= least}
            found.update((child, own[child]) for child in self.in_order(own))
        covers = np.array(list(found.values()), dtype=np.int64).reshape(len(found), len(cases))
        return Children(list(found), covers)

    def _score(
        self,
        rows: IntRows,
        group: _Group,
        variables: Variables,
        chosen: Sequence[int],
        least: int,
        found: Found,
    ) -> list[int]:
        """Add the children of the chosen steps. Returns those that are left to the join."""
        left, numbers = [], np.array(chosen, dtype=np.int32)
        for out, covers, failed, fault in self._solver.scored(
            rows, group.probes, numbers, least, group.n_blanks
        ):
            for row, cover in zip(out.tolist(), covers, strict=True):
                step = group.steps[row[0]]
                constants = tuple(row[1 : 1 + len(step.blanks)])
                if not step.listed or step.allows(constants):
                    found[Child(step, variables, constants)] = cover
            if fault == NO_ROOM:
                self.limits.add("constants")
            elif fault:
                left.append(failed)
        return left

    def measures(
        self, query: Query, cases: Bits, touching: Collection[int] | None, choose: Choose
    ) -> Iterator[tuple[Child, IntRows]]:
        """Each step with a threshold, and its distinct rows: a case, constants and a value's id."""
        bindings = self._bindings(query, cases)
        for group, variables in self._sites(query, touching):
            shape, rows = None, np.zeros((0, 0), dtype=np.int32)
            measures = [group.measures[each] for each in choose(group.measures, variables)]
            for step in sorted(measures, key=lambda s: (code_of(s.probe), s.sources)):
                if self._allowed(query, step, variables, touching):
                    site = Child(step, variables)
                    if shape != (shape := (step.probe, step.sources, step.distinct)):
                        rows = self._solutions(query, cases, bindings, site)
                    self._guard_if_needed(step, rows[:, -1])
                    yield site, rows

    def root_solutions(self, choose: Choose) -> Iterator[tuple[Step, IntRows]]:
        """Each step from the head alone that has new variables, with all its distinct solutions.

        A row is a case, the constants, and the values of the new variables.
        """
        bindings = self._bindings(self.root, self.cases)
        steps = self._groups[()].steps if () in self._groups else []
        for step in map(steps.__getitem__, choose(steps, ())):
            if step.news and step.is_exact and not step.distinct:
                wanted = (*step.sources, *step.news)
                yield (
                    step,
                    self._solutions(self.root, self.cases, bindings, Child(step, ()), wanted),
                )
