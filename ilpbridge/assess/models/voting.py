"""From the truth of a model's queries to its outputs, as `prolog/model_runtime.pl` has it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.assess.covers import Flags
from ilpbridge.assess.decision import Decisions, Numbers
from ilpbridge.learn.model import Model

# Given a query's place in the model and some cases, for which of them it holds.
# It may be asked the same again.
Oracle = Callable[[int, Numbers], Flags]


class Tally(NamedTuple):
    """The cases that meet each rule, and for each case the `sums` that its `outputs` come from."""

    members: list[Numbers]
    sums: NDArray[np.float64]
    outputs: NDArray[np.float64]


def tally(model: Model, holds: Oracle, n_cases: int) -> Tally:
    """A query is tried only on the cases that meet the conditions before it."""
    members = _members(model, holds, n_cases)
    base = np.array(model.base)
    sums = np.tile(base * (model.link != "mean"), (n_cases, 1))
    counts = np.zeros((n_cases, 1))
    for vote, cases in zip(model.votes, members, strict=True):
        sums[cases] += np.multiply(vote.times, vote.outputs)
        if model.link == "mean":
            counts[cases] += vote.times
    if model.link == "sum":
        return Tally(members, sums, sums)
    if model.link == "softmax":
        odds = np.exp(sums - sums.max(axis=1, keepdims=True))
        return Tally(members, sums, odds / odds.sum(axis=1, keepdims=True))
    sums = np.where(counts, sums, base)
    outputs, cases = sums / counts.clip(1), np.arange(n_cases)
    if model.similarity:
        sums = outputs = model.similarity.blended(outputs, base, lambda n: holds(n - 1, cases))
    return Tally(members, sums, outputs)


def _members(model: Model, holds: Oracle, n_cases: int) -> list[Numbers]:
    everyone: NDArray[Any] = np.arange(n_cases, dtype=np.int32)
    # The last rule's conditions, which the next may share, with the cases that meet and fail each.
    path: list[tuple[int, Numbers, Numbers]] = []
    members = {}
    for conditions in sorted(vote.conditions for vote in model.votes):
        cases: Numbers = everyone
        for depth, condition in enumerate(conditions):
            last = path[depth][0] if depth < len(path) else 0
            if last == -condition:
                path[depth:] = [(condition, path[depth][2], path[depth][1])]
            elif last != condition:
                meets = (holds(abs(condition) - 1, cases) if len(cases) else cases) == (
                    condition > 0
                )
                path[depth:] = [(condition, cases.compress(meets), cases.compress(~meets))]
            cases = path[depth][1]
        members[conditions] = cases
    return [members[vote.conditions] for vote in model.votes]


def decisions(model: Model, found: Tally) -> Decisions:
    """A case's rule is the one that speaks most for its predicted class."""
    predicted = found.sums.argmax(axis=1)
    rule, most = np.full(len(predicted), -1), np.full(len(predicted), -np.inf)
    for number, (vote, cases) in enumerate(zip(model.votes, found.members, strict=True)):
        support = (np.array(vote.outputs) - np.mean(vote.outputs))[predicted[cases]]
        wins = (support > most[cases]) & (support >= 0)
        rule[cases[wins]], most[cases[wins]] = number, support[wins]
    totals = found.outputs.sum(axis=1, keepdims=True)  # a little off, as outputs are rounded
    return Decisions(predicted, found.outputs / np.where(totals > 0, totals, 1), rule)
