"""Listing all parts level by level, keeping one for each set of bindings.

Take any part, and add its literals one by one to the parts kept here. By
induction there is always a kept part that is no longer, has the same variables,
has the same bindings on the negatives and at least its bindings on the positives.
Each rule below keeps that true, or drops only what no best theory needs.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import batch as b
from ilpbridge.cover import keys
from ilpbridge.cover.batch import Batch
from ilpbridge.cover.bits import copy, count_both, intersect
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, entry, inlined, kernel, popcount
from ilpbridge.cover.keys import add, find, mix, mix_all
from ilpbridge.cover.meter import FULL, HALT, spend
from ilpbridge.cover.parts import Engine, cover_body, part_of
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import ARITY, FIRST_MODE, KIND, N_MODES, WHOLE
from ilpbridge.learn import listing as li
from ilpbridge.learn import refinement as r
from ilpbridge.learn.dominance import GIVES, N_NEGATIVES, N_POSITIVES, N_VARIABLES, SIZE
from ilpbridge.learn.listing import Aim, Listing, is_outdone
from ilpbridge.learn.programs.growth import Universe, begin, fingerprint, fits, stand_at
from ilpbridge.learn.refinement import Walk
from ilpbridge.learn.scores import Criteria

_PARENT, _LITERAL, _N_POSITIVES = range(3)
# The fields of `Tree.state`. MET_ says that the limit of that name turned a part away.
N_NODES, NEXT, MET_MAX_VARS, MET_MAX_BODY = range(4)
_FORM, _WAITING, _BINDINGS, _COVERAGE = range(4)
_MAX_BYTES = 512 << 20


class Tree(NamedTuple):
    """The parts kept, by level. Node 0 is the empty body."""

    nodes: IntRows
    barren: LongRows  # for each expanded node, a bit for each literal that is no use below it
    seen: Ints
    key: Ints
    path: Ints
    masks: LongRows
    state: Longs


def new_tree(n_literals: int, n_words: int, n_sharing: int) -> Tree:
    width = n_literals // 64 + 1
    capacity = _MAX_BYTES // (8 * width + 128) // n_sharing + 1
    return Tree(
        nodes=np.zeros((capacity, 3), dtype=np.int32),
        barren=np.zeros((capacity, width), dtype=np.int64),
        seen=keys.new_keys(20 * capacity),
        key=np.zeros(2, dtype=np.int32),
        path=np.zeros(MAX_BODY, dtype=np.int32),
        masks=np.zeros((3, n_words), dtype=np.int64),
        state=np.array([1, 0, 0, 0]),
    )


@kernel
def _is_first(tree: Tree, meter: Longs, kind: int, digest: int) -> bool:
    digest = mix(kind, digest)
    tree.key[0], tree.key[1] = digest, digest >> 32
    if find(tree.seen, tree.key, 2):
        return False
    if add(tree.seen, tree.key, 2, 0, 0) == 0:
        meter[HALT] = FULL
    return True


@inlined
def _keep(tree: Tree, meter: Longs, parent: int, literal: int, n_positives: int) -> None:
    if tree.state[N_NODES] == len(tree.nodes):
        meter[HALT] = FULL
    else:
        row = tree.nodes[tree.state[N_NODES]]
        row[_PARENT], row[_LITERAL], row[_N_POSITIVES] = parent, literal, n_positives
        tree.state[N_NODES] += 1


@kernel
def _bind(engine: Engine, batch: Batch, tree: Tree, universe: Universe, order: Ints) -> int:
    """Bring the batch to these literals, reusing its levels. Returns the bound variables."""
    bound = universe.head
    for depth in range(len(order)):
        level = batch.levels[depth + 1]
        if level[b.LITERAL] != order[depth]:
            literal = universe.literals[order[depth]]
            b.extend(engine.prover, batch, depth, literal, bound, 0, True, tree.masks[2])
            level[b.LITERAL], batch.levels[depth + 2, b.LITERAL] = order[depth], -1
        bound |= universe.uses[order[depth]]
    return bound


@kernel
def _has_twin_variables(
    batch: Batch, universe: Universe, depth: int, used: int, width: int
) -> bool:
    """Whether a body variable always equals another variable.

    Then one can stand for both in any refinement, which needs no more literals and
    fewer variables. A literal that held both would hold one value twice, and the
    type is `mergeable` only if no true literal does.
    """
    level, types = batch.levels[depth], universe.types
    for second in range(width, width + popcount(used >> width)):
        for first in range(second):
            if not (used | universe.head) >> first & 1 or types[first] != types[second]:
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
def _awaited(walk: Walk, universe: Universe, depth: int) -> int:
    """The variables that nothing binds yet, of the first literal that waits."""
    member = 0
    while walk.steps[depth, r.CALLED] >> member & 1:
        member += 1
    awaited = 0
    for arg in universe.literals[walk.steps[member + 1, r.LITERAL], 1:]:
        if arg >= 0 and not walk.bound[arg]:
            awaited |= 1 << arg
    return awaited


@kernel
def _helps(walk: Walk, universe: Universe, depth: int, awaited: int) -> bool:
    """Whether the literal just pushed could bind an awaited variable, if any is awaited."""
    literal = universe.literals[walk.steps[depth + 1, r.LITERAL]]
    about = walk.relations[literal[0]]
    for mode in range(about[FIRST_MODE], about[FIRST_MODE] + about[N_MODES]):
        for slot in range(about[ARITY]):
            arg = literal[1 + slot]
            if arg >= 0 and awaited >> arg & 1 and not walk.inputs[mode, slot]:
                return True
    return bool(walk.steps[depth, r.N_CALLED] == depth)


@kernel
def _go_on(
    tree: Tree,
    meter: Longs,
    criteria: Criteria,
    aim: Aim,
    node: int,
    index: int,
    depth: int,
    p: int,
) -> None:
    if depth + 1 == criteria.max_body:
        tree.state[MET_MAX_BODY] = 1
    elif p >= aim.least[depth + 2]:
        _keep(tree, meter, node, index, p)


@kernel
def _try(
    engine: Engine,
    walk: Walk,
    batch: Batch,
    tree: Tree,
    listing: Listing,
    universe: Universe,
    criteria: Criteria,
    aim: Aim,
    node: int,
    depth: int,
    used: int,
) -> bool:
    """Score the callable child where the walk stands. False if its literal is barren."""
    meter, order, covered = engine.prover.meter, walk.order[: depth + 1], tree.masks[1]
    index, least = walk.steps[depth + 1, r.LITERAL], aim.least[depth + 1]
    holds, width = used | universe.uses[index], len(walk.outputs)
    is_direct = walk.steps[depth, r.N_CALLED] == depth
    spend(meter, 30 * depth)
    if not _is_first(tree, meter, _FORM, fingerprint(engine, universe.literals, order)):
        return True
    bound = _bind(engine, batch, tree, universe, order[:depth])
    parent, level = batch.levels[depth], batch.levels[depth + 1]
    level[b.LITERAL], last = -1, universe.literals[order[depth]]
    is_batched = b.extend(engine.prover, batch, depth, last, bound, least, False, covered)
    if not is_batched:
        spend(meter, 100 * depth)
        intersect(tree.masks[0], aim.live, covered)
        cover_body(engine, universe.literals, order, covered, covered)
    p = count_both(covered, aim.live)
    if p < least:
        # Binding more of a relation's arguments only loses answers. Not so with a cut or `\+`.
        is_pure = engine.prover.tables.relations[last[0], KIND] == WHOLE
        return not (is_direct and (is_pure or holds >> width == used >> width))
    if is_batched:
        # A test that rules out no binding of a negative can be dropped from any refinement.
        n_rows = level[b.N_ROWS] - level[b.N_POSITIVE_ROWS]
        if is_direct and holds == used and n_rows == parent[b.N_ROWS] - parent[b.N_POSITIVE_ROWS]:
            return False
        digest = mix(mix(level[b.DIGEST], level[b.N_ROWS]), holds)
        added = universe.literals[index]
        for variable in range(len(universe.types)):
            kind = universe.types[variable]
            for slot in range(len(added) - 1):
                if added[1 + slot] == variable:
                    kind = max(kind, universe.slot_types[added[0], slot])
            digest = mix(digest, kind)
        if not _is_first(tree, meter, _BINDINGS, digest):
            return True
    else:
        cover_body(engine, universe.literals, order, tree.masks[0], covered)
    n, gives, digest = count_both(covered, aim.negatives), holds & universe.needs, mix_all(covered)
    n_variables, row = popcount(holds >> width), listing.state[li.N_LISTED]
    if _is_first(tree, meter, _COVERAGE, mix(mix(digest, gives), n_variables)) and not meter[HALT]:
        copy(covered, listing.covers[row])
        about = listing.about[row]
        about[SIZE], about[N_POSITIVES], about[N_NEGATIVES] = depth + 1, p, n
        about[GIVES], about[N_VARIABLES] = gives, n_variables
        about[li.PART] = part_of(engine, universe.literals, order, -1)
        listing.state[li.N_LISTED] += 1
    # A whole clause without negatives dominates its refinements.
    if n > 0 or gives != universe.needs:
        _go_on(tree, meter, criteria, aim, node, index, depth, p)
    return True


@entry
def expand(
    engine: Engine,
    walk: Walk,
    batch: Batch,
    tree: Tree,
    listing: Listing,
    universe: Universe,
    criteria: Criteria,
    aim: Aim,
    depth: int,
    end: int,
) -> None:
    """Refine the nodes of `depth` literals from `state[NEXT]` up to `end`.

    It stops early if the budget is spent, or the listing might not hold a node's children.
    """
    meter, literals, covered = engine.prover.meter, universe.literals, tree.masks[0]
    width, standing = len(walk.outputs), 0
    begin(walk, universe)
    intersect(aim.examples, aim.live, tree.masks[1])
    intersect(aim.examples, aim.negatives, tree.masks[2])
    b.start(batch, engine.prover.slots, tree.masks[1], tree.masks[2])
    linking = -1 << width
    for column in range(width):
        linking |= (walk.outputs[column] != 0) << column
    while tree.state[NEXT] < end and not spend(meter, 10):
        if listing.state[li.N_LISTED] + len(literals) > len(listing.covers):
            return
        node = tree.state[NEXT]
        tree.state[NEXT] += 1
        if depth and tree.nodes[node, _N_POSITIVES] < aim.least[depth + 1]:
            continue
        ancestor = node
        for step in range(depth - 1, -1, -1):
            tree.path[step], ancestor = (
                tree.nodes[ancestor, _LITERAL],
                tree.nodes[ancestor, _PARENT],
            )
        used, standing = stand_at(walk, universe, standing, tree.path[:depth]), depth
        called = walk.order[: walk.steps[depth, r.N_CALLED]]
        _bind(engine, batch, tree, universe, called)
        level = batch.levels[len(called)]
        if level[b.N_ROWS] < 0:
            cover_body(engine, literals, called, aim.examples, covered)
        else:
            for word in range(len(covered)):
                covered[word] = 0
            for example in batch.rows[level[b.START] : level[b.START] + level[b.N_ROWS], -1]:
                covered[example >> 6] |= 1 << (example & 63)
            if len(called) == depth and _has_twin_variables(batch, universe, depth, used, width):
                continue
        p = count_both(covered, aim.live)
        if p < aim.least[depth + 1] or is_outdone(criteria, aim, meter, covered, p, depth + 1):
            continue
        barren = tree.barren[node]
        copy(tree.barren[tree.nodes[node, _PARENT]], barren)
        if depth:
            barren[tree.path[depth - 1] >> 6] |= 1 << (tree.path[depth - 1] & 63)
        # Something must bind what a waiting literal needs, so that may as well come next.
        wanted = used & linking if depth else universe.head
        if len(called) < depth:
            wanted = _awaited(walk, universe, depth)
        spend(meter, len(literals) // 4)
        if popcount(used >> width) == len(universe.types) - width:
            tree.state[MET_MAX_VARS] = 1
        for index in range(len(literals)):
            if not universe.uses[index] & wanted or barren[index >> 6] >> (index & 63) & 1:
                continue
            if not fits(universe, index, used, width):
                continue
            if r.push(walk, literals, depth, index):
                if not _try(
                    engine, walk, batch, tree, listing, universe, criteria, aim, node, depth, used
                ):
                    barren[index >> 6] |= 1 << (index & 63)
            elif depth + 1 < criteria.max_body and _helps(walk, universe, depth, wanted):
                digest = mix(0, index)
                for held in tree.path[:depth]:
                    digest += mix(0, held)
                if _is_first(tree, meter, _WAITING, digest):
                    _keep(tree, meter, node, index, p)
            r.pop(walk, literals, depth + 1)
