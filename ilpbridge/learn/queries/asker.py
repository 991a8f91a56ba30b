"""Asking about one query or one step: of the tables if they can tell, and else of Prolog."""

import copy
import itertools
import sys
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from typing import Self

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import Floats, IntRows, Ints, Longs
from ilpbridge.cover.rows import distinct_rows
from ilpbridge.cover.tables import is_number
from ilpbridge.learn.comparisons import threshold_tests
from ilpbridge.learn.queries.bindings import Bindings, Solver, code_of
from ilpbridge.learn.queries.query import Body, Child, Query, Step, Variables, substituted
from ilpbridge.learn.queries.root import case_head, root_query
from ilpbridge.logic.clauses import Clause, Literal
from ilpbridge.logic.modes import Relation
from ilpbridge.logic.terms import Var, encode
from ilpbridge.task.task import Task

_LARGEST = sys.float_info.max


class Asker:
    """Training cases are numbered from 0, and `cases` are those that the `root` query covers.

    A case whose proof is undecided is not covered.
    """

    def __init__(self, task: Task, *, by_prolog: bool) -> None:
        self._by_prolog = by_prolog or task.needs_prolog
        labels = np.ones(len(task.train.labels), dtype=np.bool_)
        template = task.prolog.ask("guard_template")
        self._guard = Relation(template, "number/1", ("number",))
        self._tabled_guard = replace(self._guard, index=len(task.language.relations))
        language = task.language
        if language.has("comparison"):
            language = replace(language, relations=(*language.relations, self._tabled_guard))
        self.coverage = Coverage(
            replace(task, language=language),
            labels,
            by_prolog=self._by_prolog,
            tick=task.prolog.clock.check,
        )
        self._head = head = case_head(task, self.coverage)
        self.head = Literal(head.mode.relation, tuple(head.columns))
        self.root = root_query(task, self.coverage, head)
        self._texts: dict[int, str] = {}
        self._rounded: dict[int, float] = {}
        self._tests = threshold_tests(self.coverage)
        self.guarded: set[Relation] = set()  # the comparisons that have met a non-number
        self._example_type = task.settings.example_type
        self._examples = set(self.coverage.slots.ravel().tolist() if self._example_type else ())
        self._atoms = np.arange(0, len(labels), task.atoms_per_case, dtype=np.int32)
        self.n_cases, self.slots = len(self._atoms), self.coverage.slots[self._atoms]
        self._solver = Solver(self.coverage, self.slots)
        self.cases = self.cover(self.root, bits.pack(np.ones(self.n_cases, dtype=np.bool_)))

    def over(self, cases: Ints) -> Self:
        """The same, but about these cases alone, which are in order and are numbered anew.

        They count as covered by the root.
        """
        narrower = copy.copy(self)
        narrower._atoms, narrower.slots = self._atoms.take(cases), self.slots.take(cases, axis=0)
        narrower.n_cases, narrower.cases = len(cases), bits.pack(np.ones(len(cases), np.bool_))
        narrower._solver = self._solver.over(narrower.slots)
        return narrower

    @property
    def numbers(self) -> Floats:
        """The value of each number, by its id over four."""
        return self.coverage.answers.tables.numbers

    def clause(self, query: Query) -> Clause:
        return Clause(self.head, self._with_guards(query.body, self._guard))

    def _guard_if_needed(self, step: Step, values: Ints) -> None:
        if not is_number(self.numbers, values).all():
            self.guarded.add(step.literals[-1].relation)

    def _code(self, body: Body) -> list[int]:
        return code_of(self._with_guards(body, self._tabled_guard))

    def _with_guards(self, body: Body, guard: Relation) -> Body:
        """With `number/1` before each threshold that has met a value such as `?`."""
        if not self.guarded:
            return body
        guarded: list[Literal] = []
        for literal in body:
            if literal.relation in self.guarded:
                value = literal.args[self._tests[literal.relation].value_slot]
                guarded.append(Literal(guard, (value,)))
            guarded.append(literal)
        return tuple(guarded)

    def cover(self, query: Query, cases: Bits) -> Bits:
        """Those of the cases that a query covers, by the join."""
        return self._cases_of(self.coverage.cover(self.clause(query), self._atoms_of(cases)))

    def _atoms_of(self, cases: Bits) -> Bits:
        return bits.from_members(self._atoms[_members(cases)], self.coverage.n_words)

    def _cases_of(self, atoms: Bits) -> Bits:
        return bits.pack(bits.unpack(atoms)[self._atoms])

    def _bindings(self, query: Query, cases: Bits) -> Bindings:
        self.coverage.make_room()
        body = self._with_guards(query.body, self._tabled_guard)
        return Bindings(self._solver, query._replace(body=body), _members(cases))

    def _read(self, ids: set[int]) -> None:
        if new := list(ids - self._texts.keys()):
            for each, term in zip(new, self.coverage.prolog.ask("id_terms", new), strict=True):
                self._texts[each] = "" if isinstance(term, Var) else encode(term)
                if isinstance(term, int | float | Fraction) and -_LARGEST <= term <= _LARGEST:
                    self._rounded[each] = float(term) + 0.0

    def as_numbers(self, ids: Ints) -> Ints:
        """With the nearest float for each number that the tables do not hold, such as `-0.0`."""
        others = set(ids[~is_number(self.numbers, ids)].tolist())
        self._read(others)
        if odd := sorted(others & self._rounded.keys()):
            nearest = np.array([self.coverage.ask("term_id", self._rounded[each]) for each in odd])
            ids, is_odd = ids.copy(), np.isin(ids, odd)
            ids[is_odd] = nearest[np.searchsorted(odd, ids[is_odd])]
        return ids

    def in_order(self, children: Collection[Child]) -> list[Child]:
        """Those with ground constants, by step and then by the constants' text."""
        texts = self._texts
        if self._example_type:
            children = list(filter(self._names_only_training_examples, children))
        self._read({each for child in children for each in child.constants})
        keyed = [(each.step.number, [texts[c] for c in each.constants], each) for each in children]
        return [child for _, own, child in sorted(keyed, key=lambda each: each[:2]) if all(own)]

    def _names_only_training_examples(self, child: Child) -> bool:
        filling = dict(zip(child.step.blanks, child.constants, strict=False))
        return all(
            filling[arg] in self._examples
            for relation, args in child.step.literals
            for kind, arg in zip(relation.types, args, strict=True)
            if kind == self._example_type and arg in filling
        )

    def ranks(self, constants: Ints) -> Longs:
        """Numbers in the same order, with -1 for a constant that is not ground."""
        ids, places = np.unique(constants, return_inverse=True)
        self._read(set(ids.tolist()))
        texts = np.array([self._texts[each] for each in ids.tolist()], dtype=object)
        return np.where(texts == "", -1, texts.argsort(kind="stable").argsort())[places]

    def _context(self, query: Query, child: Child) -> Body:
        """The literals of the query that bear on a child."""
        return query.body if child.step.distinct else query.parts(child.variables)

    def _prove(
        self, query: Query, cases: Bits, bindings: Bindings, site: Child
    ) -> dict[Child, Bits]:
        """Each child of one step, by the join or by Prolog."""
        step = site.step
        fillings: Collection[tuple[int, ...]]
        if [place for places, _ in step.listed for place in places] == [*range(len(step.blanks))]:
            rows = itertools.product(*(allowed for _, allowed in step.listed))
            fillings = [sum(row, ()) for row in rows]
        else:
            seen = self._solutions(query, cases, bindings, site)[:, 1:]
            seen = seen[distinct_rows(seen)[0]]
            fillings = list(filter(step.allows, map(tuple, seen.tolist())))
        children = [site._replace(constants=filling) for filling in fillings]
        found = {}
        for child in children:
            blanks = zip(step.blanks, [~each for each in child.constants], strict=True)
            solved = self._joined(bindings, site, substituted(step.literals, dict(blanks)), ())
            if solved is not None:
                found[child] = bits.from_members(solved[:, 0], len(cases))
        children = [child for child in children if child not in found]
        if not children:
            return found
        context, atoms = self._context(query, site), self._atoms_of(cases)
        clauses = [
            self.clause(query._replace(body=context + query.added(child))) for child in children
        ]
        if self._by_prolog:
            covers = [proof.proved for proof in self.coverage.prove(clauses, atoms)]
        else:
            covers = [self.coverage.cover(clause, atoms) for clause in clauses]
        return found | dict(zip(children, map(self._cases_of, covers), strict=True))

    def _joined(
        self, bindings: Bindings, site: Child, body: Body, wanted: Variables
    ) -> IntRows | None:
        """The answers of some literals of a step, if the tables can give them."""
        rows = None if self._by_prolog or site.step.distinct else bindings.of(site.variables)
        guarded = self._with_guards(body, self._tabled_guard)
        return None if rows is None else self._solver.joined(rows, site.step.olds, guarded, wanted)

    def _solutions(
        self, query: Query, cases: Bits, bindings: Bindings, site: Child, wanted: Variables = ()
    ) -> IntRows:
        """Each case with each distinct answer of a step's probe, by default for its sources."""
        step, wanted = site.step, wanted or site.step.sources
        rows = self._joined(bindings, site, step.probe, wanted)
        if rows is None:
            args = query.numbering(site)
            body = self._context(query, site) + substituted(step.probe, args)
            clause = self.clause(query._replace(body=body + query.inequalities(step)))
            variables = [args.get(each, each) for each in wanted]
            rows = self.coverage.bindings(clause, variables, self._atoms_of(cases))
            rows[:, 0] = self._atoms.searchsorted(rows[:, 0])
        if step.threshold:
            rows[:, -1] = self.as_numbers(rows[:, -1])
        return rows


def _members(cases: Bits) -> Ints:
    return np.flatnonzero(bits.unpack(cases)).astype(np.int32)
