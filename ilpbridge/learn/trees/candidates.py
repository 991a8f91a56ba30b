"""The tests that a node may choose from, packed for the kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ilpbridge.cover.jit import Floats, Ints, LongRows, Longs
from ilpbridge.learn.queries.query import Child, Step, Variables

# The columns of `Tests.about`. A test's bitset starts at START in `words`, and its END is -1; or
# its column lies between the two in `rows` and `heights`. Of equal tests the least RANK is taken.
# A test IS_INERT if its yes-branch has no other tests to choose from than its no-branch.
VIEW, START, END, RANK, IS_INERT = range(5)


class Measure(NamedTuple):
    """A number for each case, to compare with a cut. Its height is its value times `sign`.

    It is the `function` of the `variable` over all solutions of the child or, with no
    function, the value that decides the child's own threshold. If no case has two such
    values, it `is_single`.
    """

    child: Child
    sign: int
    is_whole: bool
    function: str = ""
    variable: int = -1
    is_single: bool = False

    @property
    def step(self) -> Step:
        return self.child.step

    @property
    def variables(self) -> Variables:
        return self.child.variables


Candidate = Child | Measure


class Column(NamedTuple):
    """In order of falling height."""

    measure: Measure
    rows: Ints
    heights: Floats


class Tests(NamedTuple):
    """Each numbers its rows from the first of its view."""

    about: LongRows
    words: Longs
    rows: Ints
    heights: Floats


NO_TESTS = Tests(np.zeros((0, 1 + IS_INERT), np.int64), *(np.zeros(0, x) for x in "qid"))


def rank(step: Step, variables: Variables, *, is_aggregate: bool = False) -> int:
    """The shortest test comes first, and then the first declared."""
    order = min(len(step.literals) + 2 * is_aggregate, 127) << 20 | step.number
    for variable in (*variables, 0, 0, 0)[:3]:
        order = order << 12 | min(variable, 4095)
    return order


def cover_tests(view: int, kinds: Sequence[tuple[int, bool]], covers: LongRows) -> Tests:
    """`kinds` has each test's rank, and whether it is inert."""
    about = np.empty((len(covers), 1 + IS_INERT), np.int64)
    about[:, :RANK], about[:, RANK:] = (view, 0, -1), kinds
    about[:, START] = np.arange(0, covers.size, covers.shape[1])
    return NO_TESTS._replace(about=about, words=covers.ravel())


def column_tests(view: int, kind: tuple[int, bool], column: Column) -> Tests:
    about = np.array([[view, 0, len(column.rows), *kind]], np.int64)
    return Tests(about, NO_TESTS.words, column.rows, column.heights)


def joined(parts: Sequence[Tests]) -> Tests:
    whole = Tests(*map(np.concatenate, zip(NO_TESTS, *parts, strict=True)))
    place = n_words = n_rows = 0
    for about, words, rows, _ in parts:
        own = whole.about[place : place + len(about)]
        if place:  # only the first may have tests of both kinds
            own[:, START : END + bool(len(rows))] += n_rows if len(rows) else n_words
        place, n_words, n_rows = place + len(about), n_words + len(words), n_rows + len(rows)
    return whole
