"""The values that a query's variables take, within a budget of memory."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from ilpbridge.cover.coverage import Coverage
from ilpbridge.cover.jit import IntRows, Ints, LongRows
from ilpbridge.learn.queries import solve
from ilpbridge.learn.queries.query import Body, Query, Variables
from ilpbridge.logic.clauses import Literal

MAX_CELLS = 1 << 24  # in one table of bindings; a cell is four bytes
MAX_WORDS = 1 << 23  # in the bitsets that one kernel call writes


def code_of(body: Sequence[Literal]) -> list[int]:
    return [cell for relation, args in body for cell in (relation.index, *args)]


class Solver:
    """Calls the kernels, and owns their memory. `slots` has the head's columns for each case."""

    def __init__(self, coverage: Coverage, slots: IntRows) -> None:
        self._coverage, self._width = coverage, slots.shape[1]
        self._prover = coverage.engine.prover._replace(slots=slots)
        self._seen, self._cells = solve.new_seen(), np.zeros(MAX_CELLS, dtype=np.int32)
        self._words = np.zeros(MAX_WORDS, dtype=np.int64)

    def over(self, slots: IntRows) -> Self:
        """For other cases, in the same memory."""
        other = copy.copy(self)
        other._prover = self._prover._replace(slots=slots)
        return other

    def _room(self, width: int, most: int) -> IntRows:
        return self._cells[: min(most, len(self._cells) // width) * width].reshape(-1, width)

    def joined(
        self,
        rows: IntRows,
        bound: Sequence[int],
        body: Sequence[Literal],
        wanted: Sequence[int],
        most: int = MAX_CELLS,
    ) -> IntRows | None:
        """From rows with the `bound` variables to rows with those `wanted`, if they can be had."""
        numbers = {each: number for number, each in enumerate((*range(self._width), *bound))}
        code: list[int] = []
        for relation, args in body:
            own = [a if a < 0 else numbers.setdefault(a, len(numbers)) for a in args]
            code += [relation.index, *own]
        out = self._room(1 + len(wanted), most)
        cells, sources = (np.array(each, np.int32) for each in (code, [numbers[v] for v in wanted]))
        n_rows, had_room = self.call(solve.solve, rows, cells, sources, out)
        return out[:n_rows].copy() if had_room and n_rows >= 0 else None

    def scored(
        self, rows: IntRows, probes: solve.Probes, chosen: Ints, least: int, n_blanks: int
    ) -> Iterator[tuple[IntRows, LongRows, int, int]]:
        """Batches of children as `solve.score` writes them, each with a failed probe and why."""
        n_words = max(1, -(-len(self._prover.slots) // 64))
        covers = self._words[: len(self._words) // n_words * n_words].reshape(-1, n_words)
        out = self._room(1 + n_blanks, len(covers))
        while len(chosen):
            (n_kept, n_done, fault), had_room = self.call(
                solve.score, rows, probes, chosen, least, out, covers
            )
            if not had_room:
                n_kept, n_done, fault = 0, 0, solve.NO_TABLE
            if fault == solve.NO_ROOM and n_kept:  # it may fit by itself
                fault = 0
            failed = int(chosen[n_done]) if fault else -1
            chosen = chosen[n_done + bool(fault) :]
            yield out[:n_kept].copy(), covers[:n_kept].copy(), failed, fault

    def call(self, kernel: Callable[..., Any], *args: Any) -> tuple[Any, bool]:
        """A kernel's result, and whether the tables had room for it."""
        result = kernel(self._prover, self._seen, *args)
        if not (had_room := self._coverage.finish()):
            self._coverage.make_room()
        return result, had_room


class Bindings:
    """Of one query on some cases that it covers. Each part is solved once, and by itself."""

    def __init__(self, solver: Solver, query: Query, cases: Ints) -> None:
        self._solver, self._query = solver, query
        self._cases = cases.reshape(-1, 1)
        self._parts: dict[int, tuple[Variables, Body]] = {}
        self._rows: dict[Variables, IntRows | None] = {}
        self._wholes: dict[Variables, IntRows | None] = {}
        self._n_cells = 0

    def of(self, variables: Variables) -> IntRows | None:
        """Each case with each distinct way to bind the variables. None if those are too many."""
        if not variables:
            return self._cases
        if self._n_cells > 2 * MAX_CELLS:
            self._rows, self._wholes, self._n_cells = {}, {}, 0
        by_part: dict[Variables, list[int]] = {}
        for variable in sorted(variables):
            by_part.setdefault(self._part_of(variable)[0], []).append(variable)
        rows: IntRows | None = None
        order: list[int] = []
        for own in by_part.values():
            more = self._projected(tuple(own))
            rows = more if rows is None or more is None else _product(rows, more)
            if rows is None:
                return None
            order += own
        if rows is None or tuple(order) == variables:
            return rows
        return np.ascontiguousarray(rows[:, [0, *(1 + order.index(each) for each in variables)]])

    def _part_of(self, variable: int) -> tuple[Variables, Body]:
        if variable not in self._parts:
            linked = tuple(sorted(self._query.linked([variable])))
            self._parts.update(dict.fromkeys(linked, (linked, self._query.parts(linked))))
        return self._parts[variable]

    def _projected(self, wanted: Variables) -> IntRows | None:
        if wanted not in self._rows:
            variables, body = self._part_of(wanted[0])
            if variables not in self._wholes:
                most = solve.ROWS_PER_CASE * len(self._cases)
                whole = self._solver.joined(self._cases, (), body, variables, most)
                self._wholes[variables] = self._counted(whole)
            rows = self._wholes[variables]
            if rows is None:
                rows = self._in_stages(body, wanted)
            elif wanted != variables:
                rows = self._solver.joined(rows, variables, (), wanted)
            self._rows[wanted] = self._counted(rows)
        return self._rows[wanted]

    def _counted(self, rows: IntRows | None) -> IntRows | None:
        self._n_cells += 0 if rows is None else rows.size
        return rows

    def _in_stages(self, body: Body, wanted: Variables) -> IntRows | None:
        """Literal by literal, dropping each variable after its last use."""
        rows: IntRows | None = self._cases
        live: list[int] = []
        for position, literal in enumerate(body):
            if rows is None:
                break
            needed = {*wanted, *(arg for later in body[position + 1 :] for arg in later.args)}
            kept = sorted(v for v in {*live, *literal.args} & needed if v >= self._query.width)
            rows, live = self._solver.joined(rows, live, [literal], kept), kept
        return rows


def _product(left: IntRows, right: IntRows) -> IntRows | None:
    """Each left row beside each right row of its case."""
    starts = right[:, 0].searchsorted(left[:, 0])
    counts = right[:, 0].searchsorted(left[:, 0], "right") - starts
    total = int(counts.sum())
    if total * (left.shape[1] + right.shape[1] - 1) > MAX_CELLS:
        return None
    partners = np.arange(total) + (starts + counts - counts.cumsum()).repeat(counts)
    return np.hstack([left.repeat(counts, axis=0), right[partners, 1:]])
