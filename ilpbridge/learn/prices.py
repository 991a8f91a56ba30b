"""A lower bound on the cost of any theory from a pool, by Lagrangian relaxation.

Each positive has a price, at most the cost of missing it. Each negative shares out
the cost of covering it among the positives. A clause earns, from each positive that
it covers, the price less that positive's shares in the clause's negatives, if any is
left. Its margin is the cost of its literals less what it earns.

Take any theory, and give each positive that it covers to one of its clauses. That
charges no share twice, and only those of negatives that the theory covers. So the
theory costs at least all the prices plus the margins of its clauses. This holds for
any prices and shares, so how they are found bears only on how high the bound is.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover import bits
from ilpbridge.cover.bits import Bits
from ilpbridge.cover.jit import (
    Floats,
    Ints,
    LongRows,
    Longs,
    SingleRows,
    entry,
    inlined,
    kernel,
    trailing_zeros,
)
from ilpbridge.cover.meter import Meter, spend
from ilpbridge.learn.scores import Criteria

_MAX_SHARES = 1 << 23
_N_ROUNDS, _SWEEPS_PER_ROUND = 6, 100
_FIRST_STEP, _DECAY = 0.1, 0.99  # a step is a fraction of the cost of a false negative
_PULL = 12  # how much faster shares move than prices
_LONGEST_REST = 16
_CELLS_PER_WORK = 12
_ROUNDING = 1e-6  # well above the error of the sums, relative to the bound


class Bound(NamedTuple):
    """No theory costs less than `least`, nor one with a clause less than its `holding`."""

    least: int
    holding: NDArray[np.float64]


class _Market(NamedTuple):
    """Costs are in false negatives. Only the examples that some clause covers take part."""

    covers: LongRows
    costs: Floats
    sides: LongRows  # the positives and the negatives
    places: Ints  # for each example, its number on its side
    fp_cost: float
    prices: Floats
    weights: SingleRows  # for each negative, in proportion to its shares
    totals: Floats  # of each row of weights
    margins: Floats
    rests: LongRows  # for each clause, the sweep that next looks at it, and its last pause
    payers: Ints  # scratch: the positives that a clause earns from,
    earned: Floats  # and how much from each
    charged: Ints  # scratch: its negatives


@inlined
def _list_side(market: _Market, clause: int, side: int, found: Ints) -> int:
    n_found = 0
    for word in range(market.covers.shape[1]):
        rest = market.covers[clause, word] & market.sides[side, word]
        while rest:
            found[n_found] = market.places[64 * word + trailing_zeros(rest)]
            n_found, rest = n_found + 1, rest & (rest - 1)
    return n_found


@kernel
def _appraise(market: _Market, meter: Longs, clause: int, floor: float) -> tuple[float, int, int]:
    """What a clause earns, and how many `payers` and `charged` it has.

    It stops short once the earnings are under `floor`.
    """
    payers, earned = market.payers, market.earned
    n_payers = _list_side(market, clause, 0, payers)
    n_charged = _list_side(market, clause, 1, market.charged)
    total, n_cells, done = 0.0, 4 * (n_payers + n_charged + market.covers.shape[1]), 0
    for place in range(n_payers):
        earned[place] = market.prices[payers[place]]
        total += earned[place]
    while done < n_charged and total >= floor:
        for negative in market.charged[done : min(done + 8, n_charged)]:
            weights, rate = market.weights[negative], market.fp_cost / market.totals[negative]
            for place in range(n_payers):
                earned[place] -= rate * weights[np.uint32(payers[place])]
            done, n_cells = done + 1, n_cells + n_payers + 8
        total, n_left = 0.0, 0
        for place in range(n_payers):
            payers[n_left], earned[n_left] = payers[place], earned[place]
            total += max(0.0, earned[place])
            n_left += earned[place] > 0
        n_payers = n_left
    spend(meter, n_cells // _CELLS_PER_WORK)
    return total, n_payers, n_charged


@kernel
def _draw_shares(market: _Market, payers: Ints, negative: int, factor: float) -> None:
    weights, gained = market.weights[negative], 0.0
    for payer in payers:
        before = np.float64(weights[np.uint32(payer)])
        weights[np.uint32(payer)] = before * factor
        gained += weights[np.uint32(payer)] - before
    market.totals[negative] += gained
    if market.totals[negative] > 16:
        total = 0.0
        for place in range(len(weights)):
            # A weight that came near zero would take too long to grow again.
            weights[place] = weights[place] / market.totals[negative] + 1e-3 / len(weights)
            total += weights[place]
        market.totals[negative] = total


@entry
def _sweep(market: _Market, meter: Longs, now: int, step: float) -> None:
    """Raise all prices. Then, where a clause earns too much, lower them and raise its charges."""
    prices = market.prices
    for place in range(len(prices)):
        prices[place] = min(1.0, prices[place] + step)
    spend(meter, (len(prices) + len(market.costs)) // 8)
    for clause in range(len(market.costs)):
        if market.rests[0, clause] > now:
            continue
        cost, pause = market.costs[clause], 1
        total, n_payers, n_charged = _appraise(market, meter, clause, 0.6 * cost)
        if total > cost:
            payers, charges = market.payers[:n_payers], -total
            for payer in payers:
                charges += prices[payer]
            move = min(step, 1.5 * (total - cost) / (n_payers + _PULL * charges))
            for payer in payers:
                prices[payer] = max(0.0, prices[payer] - move)
            for negative in market.charged[:n_charged]:
                _draw_shares(market, payers, negative, 1 + _PULL * move)
            spend(meter, 2 * n_payers * n_charged // _CELLS_PER_WORK)
        elif total > 0.6 * cost:
            pause = min(2 * market.rests[1, clause], _LONGEST_REST)
        else:
            pause = 8 * min(market.rests[1, clause], _LONGEST_REST)
        market.rests[0, clause], market.rests[1, clause] = now + pause, pause


@entry
def _take_margins(market: _Market, meter: Longs) -> None:
    for clause in range(len(market.costs)):
        market.margins[clause] = market.costs[clause] - _appraise(market, meter, clause, 0.0)[0]


def lower_bound(
    covers: LongRows,
    costs: Longs,
    sides: tuple[Bits, Bits],
    criteria: Criteria,
    meter: Meter,
    goal: int,
) -> Bound:
    """Raise the bound until it reaches `goal`, the steps have died down, or the budget is spent."""
    best = Bound(0, np.zeros(len(costs)))
    reached = np.array(sides) & np.bitwise_or.reduce(covers, axis=0)
    n_positives, n_negatives = map(bits.count, reached)
    p, n = (bits.count_rows(covers & side) for side in reached)
    per_look = int((p + 8) @ (n + 4)) // _CELLS_PER_WORK + n_positives * n_negatives // 8
    if not n_positives or n_positives * n_negatives > _MAX_SHARES or 6 * per_look > meter.left:
        return best
    market = _new_market(covers, costs, reached, criteria)
    unreached, step = bits.count(sides[0]) - n_positives, _FIRST_STEP
    for now in range(1, 1 + _N_ROUNDS * _SWEEPS_PER_ROUND):
        _sweep(market, meter.registers, now, step)
        step, is_last = step * _DECAY, meter.left <= per_look
        if is_last or now % _SWEEPS_PER_ROUND == 0:
            _take_margins(market, meter.registers)
            # At worst a theory holds every clause whose margin is below zero.
            least = unreached + math.fsum(market.prices) + math.fsum(market.margins.clip(max=0))
            least, more = criteria.fn_cost * least, criteria.fn_cost * market.margins.clip(min=0)
            least -= _ROUNDING * (1 + abs(least))
            best = Bound(max(best.least, math.ceil(least)), np.maximum(best.holding, least + more))
        meter.check()
        if is_last or best.least >= goal:
            break
    return best


def _new_market(covers: LongRows, costs: Longs, sides: LongRows, criteria: Criteria) -> _Market:
    flags = bits.unpack(sides)
    n_positives, n_negatives = flags.sum(axis=1)
    return _Market(
        covers,
        costs / criteria.fn_cost,
        sides,
        places=((flags.cumsum(axis=1) - 1) * flags).sum(axis=0).astype(np.int32),
        fp_cost=criteria.fp_cost / criteria.fn_cost,
        prices=np.full(n_positives, 0.3),
        weights=np.full((n_negatives, n_positives), 2.0**-10, dtype=np.float32),
        totals=np.full(n_negatives, n_positives * 2.0**-10),
        margins=np.zeros(len(costs)),
        rests=np.ones((2, len(costs)), dtype=np.int64),
        payers=np.zeros(n_positives, dtype=np.int32),
        earned=np.zeros(n_positives),
        charged=np.zeros(n_negatives, dtype=np.int32),
    )
