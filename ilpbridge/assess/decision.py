"""From the rules that cover a case to its class, and to the chance of each class.

A case is one atom or, in a task with classes, one atom for each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.covers import Flags
from ilpbridge.stats.confusion import BINARY
from ilpbridge.task.examples import actual_classes
from ilpbridge.task.task import Task

Numbers = NDArray[np.int64]


class Decisions(NamedTuple):
    """For each case. Its `rule` is the one that decided it, or -1."""

    predicted: Numbers
    probabilities: NDArray[np.float64]
    rule: Numbers


def class_names(task: Task) -> tuple[str, ...]:
    """The setting `classes` may also name the negative and the positive class."""
    if task.train.kind != "class":
        return task.train.hierarchy.names if task.train.hierarchy else ("value",)
    named = task.settings.classes if len(task.settings.classes) == 2 else BINARY
    return tuple(map(str, task.classes or named))


def chances_otherwise(labels: Flags, covered: Flags, width: int) -> list[float]:
    """Each class's share of the cases that no rule covers, smoothed towards its share of all."""
    actual, n_classes = actual_classes(labels, width), max(2, width)
    left = actual[~covered.reshape(-1, width).any(axis=1)]
    overall, counts = (np.bincount(x[x >= 0], minlength=n_classes) for x in (actual, left))
    smoothed = counts + n_classes * (overall + 1) / (overall.sum() + n_classes)
    return (smoothed / smoothed.sum()).round(6).tolist()


def decide(
    covers: Flags,
    counts: Sequence[tuple[int, int] | None],
    otherwise: Sequence[float] | None,
    width: int,
) -> Decisions:
    """The rule with the best Laplace estimate decides. One without counts is taken as sure.

    `covers` has a row for the theory, and then one for each rule.
    """
    whole, n_classes = covers[0], max(2, width)
    # The last stands for the background's own clauses.
    sureness = np.array([(c[0] + 1) / (sum(c) + 2) if c else 1 for c in counts] + [1.0])
    rule = np.full(len(whole), -1)
    for number in np.argsort(-sureness[:-1], kind="stable")[::-1]:
        rule[covers[1 + number] & whole] = number
    scores = np.where(whole, sureness[rule], 0).reshape(-1, width)
    best, cases = scores.argmax(axis=1), np.arange(len(scores))
    score = scores[cases, best]
    fallback = np.array(otherwise or ([1.0, 0.0] if width == 1 else [1 / width] * width))
    predicted = np.where(score > 0, best, fallback.argmax()) if width > 1 else whole.astype(int)
    probabilities = np.repeat(((1 - score) / (n_classes - 1))[:, None], n_classes, axis=1)
    probabilities[cases, predicted] = score
    probabilities[score == 0] = fallback / fallback.sum()
    return Decisions(predicted, probabilities, rule.reshape(-1, width)[cases, best])
