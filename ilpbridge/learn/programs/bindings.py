"""Finding a part's bindings, and what they say of its refinements."""

from ilpbridge.cover import batch as b
from ilpbridge.cover.batch import Batch
from ilpbridge.cover.jit import Ints, entry, kernel, popcount
from ilpbridge.cover.join import Prover
from ilpbridge.cover.tables import ARITY, FIRST_MODE, KIND, WHOLE
from ilpbridge.learn.programs.growth import Universe

_NEVER = 2**62


@kernel
def bind(prover: Prover, batch: Batch, universe: Universe, order: Ints) -> int:
    """Bring the batch to these literals, reusing its levels. Returns the bound variables."""
    bound = universe.head
    for depth in range(len(order)):
        level = batch.levels[depth + 1]
        if level[b.LITERAL] != order[depth]:
            b.extend(prover, batch, depth, universe.literals[order[depth]], bound, 0, True)
            level[b.LITERAL], batch.levels[depth + 2, b.LITERAL] = order[depth], -1
        bound |= universe.uses[order[depth]]
    return bound


@entry
def takes_any_order(prover: Prover, universe: Universe, order: Ints) -> bool:
    """Whether these are all plain relations without inputs."""
    for index in order:
        about = prover.tables.relations[universe.literals[index, 0]]
        n_inputs = 0
        for is_input in prover.tables.inputs[about[FIRST_MODE], : about[ARITY]]:
            n_inputs += is_input
        if n_inputs or about[KIND] != WHOLE:
            return False
    return True


@kernel
def rearrange(
    prover: Prover, batch: Batch, universe: Universe, order: Ints, least: int, most: int
) -> int:
    """Order the literals so that each in turn leaves the fewest bindings.

    Returns their number or, if the first few cover under `least` positives, that of those.
    It gives up, and returns 0, rather than keep over `most` bindings of positives at a level.
    """
    for depth in range(len(order) - 1):
        bound, best, fewest = bind(prover, batch, universe, order[:depth]), depth, _NEVER
        for place in range(depth, len(order)):
            literal = universe.literals[order[place]]
            if universe.uses[order[place]] & bound and b.extend(
                prover, batch, depth, literal, bound, _NEVER, False
            ):
                if batch.levels[depth + 1, b.N_POSITIVES] < least:
                    order[depth], order[place] = order[place], order[depth]
                    return depth + 1
                if batch.levels[depth + 1, b.N_ROWS] < fewest:
                    best, fewest = place, batch.levels[depth + 1, b.N_ROWS]
        if fewest > most:
            return 0
        order[depth], order[best] = order[best], order[depth]
    return len(order)


@kernel
def has_twin_variables(batch: Batch, universe: Universe, depth: int, used: int, width: int) -> bool:
    """Whether a body variable always equals another variable.

    Then one can stand for both in any refinement, which needs no more literals and
    fewer variables. A literal that held both would hold one value twice, and the
    type is `mergeable` only if no true literal does.
    """
    level, types = batch.levels[depth], universe.types
    # A leader's rows say nothing of the head variables on which its followers may differ.
    known = used if batch.followers[0, 0] else used | universe.head
    for second in range(width, width + popcount(used >> width)):
        for first in range(second):
            if not known >> first & 1 or types[first] != types[second]:
                continue
            if not universe.mergeable >> min(types[first] + 1, 62) & 1:
                continue
            row, end = level[b.START], level[b.START] + level[b.N_ROWS]
            while row < end and batch.rows[row, first] == batch.rows[row, second]:
                row += 1
            if row == end:
                return True
    return False


@kernel
def idle_variables(prover: Prover, batch: Batch, universe: Universe, order: Ints, used: int) -> int:
    """The variables that the last few literals bring, if those rule out no binding of a negative.

    A clause that holds these variables nowhere else is as good without those literals,
    and shorter. So a best clause has another literal on one of them, and that may as well
    come next. The batch must have been brought to `order`.
    """
    depth = len(order)
    for kept in range(depth - 1, 0, -1):
        held = 0
        for index in order[:kept]:
            held |= universe.uses[index]
        bound = held | universe.head
        if used & ~held & universe.needs:
            break
        if batch.levels[depth, b.N_ROWS] < 0:  # there are too many rows to keep, but not to count
            literal = universe.literals[order[kept]]
            is_counted = b.extend(prover, batch, kept, literal, bound, 0, False)
            batch.levels[depth, b.N_ROWS] = -1
            return (used & ~bound) * (is_counted and batch.levels[depth, b.N_LOST] == 0)
        if used & ~bound and b.keeps_negatives(batch, kept, depth, bound):
            return used & ~bound
    return 0
