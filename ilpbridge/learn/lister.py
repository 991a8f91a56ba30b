"""Running the kernels that list and join parts, and feeding the pool from them."""

import copy
from typing import NamedTuple

import numpy as np

from ilpbridge.cover.bits import Bits
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.learn import listing as li
from ilpbridge.learn.joins import join_parts, order_parts
from ilpbridge.learn.listing import Aim, list_parts, new_listing
from ilpbridge.learn.pool import Pool
from ilpbridge.learn.refinement import Space
from ilpbridge.learn.run import Run
from ilpbridge.logic.clauses import Literal


class Outcome(NamedTuple):
    """Whether all parts, and all joins of them, were met; and whether longer ones remain."""

    has_all_parts: bool
    has_all_joins: bool
    has_longer_parts: bool
    has_longer_joins: bool

    @property
    def is_cut_short(self) -> bool:
        return not (self.has_all_parts and self.has_all_joins)

    @property
    def has_longer(self) -> bool:
        return self.has_longer_parts or self.has_longer_joins


def new_aim(examples: Bits, live: Bits, negatives: Bits, least: int) -> Aim:
    """For whatever covers at least so many of the live examples."""
    return Aim(
        examples,
        live,
        negatives,
        head=0,
        seeks_best=False,
        max_variables=0,
        least=np.full(MAX_BODY + 3, least),
        rivals=np.zeros((0, len(live)), dtype=np.int64),
        rival_facts=np.zeros((0, 2), dtype=np.int64),
    )


class Lister:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.listing = new_listing(run.coverage.engine)
        self.pool = Pool(run.coverage, run.criteria, run.positives)

    def for_run(self, aside: Run) -> "Lister":
        """One that goes by other criteria, and feeds the same pool."""
        other = copy.copy(self)
        other._run = aside
        return other

    def aim(self, head: Literal, live: Bits, *, seeks_best: bool) -> Aim:
        """Begin a search under this head, for clauses that save something on the live positives."""
        run = self._run
        run.coverage.make_room()
        self.listing.state[[li.FLOOR, li.N_BEST]] = 0, -1
        examples = run.coverage.matching(head) & run.examples
        aim = new_aim(examples, live, run.negatives, run.criteria.minpos)
        return aim._replace(head=self.pool.head_number(head), seeks_best=seeks_best)

    def list_clauses(self, spaces: list[Space], aim: Aim, length: int) -> Outcome:
        """Pool the clauses of up to `length` literals whose parts come from any of the spaces."""
        run, listing, state = self._run, self.listing, self.listing.state
        engine, meter, criteria = run.coverage.engine, run.coverage.meter, run.criteria
        self.pool.make_room()
        state[[li.N_LISTED, li.PARTS_CUT]] = 0
        state[li.PASS] += 2
        with meter.allowing(0.8 * meter.left):
            has_all_parts = length == 0 or all(
                list_parts(engine, run.walk, listing, space, criteria, aim, length)
                for space in spaces
            )
        run.coverage.finish()
        with meter.allowing(0.7 * meter.left):
            store, needs = self.pool.store, spaces[0].needs
            order_parts(listing, store, meter.registers, length)
            has_all_joins = join_parts(engine, listing, store, criteria, aim, needs, length)
        run.coverage.finish()
        parts_cut, joins_cut = state[[li.PARTS_CUT, li.JOINS_CUT]].tolist()
        return Outcome(has_all_parts, has_all_joins, bool(parts_cut), bool(joins_cut))
