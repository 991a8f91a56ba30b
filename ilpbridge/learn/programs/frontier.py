"""The parts and clauses of one head, listed one length at a time."""

import numpy as np

from ilpbridge.cover.batch import new_batch
from ilpbridge.cover.jit import LongRows, Longs
from ilpbridge.learn import listing as li
from ilpbridge.learn.dominance import N_NEGATIVES, N_POSITIVES, SIZE, drop_dominated
from ilpbridge.learn.joins import join_parts
from ilpbridge.learn.lister import Lister
from ilpbridge.learn.listing import new_listing
from ilpbridge.learn.programs import levels
from ilpbridge.learn.programs.ranks import rank
from ilpbridge.learn.programs.universe import Vocabulary
from ilpbridge.learn.run import Run


class Frontier:
    """All clauses of up to `length` body literals are in the pool, or are not needed."""

    def __init__(self, run: Run, lister: Lister, vocabulary: Vocabulary, n_sharing: int) -> None:
        self._run, self._pool, self.vocabulary = run, lister.pool, vocabulary
        universe, coverage = vocabulary.universe, run.coverage
        self.aim = lister.aim(vocabulary.head, run.positives, seeks_best=False)._replace(
            max_variables=universe.max_variables
        )
        self.listing = new_listing(coverage.engine, least_rows=2 * len(universe.literals))
        self._tree = levels.new_tree(
            universe, rank(coverage, universe, self.aim), coverage.n_words, n_sharing
        )
        self._batch = new_batch(coverage.answers.tables, len(universe.types), len(coverage.slots))
        self.length, self._work_per_node = 0, 0.0
        self._has_longer_joins = True

    @property
    def has_longer(self) -> bool:
        state = self._tree.state
        return bool(state[levels.NEXT] < state[levels.N_NODES] or self._has_longer_joins)

    @property
    def met_max_vars(self) -> bool:
        return bool(self._tree.state[levels.MET_MAX_VARS])

    @property
    def met_max_body(self) -> bool:
        return bool(self._tree.state[levels.MET_MAX_BODY] or self.has_longer)

    def bound(self, least: Longs, rivals: LongRows, rival_facts: LongRows) -> None:
        self.aim = self.aim._replace(least=least, rivals=rivals, rival_facts=rival_facts)

    def list_parts(self, worth: float) -> bool:
        """List the parts that are one literal longer. True if budget and memory sufficed.

        It gives up as soon as it is plain that the level takes more work than it is `worth`,
        or leaves too little to refine the parts that it brings.
        """
        run, state, listing = self._run, self._tree.state, self.listing
        coverage, universe, end = run.coverage, self.vocabulary.universe, int(state[levels.N_NODES])
        meter, first, allowed = coverage.meter, int(state[levels.NEXT]), coverage.meter.left
        while state[levels.NEXT] < end:
            done, spent = state[levels.NEXT] - first, allowed - meter.left
            # Later nodes are cheaper, since more of their children are known. Hence the margin.
            to_come = spent * (end - first - done) / max(1, 1.5 * done)
            dearest = max(spent + to_come, self._work_per_node * (end - first))
            with_next = dearest * (1 + (state[levels.N_NODES] - end) / max(1, done))
            is_too_dear = spent + to_come > worth or with_next > allowed
            if 20 * spent > worth and is_too_dear:
                return False
            if len(listing.covers) - listing.state[li.N_LISTED] < len(universe.literals):
                run.limits.add("memory")
                return False
            levels.expand(
                coverage.engine,
                run.walk,
                self._batch,
                self._tree,
                listing,
                universe,
                run.criteria,
                self.aim,
                self.length,
                min(end, int(state[levels.NEXT]) + max(64, (end - first) // 32)),
            )
            if not coverage.finish() or not coverage.meter.left:
                return False
            if state[levels.NEXT] == end or 2 * listing.state[li.N_LISTED] > len(listing.covers):
                self.keep_undominated()
        self._work_per_node = (allowed - meter.left) / max(1, end - first)
        return True

    def keep_undominated(self) -> None:
        listing, meter = self.listing, self._run.coverage.meter
        about = listing.about[: listing.state[li.N_LISTED]]
        order = np.lexsort((about[:, N_NEGATIVES] - about[:, N_POSITIVES], about[:, SIZE]))
        rows = order.astype(np.int32)
        with meter.allowing(meter.left / 4):
            n_kept = drop_dominated(
                listing.covers, listing.about, self._run.positives, rows, meter.registers, 0.0
            )
        meter.check()
        listing.covers[:n_kept], listing.about[:n_kept] = (
            listing.covers[rows[:n_kept]],
            about[rows[:n_kept]],
        )
        listing.state[li.N_LISTED] = listing.state[li.N_KEPT] = n_kept
        listing.rows[:n_kept] = np.arange(n_kept)

    def join(self, length: int, *, is_aside: bool = False) -> bool:
        """Pool the clauses of up to `length` literals from the parts listed. True if all were."""
        run, needs = self._run, self.vocabulary.universe.needs
        self._pool.make_room()
        is_complete = join_parts(
            run.coverage.engine,
            self.listing,
            self._pool.store,
            run.criteria,
            self.aim,
            needs,
            length,
        )
        run.coverage.finish()
        if not is_aside:
            self._has_longer_joins = bool(self.listing.state[li.JOINS_CUT])
        return is_complete
