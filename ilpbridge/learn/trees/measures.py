"""Numeric tests: the modes' own thresholds, and aggregates over a step's solutions."""

import math
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import Floats, IntRows, Ints
from ilpbridge.cover.tables import is_number
from ilpbridge.learn.comparisons import Test
from ilpbridge.learn.queries.query import Body, Child, Query, substituted
from ilpbridge.learn.queries.refiner import Choose, Refiner, every_step
from ilpbridge.learn.thresholds import round_between
from ilpbridge.learn.trees.candidates import Column, Measure
from ilpbridge.logic.clauses import Literal
from ilpbridge.logic.modes import INPUT, Relation

_INTEGER, _FLOAT = 1, 2  # the kinds of id; see prolog/intern.pl
_MEAN_BITS = 40  # Prolog adds in another order, so means that differ by less are equal

Places = NDArray[np.int64]


def threshold_columns(
    refiner: Refiner,
    query: Query,
    cases: Bits,
    least: int,
    touching: Collection[int] | None,
    choose: Choose = every_step,
) -> Iterator[Column]:
    """A threshold holds if any value passes it, so a case's height is its greatest."""
    for site, rows in refiner.measures(query, cases, touching, choose):
        test, ids = site.step.threshold, rows[:, -1]
        assert test
        kinds = (ids & 3) * is_number(refiner.numbers, ids)
        is_whole = _FLOAT not in kinds and _is_ordered(test, _INTEGER, _INTEGER)
        cut_kind = _INTEGER if is_whole else _FLOAT
        usable = np.array([False, *(_is_ordered(test, k, cut_kind) for k in (_INTEGER, _FLOAT))])
        rows = rows[usable[kinds]]
        heights = test.sign * refiner.numbers[rows[:, -1] >> 2]
        for child, places in _by_constants(refiner, site, rows[:, :-1], least):
            owners, starts = _runs(rows[places, 0])
            is_single = len(owners) == len(places)
            measure = Measure(child, test.sign, is_whole, is_single=is_single)
            yield _column(measure, owners, np.maximum.reduceat(heights[places], starts))


def _is_ordered(test: Test, value_kind: int, cut_kind: int) -> bool:
    """Whether the comparison tells greater from less, for these kinds of number."""
    left, right = (value_kind, cut_kind) if test.value_slot == 0 else (cut_kind, value_kind)
    truths = test.truths >> 6 * (left - 1) + 3 * (right - 1)
    return bool((truths ^ truths >> 2) & 1)


def _by_constants(
    refiner: Refiner, site: Child, rows: IntRows, least: int
) -> Iterator[tuple[Child, Places]]:
    """From rows of a case and constants, each child that has `least` rows, and where they are."""
    if rows.shape[1] == 1:  # and they are in order
        return iter([(site, np.arange(len(rows)))] if len(rows) >= least else [])
    order = np.lexsort(rows.T)  # the case counts last
    keys = rows[order, 1:]
    starts = np.flatnonzero((keys[1:] != keys[:-1]).any(axis=1)) + 1
    found = {
        site._replace(constants=constants): places
        for places in np.split(order, starts)
        if len(places) >= least and site.step.allows(constants := (*rows[places[0], 1:].tolist(),))
    }
    return ((child, found[child]) for child in refiner.in_order(found))


def _runs(cases: Ints) -> tuple[Ints, Places]:
    starts = np.flatnonzero(np.append(True, cases[1:] != cases[:-1]))
    return cases[starts], starts


def _column(measure: Measure, cases: Ints, heights: Floats) -> Column:
    order = np.argsort(-heights, kind="stable")
    return Column(measure, cases[order], heights[order])


def aggregate_columns(
    refiner: Refiner, functions: Collection[str], least: int, choose: Choose
) -> Iterator[Column]:
    """Over the steps from the head. A type that the modes use as a key is not a quantity."""
    keys = {
        mode.relation.types[slot]
        for mode in refiner.coverage.language.modes.values()
        if not mode.relation.traits & {"comparison", "identity"}
        for slot in mode.slots(INPUT)
    }
    for step, rows in refiner.root_solutions(choose) if functions else ():
        first = 1 + len(step.blanks)
        for child, places in _by_constants(refiner, Child(step, ()), rows[:, :first], least):
            owners, starts = _runs(rows[places, 0])
            if "count" in functions and len(owners) < len(places):
                counts = np.diff(starts, append=len(places)).astype(np.float64)
                yield _column(Measure(child, 1, is_whole=True, function="count"), owners, counts)
            for column, variable in enumerate(step.news, first):
                if step.news[variable] not in keys and variable in step.literals[-1].args:
                    pairs = rows[places][:, [0, column]]
                    yield from _summaries(refiner, child, variable, pairs, functions)


def _summaries(
    refiner: Refiner, child: Child, variable: int, pairs: IntRows, functions: Collection[str]
) -> Iterator[Column]:
    pairs[:, 1] = refiner.as_numbers(pairs[:, 1])
    pairs = pairs[is_number(refiner.numbers, pairs[:, 1])]
    values = refiner.numbers[pairs[:, 1] >> 2]
    if not len(values) or not np.isfinite(values).all():
        return
    values = values[np.lexsort((values, pairs[:, 0]))]
    owners, starts = _runs(pairs[:, 0])
    counts = np.diff(starts, append=len(values))
    fractions, exponents = np.frexp(np.add.reduceat(values, starts) / counts)
    summaries = {
        "max": values[starts + counts - 1],
        "min": values[starts],
        "mean": np.ldexp(np.round(np.ldexp(fractions, _MEAN_BITS)), exponents - _MEAN_BITS),
    }
    names = [name for name in summaries if name in functions]
    for name in names[:1] if len(owners) == len(values) else names:
        is_whole = name != "mean" and bool((pairs[:, 1] & 3 == _INTEGER).all())
        for sign in (1, -1):
            measure = Measure(child, sign, is_whole, function=name, variable=variable)
            yield _column(measure, owners, sign * summaries[name])


def cut_between(measure: Measure, passing: float, failing: float) -> float:
    """A round number in the gap between two heights, or else one of its ends.

    If all values pass, `failing` is NaN.
    """
    test, sign = measure.child.step.threshold, measure.sign
    is_strict = bool(test and test.is_strict)
    if math.isnan(failing):
        failing = passing - 1 if is_strict or measure.function == "mean" else passing
    low, high = sorted((sign * passing, sign * failing))
    cut = round_between(low, high, is_whole=measure.is_whole)
    if cut is None and measure.function == "mean":
        return (low + high) / 2
    if cut is None:
        cut = sign * (failing if is_strict else passing) + 0.0
    return int(cut) if measure.is_whole and math.isfinite(cut) else cut


def aggregate_body(refiner: Refiner, measure: Measure, cut: float) -> Body:
    """Goals that only Prolog proves. They share no variable with any other but the head's."""
    step = measure.child.step
    constants = dict(zip(step.blanks, [~each for each in measure.child.constants], strict=True))
    code = refiner.clause(refiner.root._replace(body=substituted(step.literals, constants))).code[
        1:
    ]
    comparison = ">=" if measure.sign > 0 else "=<"
    goals = refiner.coverage.ask(
        "aggregate_goals",
        code,
        list(step.news),
        measure.function,
        measure.variable,
        comparison,
        cut,
    )
    types = dict(enumerate(refiner.root.types[: refiner.root.width])) | step.news
    return tuple(
        Literal(
            Relation(template, types=tuple(types.get(a) or measure.function for a in args)), args
        )
        for template, args in ((goal[0], tuple(goal[1:])) for goal in goals)
    )
