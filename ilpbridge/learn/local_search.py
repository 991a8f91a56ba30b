"""A cheap theory from the pool, by ruin and repair on bitsets."""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits, count_both
from ilpbridge.cover.jit import Ints, LongRows, Longs, entry, inlined, kernel, popcount
from ilpbridge.cover.keys import mix
from ilpbridge.cover.lanes import task
from ilpbridge.cover.meter import spend
from ilpbridge.cover.team import share
from ilpbridge.learn.scores import Criteria

MAX_RULES = 1024


class Choice(NamedTuple):
    """A theory is its number of clauses and then their rows."""

    covers: LongRows
    costs: Longs  # of each clause's literals
    positives: Bits
    negatives: Bits
    theories: LongRows  # the best, the current and the one on trial
    masks: LongRows
    candidates: Ints
    savings: Longs  # of the candidates that may be the best
    lowest: Longs  # for each clause, the cost of the cheapest theory seen to hold it
    random: Longs


def new_choice(
    covers: LongRows, costs: Longs, positives: Bits, negatives: Bits, seed: int
) -> Choice:
    return Choice(
        covers,
        costs,
        positives,
        negatives,
        theories=np.zeros((3, 1 + MAX_RULES), dtype=np.int64),
        masks=np.zeros((4, len(positives)), dtype=np.int64),
        candidates=np.zeros(len(covers), dtype=np.int32),
        savings=np.zeros(len(covers), dtype=np.int64),
        lowest=np.full(len(covers), np.iinfo(np.int64).max),
        random=np.array([seed % 2**62], dtype=np.int64),
    )


@inlined
def _draw(random: Longs, bound: int) -> int:
    random[0] += 0x2545F4914F6CDD1D
    return (mix(0, random[0]) & 0x7FFFFFFF) % bound


@inlined
def _worth(criteria: Criteria, covered: Bits, positives: Bits, negatives: Bits) -> int:
    p, n = 0, 0
    for word in range(len(covered)):
        p += popcount(covered[word] & positives[word])
        n += popcount(covered[word] & negatives[word])
    return criteria.fn_cost * p - criteria.fp_cost * n


@kernel
def _survey(choice: Choice, theory: Longs, least: int) -> None:
    """Put in masks 0 and 1 the positives and negatives that at most `least` clauses cover."""
    once, twice = choice.masks[2], choice.masks[3]
    for word in range(len(once)):
        once[word] = twice[word] = 0
    for row in theory[1 : 1 + theory[0]]:
        for word in range(len(once)):
            twice[word] |= once[word] & choice.covers[row, word]
            once[word] |= choice.covers[row, word]
    taken = twice if least else once
    for word in range(len(once)):
        choice.masks[0, word] = choice.positives[word] & ~taken[word]
        choice.masks[1, word] = choice.negatives[word] & ~taken[word]


@inlined
def _remove(theory: Longs, place: int) -> None:
    theory[place] = theory[theory[0]]
    theory[0] -= 1


@kernel
def _trim(choice: Choice, criteria: Criteria, theory: Longs, kept: int) -> None:
    """Drop clauses that save nothing, the worst first, except the row `kept`."""
    while True:
        _survey(choice, theory, 1)
        worst, least = 0, 1
        for place in range(1, 1 + theory[0]):
            row = theory[place]
            worth = _worth(criteria, choice.covers[row], choice.masks[0], choice.masks[1])
            if worth - choice.costs[row] < least and row != kept:
                worst, least = place, worth - choice.costs[row]
        if worst == 0:
            return
        _remove(theory, worst)


@kernel
def _appraise(
    start: int, end: int, choice: Choice, criteria: Criteria, barred: int, is_first: bool
) -> None:
    """Move to `start` the candidates that may yet save. After them, `~end` marks any gap."""
    positives, negatives, most, n_left = choice.masks[0], choice.masks[1], 1, start
    for place in range(start, end):
        row = place if is_first else choice.candidates[place]
        covered, saved = choice.covers[row], 0
        at_most = criteria.fn_cost * count_both(covered, positives) - choice.costs[row]
        if at_most <= 0 or row == barred:
            continue
        if at_most >= most:
            saved = at_most - criteria.fp_cost * count_both(covered, negatives)
            most = max(most, saved)
        # It may save once others cover its negatives.
        choice.candidates[n_left], choice.savings[n_left] = row, saved
        n_left += 1
    if n_left < end:
        choice.candidates[n_left] = ~end


@kernel
def _repair(choice: Choice, criteria: Criteria, meter: Longs, theory: Longs, barred: int) -> int:
    """Add the clause that saves most, while one saves. Returns how many were looked at."""
    n_candidates, n_looked = len(choice.covers), 0
    while n_candidates and theory[0] < min(MAX_RULES, criteria.max_clauses):
        _survey(choice, theory, 0)
        appraising = task(_appraise, (choice, criteria, barred, n_looked == 0))
        share(meter, appraising, n_candidates, 1 + 4096 // (8 + len(choice.positives)))
        best, most, n_ties, n_left, place = -1, 1, 0, 0, 0
        while place < n_candidates:
            row, saved = choice.candidates[place], choice.savings[place]
            if row < 0:
                place = ~row
                continue
            choice.candidates[n_left], n_left, place = row, n_left + 1, place + 1
            if saved >= most:
                most, n_ties = saved, 1 + n_ties * (saved == most)
                if _draw(choice.random, n_ties) == 0:
                    best = row
        n_looked, n_candidates = n_looked + n_candidates, n_left
        if best < 0:
            break
        theory[0] += 1
        theory[theory[0]] = best
    return n_looked


@entry
def theory_cost(choice: Choice, criteria: Criteria, theory: Longs) -> int:
    """The cost, less that of the empty theory."""
    _survey(choice, theory, 0)
    cost = -_worth(criteria, choice.masks[2], choice.positives, choice.negatives)
    for row in theory[1 : 1 + theory[0]]:
        cost += choice.costs[row]
    return cost


@inlined
def _assign(source: Longs, target: Longs) -> None:
    for place in range(1 + source[0]):
        target[place] = source[place]


@inlined
def _per_clause(choice: Choice) -> int:
    """A pool that outgrows the processor's cache is read more slowly."""
    return (16 + len(choice.positives)) * (1 if choice.covers.size < 50_000 else 2)


@entry
def improve(choice: Choice, criteria: Criteria, meter: Longs, patience: int) -> None:
    """Better `theories[0]`, until the budget ends or `patience` moves in a row have not."""
    best, current, trial = choice.theories[0], choice.theories[1], choice.theories[2]
    _assign(best, current)
    best_cost = current_cost = theory_cost(choice, criteria, best)
    unit, n_idle = min(criteria.literal_cost, criteria.fp_cost, criteria.fn_cost), 0
    while n_idle < patience:
        _assign(current, trial)
        barred = -1
        if n_idle and (trial[0] == 0 or _draw(choice.random, 2)):
            if trial[0] == min(MAX_RULES, criteria.max_clauses):
                _remove(trial, 1 + _draw(choice.random, trial[0]))
            # Squaring the draw favours the front of the pool, where the better clauses are.
            forced = _draw(choice.random, 1 + _draw(choice.random, len(choice.covers)))
            trial[0] += 1
            trial[trial[0]] = forced
            _trim(choice, criteria, trial, forced)
        for _ in range(min(trial[0], _draw(choice.random, 4)) if n_idle else 0):
            place = 1 + _draw(choice.random, trial[0])
            barred = trial[place]
            _remove(trial, place)
        n_looked = _repair(choice, criteria, meter, trial, barred)
        _trim(choice, criteria, trial, -1)
        cost = theory_cost(choice, criteria, trial)
        for row in trial[1 : 1 + trial[0]]:
            choice.lowest[row] = min(choice.lowest[row], cost)
        # Now and then accept a slightly dearer theory, to get out of a hollow.
        slack = unit * popcount(_draw(choice.random, 64) & _draw(choice.random, 64) & 0x15) // 2
        if cost <= current_cost + slack:
            _assign(trial, current)
            current_cost = cost
        n_idle += 1
        if cost < best_cost:
            _assign(trial, best)
            best_cost, n_idle = cost, 1
        if spend(meter, (n_looked + 12 * trial[0]) * _per_clause(choice) // 64 + 20):
            return
