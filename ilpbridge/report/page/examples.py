"""The lists of examples on a page, cut short so that the page stays small."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ilpbridge.assess.covers import Flags
from ilpbridge.assess.predict import Predictions

MOST_LISTED = 100
_MOST_OVER_ALL_RULES = 3000
_LEAST_FOR_A_RULE = 6


class Item(NamedTuple):
    text: str
    note: str = ""
    is_wrong: bool = False


class Listing(NamedTuple):
    """`items` are the first few of `total`."""

    items: list[Item]
    total: int


def plain(texts: Sequence[str]) -> Listing:
    return Listing([Item(text) for text in texts[:MOST_LISTED]], len(texts))


def covered(found: Predictions) -> list[Listing]:
    """For each rule, the labelled examples that it covers, the wrong ones first."""
    most = min(MOST_LISTED, _MOST_OVER_ALL_RULES // max(1, len(found.fired)))
    most, truth, listings = max(most, _LEAST_FOR_A_RULE), _true_atoms(found), []
    for fired, atoms in zip(found.fired & (found.actual >= 0), found.fired_for, strict=True):
        is_wrong = (atoms & ~truth).any(axis=1)
        wrong, right = np.flatnonzero(fired & is_wrong), np.flatnonzero(fired & ~is_wrong)
        shown = [*wrong[: max(most // 2, most - len(right))], *right][:most]
        items = [
            Item(found.examples[n], _actual(found, n), True)
            if is_wrong[n]
            else Item(found.examples[n])
            for n in shown
        ]
        listings.append(Listing(items, len(wrong) + len(right)))
    return listings


def uncovered(found: Predictions) -> Listing:
    """The positives that no rule covers; with classes, the examples that none gives their own."""
    truth = _true_atoms(found)
    if truth.shape[1] == 1:
        missed = np.flatnonzero(truth[:, 0] & (found.predicted == 0))
        return plain([found.examples[n] for n in missed])
    is_covered = (found.fired_for.any(axis=0) & truth).any(axis=1)
    missed = np.flatnonzero(truth.any(axis=1) & ~is_covered)
    items = [Item(found.examples[n], _actual(found, n)) for n in missed[:MOST_LISTED]]
    return Listing(items, len(missed))


def mistaken(found: Predictions) -> Listing:
    wrong = np.flatnonzero((found.actual >= 0) & (found.actual != found.predicted))
    items = [
        Item(
            found.examples[n],
            f"predicted {found.classes[found.predicted[n]]}, {_actual(found, n)}",
        )
        for n in wrong[:MOST_LISTED]
    ]
    return Listing(items, len(wrong))


def _actual(found: Predictions, example: int) -> str:
    return f"actually {found.classes[found.actual[example]]}"


def _true_atoms(found: Predictions) -> Flags:
    """Shaped like a rule's part of `fired_for`."""
    width = found.fired_for.shape[2]
    return found.actual[:, None] == (np.arange(width) if width > 1 else 1)
