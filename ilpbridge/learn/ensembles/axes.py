"""Axes on which similar cases lie close together, from the tests that a tree's root may use.

A number's axis is a ladder of thresholds, and any other test is an axis with one step. The
more an axis says about the classes, the longer it is drawn.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ilpbridge.cover import bits
from ilpbridge.learn.ensembles.table import LEAST_CASES
from ilpbridge.learn.queries.query import Child
from ilpbridge.learn.queries.refiner import Refiner
from ilpbridge.learn.similarity import Floats
from ilpbridge.learn.trees.candidates import Measure
from ilpbridge.learn.trees.measures import cut_between, threshold_columns
from ilpbridge.logic.clauses import Clause
from ilpbridge.stats.splits import Numbers

MOST_AXES, MOST_QUERIES, _MOST_CELLS = 2000, 8000, 30_000_000
_STEPS = 2.5  # to a standard deviation, on an axis of ordinary length
_FURTHEST = 3.0  # in standard deviations
_ALL = slice(None)
_FLAG = 1.2  # how many of those lie between a test's holding and its failing


class _Feature(NamedTuple):
    """`heights` are by case, and NaN if missing. `down` tests the same number from above."""

    heights: Floats
    up: Measure | Child
    down: Measure | None = None


class Axis(NamedTuple):
    """`places` are by case."""

    feature: _Feature
    places: Numbers


def find_axes(
    refiner: Refiner, relevance: Callable[[Floats], float], cases: Numbers | slice = _ALL
) -> list[Axis]:
    """The most relevant that there is room for. `relevance` takes these cases' standard scores."""
    features = list(_features(refiner))
    lengths = np.array([relevance(_standard(_spread(each)[cases])) for each in features]) ** 0.25
    order = np.argsort(-lengths, kind="stable")[: min(MOST_AXES, _MOST_CELLS // refiner.n_cases)]
    order = order[lengths[order] > 0]
    found, n_queries = [], 0
    for number in order.tolist():
        places = _places(features[number], lengths[number] / lengths[order].mean())
        if (n_queries := n_queries + len(np.unique(places[places != 0]))) > MOST_QUERIES:
            break
        found += [Axis(features[number], places)] * bool(places.any())
    return found


def _features(refiner: Refiner) -> Iterator[_Feature]:
    root, n_cases = refiner.root, refiner.n_cases
    numbers: dict[bytes, _Feature] = {}
    for measure, cases, own in threshold_columns(refiner, root, refiner.cases, LEAST_CASES, None):
        heights = np.full(n_cases, np.nan)
        heights[cases] = np.where(np.isfinite(own), own, np.nan)
        key = np.nan_to_num(measure.sign * heights + 0.0, nan=np.inf).tobytes()
        first = numbers.setdefault(key, _Feature(heights, measure))
        if isinstance(first.up, Measure) and first.up.sign != measure.sign:
            numbers[key] = first._replace(down=measure)
    yield from numbers.values()
    seen = {refiner.cases.tobytes()}
    for child, cover in zip(*refiner.children(root, refiner.cases, LEAST_CASES), strict=True):
        if seen.isdisjoint(sides := (cover.tobytes(), (cover ^ refiner.cases).tobytes())):
            seen.update(sides)
            yield _Feature(bits.unpack(cover)[:n_cases], child)  # type: ignore[arg-type]


def _standard(values: Floats) -> Floats:
    values = values / (np.abs(values).max(initial=0) or 1)  # whose squares could overflow
    return (values - values.mean()) / values.std() if len(values) and np.ptp(values) else 0 * values


def _spread(feature: _Feature) -> Floats:
    """Halfway between standard scores and ranks, so that outliers count but do not rule."""
    if isinstance(feature.up, Child):
        return _FLAG * feature.heights
    is_known = ~np.isnan(feature.heights)
    known, spread = feature.heights[is_known], np.zeros(len(is_known))
    ordered = np.sort(known)
    ranks = ordered.searchsorted(known) + ordered.searchsorted(known, "right") + 0.0
    spread[is_known] = ((_standard(known) + _standard(ranks)) / 2).clip(-_FURTHEST, _FURTHEST)
    return spread


def _places(feature: _Feature, length: float) -> Numbers:
    """A missing number passes no test. With tests from both sides, that puts it in the middle."""
    places = np.round(_STEPS * length * _spread(feature)).astype(np.int64)
    return places if feature.down else np.where(np.isnan(feature.heights), 0, places - places.min())


def rungs_of(refiner: Refiner, axis: Axis) -> list[tuple[Clause, int]]:
    """Each query, with the step that it moves a case by."""
    (heights, up, down), places = axis
    if isinstance(up, Child):
        return [(refiner.clause(refiner.root.plus(up)), int(places.max()))]
    below = _rungs(refiner, down, -heights, -places) if down else ()
    return [*_rungs(refiner, up, heights, places), *((query, -step) for query, step in below)]


def _rungs(
    refiner: Refiner, measure: Measure, heights: Floats, places: Numbers
) -> Iterator[tuple[Clause, int]]:
    """A threshold for each place above 0."""
    is_known, last = ~np.isnan(heights), 0
    for place in np.unique(places[places > 0]).tolist():
        failing = heights[is_known & (places < place)]
        gap = float(heights[places == place].min()), float(failing.max() if len(failing) else "nan")
        cut = refiner.coverage.ask("term_id", cut_between(measure, *gap))
        child = measure.child._replace(constants=(*measure.child.constants, cut))
        yield refiner.clause(refiner.root.plus(child)), place - last
        last = place
