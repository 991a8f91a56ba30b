"""Joining listed parts into clauses, for the pool and for a first best clause."""

from ilpbridge.cover.bits import copy, count_both, intersect
from ilpbridge.cover.jit import Longs, entry, inlined, kernel
from ilpbridge.cover.lanes import Own, task
from ilpbridge.cover.meter import WORK, spend
from ilpbridge.cover.parts import Engine, code_span
from ilpbridge.cover.team import share
from ilpbridge.learn.dominance import (
    GIVES,
    N_NEGATIVES,
    N_POSITIVES,
    N_VARIABLES,
    SIZE,
    drop_dominated,
)
from ilpbridge.learn.listing import (
    BEST_SAVING,
    FLOOR,
    JOINS_CUT,
    N_BEST,
    N_KEPT,
    N_LISTED,
    PART,
    TRIALS,
    Aim,
    Listing,
    has_hope,
    is_outdone,
)
from ilpbridge.learn.pool import Store, admit
from ilpbridge.learn.scores import Criteria, is_acceptable, saving

_TRIED = BEST_SAVING  # in `Listing.stack`: the first row that has had no trial
_P, _N, _GOES_ON, _WORK = range(4)  # the columns of `Listing.trials`


@entry
def order_parts(listing: Listing, store: Store, meter: Longs, length: int) -> None:
    """Sort the parts by size into `rows`. Those short enough to be joined must be undominated."""
    n_rows = 0
    for size in range(1, length + 1):
        if size == length:
            rows = listing.rows[:n_rows]
            n_rows = drop_dominated(
                listing.covers, listing.about, store.positives, rows, meter, 0.0
            )
        for row in range(listing.state[N_LISTED]):
            if listing.about[row, SIZE] == size:
                listing.rows[n_rows] = row
                n_rows += 1
    listing.state[N_KEPT] = n_rows


@kernel
def _record(
    engine: Engine, listing: Listing, store: Store, criteria: Criteria, aim: Aim, depth: int
) -> None:
    """The parts on the stack make an acceptable clause."""
    own, state, length = listing.stack[depth], listing.state, 0
    saved = saving(criteria, own[N_POSITIVES], own[N_NEGATIVES], 1 + own[SIZE])
    is_best = aim.seeks_best and (
        saved > state[FLOOR] or (saved == state[FLOOR] and state[N_BEST] < 0)
    )
    if is_best:
        state[FLOOR], state[N_BEST] = saved, depth
    for level in range(depth):
        about = listing.about[listing.rows[listing.stack[level, PART] - 1]]
        about[BEST_SAVING] = max(about[BEST_SAVING], saved)
        if is_best:
            listing.best[level] = about[PART]
        start, end = code_span(engine, about[PART])
        code = engine.keys[start:end]
        listing.code[length] = len(code)
        for position in range(len(code)):
            listing.code[length + 1 + position] = code[position]
        length += 1 + len(code)
    admit(store, criteria, listing.masks[depth], 1 + own[SIZE], aim.head, listing.code[:length])


@kernel
def _try_some(
    start: int,
    end: int,
    listing: Listing,
    meter: Own[Longs],
    criteria: Criteria,
    aim: Aim,
    needs: int,
    depth: int,
) -> None:
    """Count what the set at this depth would cover with each of its next rows."""
    parent, covered = listing.stack[depth], listing.covered
    for place in range(parent[PART] + start, parent[PART] + end):
        row, trial = listing.rows[place], listing.trials[depth * TRIALS + place % TRIALS]
        about = listing.about[row]
        if parent[N_VARIABLES] + about[N_VARIABLES] > aim.max_variables:
            continue
        intersect(listing.masks[depth], listing.covers[row], covered)
        size, p = parent[SIZE] + about[SIZE], count_both(covered, aim.live)
        trial[_P] = p
        if has_hope(criteria, aim, listing.state[FLOOR], p, size):
            n, gives = count_both(covered, aim.negatives), parent[GIVES] | about[GIVES]
            is_useful, meter[WORK] = n < parent[N_NEGATIVES] or gives != parent[GIVES], 0
            goes_on = is_useful and (n > 0 or gives != needs)
            if goes_on and len(aim.rivals):
                goes_on = not is_outdone(criteria, aim, meter, covered, p, size + 1)
            trial[_N], trial[_GOES_ON], trial[_WORK] = n, goes_on, meter[WORK]


@inlined
def _cover_set(listing: Listing, depth: int) -> None:
    if depth:
        row = listing.rows[listing.stack[depth - 1, PART] - 1]
        intersect(listing.masks[depth - 1], listing.covers[row], listing.masks[depth])


@entry
def join_parts(
    engine: Engine,
    listing: Listing,
    store: Store,
    criteria: Criteria,
    aim: Aim,
    needs: int,
    length: int,
) -> bool:
    """Meet each useful set of `rows` with up to `length` literals. True unless out of budget.

    In a useful set each part removes a negative or binds an output; any other
    set is dominated by one of its subsets.
    """
    state, stack, masks, meter = listing.state, listing.stack, listing.masks, engine.prover.meter
    n_rows = state[N_KEPT]
    state[JOINS_CUT] = 0
    copy(aim.examples, masks[0])
    own, depth = stack[0], 0
    own[SIZE], own[GIVES], own[N_VARIABLES], own[PART], own[_TRIED] = 0, 0, 0, 0, 0
    own[N_POSITIVES] = count_both(aim.examples, aim.live)
    own[N_NEGATIVES] = count_both(aim.examples, aim.negatives)
    if (
        needs == 0
        and aim.least[0] <= own[N_POSITIVES]
        and is_acceptable(criteria, own[N_POSITIVES], own[N_NEGATIVES])
    ):
        _record(engine, listing, store, criteria, aim, 0)
    while depth >= 0:
        parent, own = stack[depth], stack[depth + 1]
        if parent[PART] == n_rows:
            depth -= 1
            continue
        place = parent[PART]
        row = listing.rows[place]
        size = parent[SIZE] + listing.about[row, SIZE]
        has_room = has_hope(criteria, aim, state[FLOOR], parent[N_POSITIVES], size)
        if size > length or not has_room:
            state[JOINS_CUT] |= has_room
            depth -= 1  # the later parts are no smaller
            continue
        if place == parent[_TRIED]:
            end = place + 1
            while end < min(n_rows, place + TRIALS) and (
                parent[SIZE] + listing.about[listing.rows[end], SIZE] == size
            ):
                end += 1
            _cover_set(listing, depth)
            trying = task(_try_some, (listing, meter, criteria, aim, needs, depth))
            share(meter, trying, end - place, 1 + 1024 // masks.shape[1])
            parent[_TRIED] = end
        parent[PART] += 1
        own[N_VARIABLES] = parent[N_VARIABLES] + listing.about[row, N_VARIABLES]
        if own[N_VARIABLES] > aim.max_variables:
            meter[WORK] += row & 3 == 0
            continue
        if spend(meter, 2 + masks.shape[1] // 16):
            return False
        trial = listing.trials[depth * TRIALS + place % TRIALS]
        p, n, gives = trial[_P], trial[_N], parent[GIVES] | listing.about[row, GIVES]
        if not has_hope(criteria, aim, state[FLOOR], p, size):
            continue
        if n == parent[N_NEGATIVES] and gives == parent[GIVES]:
            continue
        own[SIZE], own[N_POSITIVES], own[N_NEGATIVES], own[GIVES] = size, p, n, gives
        if gives == needs and is_acceptable(criteria, p, n):
            _cover_set(listing, depth + 1)
            _record(engine, listing, store, criteria, aim, depth + 1)
            spend(meter, 12 + masks.shape[1] // 4)
        meter[WORK] += trial[_WORK]
        if trial[_GOES_ON]:
            own[PART] = own[_TRIED] = parent[PART]
            depth += 1
    return True
