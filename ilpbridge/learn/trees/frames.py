"""A node's cases and tests, numbered anew so that the work below it is in proportion to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits, contains
from ilpbridge.cover.jit import Floats, IntRows, Ints, inlined, late_entry, popcount, trailing_zeros
from ilpbridge.learn.trees.candidates import END, START, VIEW, Tests
from ilpbridge.learn.trees.splits import Target


class Cases(NamedTuple):
    """Each view has `sizes` rows, from its `firsts`. Those of the first view are the cases.

    `keys` has the number that each row has in the whole task. In the target, the rows of
    other views are dense, and are filled for one node at a time.
    """

    row_of: IntRows  # by view and case
    firsts: Ints  # multiples of 64
    sizes: Ints
    keys: Ints
    target: Target
    squares: Floats  # of each case's outputs, times its weight


class Kept(NamedTuple):
    """The rows that a narrower frame keeps, and the new number of the first in each word."""

    rows: Bits
    ranks: Ints


def all_cases(rows_of: Sequence[Ints], target: Target, squares: Floats, width: int) -> Cases:
    """From each view's row for each case, and a target for the cases alone."""
    sizes = np.array([own.max() + 1 for own in rows_of], np.int32)
    firsts = np.append(0, 64 * -(-sizes // 64)).cumsum()[:-1].astype(np.int32)
    keys = np.concatenate([np.arange(64 * -(-size // 64), dtype=np.int32) for size in sizes])
    bare = Cases(np.stack(rows_of), firsts, sizes, keys, target, squares)
    return narrowed(bare, keys[: sizes[0]], width)[0] if len(sizes) > 1 else bare


def narrowed(cases: Cases, members: Ints, width: int) -> tuple[Cases, Kept]:
    """Only the `members`, which are in order. There are `width` outputs."""
    n_words, n_cases = -(-len(cases.keys) // 64), len(members)
    kept = Kept(np.zeros(n_words, np.int64), np.empty(n_words, np.int32))
    firsts, sizes = np.empty((2, len(cases.sizes)), np.int32)
    n_rows, n_cells = _count_rows(cases, members, kept, firsts, sizes)
    n_cells += width * (n_rows - n_cases)
    starts, outputs, counts, keys = (
        np.empty(size, np.int32) for size in (n_rows + 1, n_cells, n_rows, n_rows)
    )
    target = Target(starts, outputs, np.empty(n_cells), np.empty(n_rows), counts)
    row_of = np.empty((len(sizes), n_cases), np.int32)
    fewer = Cases(row_of, firsts, sizes, keys, target, np.empty(n_cases))
    _copy_cases(cases, members, kept, width, fewer)
    return fewer, kept


def inherited(tests: Tests, chosen: list[int], cases: Cases, kept: Kept, fewer: Cases) -> Tests:
    """The `chosen` tests of some cases, on the `fewer` of them that were `kept`."""
    n_cells = min(len(tests.rows), len(chosen) * len(fewer.squares)) + 1
    room = Tests(
        tests.about.take(chosen, axis=0),
        np.empty(min(len(tests.words), len(chosen) * -(-len(fewer.squares) // 64)), np.int64),
        np.empty(n_cells, np.int32),
        np.empty(n_cells),
    )
    n_words, n_cells = _copy_tests(tests, cases.firsts, cases.sizes, kept, fewer.sizes, room)
    return Tests(room.about, room.words[:n_words], room.rows[:n_cells], room.heights[:n_cells])


@inlined
def _number(kept: Kept, row: int) -> int:
    return kept.ranks[row >> 6] + popcount(kept.rows[row >> 6] & ~(-1 << (row & 63)))


@late_entry
def _count_rows(
    cases: Cases, members: Ints, kept: Kept, firsts: Ints, sizes: Ints
) -> tuple[int, int]:
    """Fill the last three. Returns how many rows there will be, and cells for the members."""
    n_rows, n_cells = 0, 0
    for view in range(len(sizes)):
        first, size = cases.firsts[view], 0
        for case in members:
            row = first + cases.row_of[view, case]
            kept.rows[row >> 6] |= 1 << (row & 63)
        for word in range(first >> 6, (first + cases.sizes[view] + 63) >> 6):
            kept.ranks[word] = size
            size += popcount(kept.rows[word])
        firsts[view], sizes[view] = (n_rows + 63) & -64, size
        n_rows = firsts[view] + size
    for case in members:
        n_cells += cases.target.starts[case + 1] - cases.target.starts[case]
    return n_rows, n_cells


@late_entry
def _copy_cases(cases: Cases, members: Ints, kept: Kept, width: int, fewer: Cases) -> None:
    for view in range(len(cases.sizes)):
        for case in range(len(members)):
            row = cases.firsts[view] + cases.row_of[view, members[case]]
            fewer.row_of[view, case] = number = _number(kept, row)
            fewer.keys[fewer.firsts[view] + number] = cases.keys[row]
    old, new, end = cases.target, fewer.target, 0
    for row in range(len(new.counts)):
        new.starts[row] = end
        if row < len(members):
            case = members[row]
            new.weights[row], new.counts[row] = old.weights[case], old.counts[case]
            fewer.squares[row] = cases.squares[case]
            for cell in range(old.starts[case], old.starts[case + 1]):
                new.outputs[end], new.values[end] = old.outputs[cell], old.values[cell]
                end += 1
        else:
            for output in range(width):
                new.outputs[end + output] = output
            end += width
    new.starts[len(new.counts)] = end


@late_entry
def _copy_tests(
    tests: Tests, firsts: Ints, sizes: Ints, kept: Kept, new_sizes: Ints, new: Tests
) -> tuple[int, int]:
    """`new.about` has the tests as they were. Returns how many words and cells they now take."""
    n_words, n_cells = 0, 0
    for about in new.about:
        view, start, end = about[VIEW], about[START], about[END]
        own = Kept(kept.rows[firsts[view] >> 6 :], kept.ranks[firsts[view] >> 6 :])
        if end >= 0:
            about[START] = n_cells
            for position in range(start, end):  # with no branch, which could not be predicted
                row = tests.rows[position]
                new.rows[n_cells], new.heights[n_cells] = row, tests.heights[position]
                n_cells += contains(own.rows, row)
            for position in range(about[START], n_cells):
                new.rows[position] = _number(own, new.rows[position])
            about[END] = n_cells
            continue
        cover = new.words[n_words : n_words + ((new_sizes[view] + 63) >> 6)]
        about[START], n_words = n_words, n_words + len(cover)
        for word in range(len(cover)):
            cover[word] = 0
        for word in range((sizes[view] + 63) >> 6):
            rest = tests.words[start + word] & own.rows[word]
            while rest:
                row = _number(own, 64 * word + trailing_zeros(rest))
                cover[row >> 6] |= 1 << (row & 63)
                rest &= rest - 1
    return n_words, n_cells
