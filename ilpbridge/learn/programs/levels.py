"""Listing all parts level by level, keeping one for each set of bindings.

Take any part, and add its literals one by one to the parts kept here. By
induction there is always a kept part that is no longer, has the same variables,
has the same bindings on the negatives and at least its bindings on the positives.
Each rule below keeps that true, or drops only what no best theory needs.
"""

from typing import NamedTuple

import numpy as np

from ilpbridge.cover import batch as b
from ilpbridge.cover import children as c
from ilpbridge.cover import keys
from ilpbridge.cover.batch import Batch
from ilpbridge.cover.bits import Bits, contains, copy, count_both, intersect
from ilpbridge.cover.children import Children
from ilpbridge.cover.jit import (
    IntRows,
    Ints,
    LongRows,
    Longs,
    inlined,
    kernel,
    late_entry,
    popcount,
)
from ilpbridge.cover.join import Prover
from ilpbridge.cover.keys import add, find, mix, mix_all
from ilpbridge.cover.meter import FULL, HALT, spend
from ilpbridge.cover.parts import Engine, cover_body, part_of
from ilpbridge.cover.plan import MAX_BODY
from ilpbridge.cover.tables import ARITY, FIRST_MODE, KIND, N_MODES, WHOLE
from ilpbridge.learn import listing as li
from ilpbridge.learn import refinement as r
from ilpbridge.learn.dominance import GIVES, N_NEGATIVES, N_POSITIVES, N_VARIABLES, SIZE
from ilpbridge.learn.listing import Aim, Listing, is_outdone
from ilpbridge.learn.programs.bindings import (
    bind,
    has_twin_variables,
    idle_variables,
    rearrange,
    takes_any_order,
)
from ilpbridge.learn.programs.growth import Universe, begin, fingerprint, fits, stand_at
from ilpbridge.learn.programs.ranks import Ranks
from ilpbridge.learn.refinement import Walk
from ilpbridge.learn.scores import Criteria
from ilpbridge.memory import room

# The columns of `Tree.nodes`. A node is wide if its path leads through too many bindings.
# It waits if some literal lacks an input.
_PARENT, _LITERAL, _N_POSITIVES, _IS_WIDE, _WAITS = range(5)
# The fields of `Tree.state`. MET_ says that the limit of that name turned a part away.
N_NODES, NEXT, MET_MAX_VARS, MET_MAX_BODY = range(4)
_FORM, _BINDINGS, _COVERAGE = range(3)
_IS_RARE = keys.FIRST  # in the entry for a form: it covers too few positives
_FEW_BINDINGS = 50  # for each positive; with more, one part is quicker joined than bound
_MAX_BYTES = 512 << 20


class Tree(NamedTuple):
    """The parts kept, by level. Node 0 is the empty body."""

    nodes: IntRows
    barren: LongRows  # for each expanded node, a bit for each literal that is no use below it
    turns: Longs  # the literals, with those over the same variables together, to share a sifting
    ranks: Ranks
    seen: Ints
    key: Ints
    path: Ints
    orders: IntRows  # in which the node at hand is bound, and its child
    covered: Bits  # by the node at hand
    children: Children  # some of its new ones
    forms: Ints  # and their entries in `seen`
    state: Longs


def new_tree(universe: Universe, ranks: Ranks, n_words: int, n_sharing: int) -> Tree:
    width = len(universe.literals) // 64 + 1
    capacity = room(_MAX_BYTES) // (8 * width + 128) // n_sharing + 1
    children = c.new_children(n_words)
    return Tree(
        nodes=np.zeros((capacity, 5), dtype=np.int32),
        barren=np.zeros((capacity, width), dtype=np.int64),
        turns=np.argsort(universe.uses, kind="stable"),
        ranks=ranks,
        seen=keys.new_keys(20 * capacity),
        key=np.zeros(2, dtype=np.int32),
        path=np.zeros(MAX_BODY, dtype=np.int32),
        orders=np.zeros((2, MAX_BODY + 1), dtype=np.int32),
        covered=np.zeros(n_words, dtype=np.int64),
        children=children,
        forms=np.zeros_like(children.literals),
        state=np.array([1, 0, 0, 0]),
    )


@kernel
def _meet(tree: Tree, meter: Longs, kind: int, digest: int) -> int:
    """Where this thing's entry in `seen` is; complemented if it is new."""
    digest = mix(kind, digest)
    tree.key[0], tree.key[1] = digest, digest >> 32
    offset = find(tree.seen, tree.key, 2)
    if offset:
        return offset
    offset = add(tree.seen, tree.key, 2, 0, 0)
    if offset == 0:
        meter[HALT] = FULL
    return ~offset


@inlined
def _is_first(tree: Tree, meter: Longs, kind: int, digest: int) -> bool:
    return _meet(tree, meter, kind, digest) < 0


@inlined
def _keep(
    tree: Tree, meter: Longs, parent: int, literal: int, n_positives: int, waits: bool
) -> None:
    if tree.state[N_NODES] == len(tree.nodes):
        meter[HALT] = FULL
    else:
        row = tree.nodes[tree.state[N_NODES]]
        row[_PARENT], row[_LITERAL], row[_N_POSITIVES] = parent, literal, n_positives
        row[_IS_WIDE], row[_WAITS] = tree.nodes[parent, _IS_WIDE], waits
        tree.state[N_NODES] += 1


@kernel
def _awaited(walk: Walk, universe: Universe, depth: int) -> int:
    """For each mode of the last literal that waits, the first input that nothing binds yet.

    In a legal order, the literal that first binds that input comes before this one, and so
    before all that wait. It is not in the body, and may as well come next.
    """
    member = depth - 1
    while walk.steps[depth, r.CALLED] >> member & 1:
        member -= 1
    literal, awaited = universe.literals[walk.steps[member + 1, r.LITERAL]], 0
    about = walk.relations[literal[0]]
    for mode in range(about[FIRST_MODE], about[FIRST_MODE] + about[N_MODES]):
        slot = 0
        while not walk.inputs[mode, slot] or walk.bound[literal[1 + slot]]:
            slot += 1
        awaited |= 1 << literal[1 + slot]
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
        _keep(tree, meter, node, index, p, False)


@inlined
def _stays_rare(
    prover: Prover, walk: Walk, universe: Universe, depth: int, index: int, used: int
) -> bool:
    """Binding more of a relation's arguments only loses answers. Not so with a cut or `\\+`."""
    is_pure = prover.tables.relations[universe.literals[index, 0], KIND] == WHOLE
    is_test = (universe.uses[index] & ~used) >> len(walk.outputs) == 0
    return bool(walk.steps[depth, r.N_CALLED] == depth and (is_pure or is_test))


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
    has_rows: bool,
    child: int,
) -> bool:
    """Score the new child where the walk stands. False if its literal is barren."""
    prover, order, covered = engine.prover, walk.order[: depth + 1], batch.covered
    meter = prover.meter
    index, least = walk.steps[depth + 1, r.LITERAL], aim.least[depth + 1]
    holds, width = used | universe.uses[index], len(walk.outputs)
    is_direct = walk.steps[depth, r.N_CALLED] == depth
    own = tree.orders[1, : depth + 1]
    for step in range(depth + 1):
        own[step] = tree.orders[0, step] if is_direct and step < depth else order[step]
    n_own, is_rearranged = len(own), not has_rows and takes_any_order(prover, universe, own)
    if is_rearranged:
        n_own = rearrange(prover, batch, universe, own, least, _FEW_BINDINGS * criteria.n_positives)
    level, is_batched = batch.levels[n_own], n_own > 0
    if is_batched and not (
        is_direct and has_rows and c.take(batch, tree.children, child, depth, least)
    ):
        bound, last = bind(prover, batch, universe, own[: n_own - 1]), own[n_own - 1]
        is_batched = b.extend(
            prover, batch, n_own - 1, universe.literals[last], bound, least, False
        )
    if not is_batched:
        spend(meter, 100 * depth)
        intersect(tree.covered, aim.live, covered)
        cover_body(engine, universe.literals, order, covered, covered)
    p = level[b.N_POSITIVES] if is_batched else count_both(covered, aim.live)
    if p < least:
        tree.seen[tree.forms[child] + _IS_RARE] = 1
        return not _stays_rare(prover, walk, universe, depth, index, used)
    if is_batched:
        # A test that rules out no binding of a negative can be dropped from any refinement.
        if is_direct and holds == used and not is_rearranged and level[b.N_LOST] == 0:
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
        b.spread(batch, meter, covered)
    else:
        cover_body(engine, universe.literals, order, tree.covered, covered)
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


@kernel
def _bind_node(
    prover: Prover, batch: Batch, universe: Universe, node: Ints, called: Ints, own: Ints
) -> None:
    """Bind the literals `called`, in that order if it will do. `own` is the order taken."""
    for step in range(len(called)):
        own[step] = called[step]
    if not node[_IS_WIDE]:
        bind(prover, batch, universe, own)
        node[_IS_WIDE] = batch.levels[len(own), b.N_ROWS] < 0
    if node[_IS_WIDE] and takes_any_order(prover, universe, own):
        rearrange(prover, batch, universe, own, 0, len(batch.rows))
    bind(prover, batch, universe, own)


@inlined
def _next_sibling(tree: Tree, node: int, end: int, least: int) -> int:
    """The next node's literal, if it will be bound just as this one's was, or -1."""
    nodes, parent, other = tree.nodes, tree.nodes[node, _PARENT], node + 1
    while other < end and nodes[other, _N_POSITIVES] < least:
        other += 1
    if other == end or nodes[other, _PARENT] != parent:
        return -1
    is_odd = nodes[parent, _WAITS] or nodes[other, _WAITS] or nodes[node, _IS_WIDE]
    return -1 if is_odd else nodes[other, _LITERAL]


@late_entry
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
    meter, literals, covered = engine.prover.meter, universe.literals, tree.covered
    width, standing, rank, is_bound = len(walk.outputs), 0, -1, False
    ranks = tree.ranks
    begin(walk, universe)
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
        own_rank = ranks.of_literals[tree.path[0]] if depth else len(ranks.leaders) - 1
        if own_rank != rank:
            rank = own_rank
            b.start(batch, engine.prover.slots, ranks.leaders[rank], aim.live)
        called = walk.order[: walk.steps[depth, r.N_CALLED]]
        own, level = tree.orders[0, : len(called)], batch.levels[len(called)]
        _bind_node(engine.prover, batch, universe, tree.nodes[node], called, own)
        has_rows = level[b.N_ROWS] >= 0
        if not has_rows:
            cover_body(engine, literals, called, aim.examples, covered)
        else:
            if not is_bound:
                for word in range(len(covered)):
                    covered[word] = 0
                for example in batch.rows[level[b.START] : level[b.START] + level[b.N_ROWS], -1]:
                    covered[example >> 6] |= 1 << (example & 63)
            is_bound = False
            b.spread(batch, meter, covered)
            if len(called) == depth and has_twin_variables(batch, universe, depth, used, width):
                continue
        p = count_both(covered, aim.live)
        if p < aim.least[depth + 1] or is_outdone(criteria, aim, meter, covered, p, depth + 1):
            continue
        barren = tree.barren[node]
        copy(tree.barren[tree.nodes[node, _PARENT]], barren)
        if depth:
            barren[tree.path[depth - 1] >> 6] |= 1 << (tree.path[depth - 1] & 63)
        wanted = used & linking if depth else universe.head
        if len(called) < depth:
            wanted = _awaited(walk, universe, depth)
        else:
            wanted = idle_variables(engine.prover, batch, universe, own, used) or wanted
        spend(meter, len(literals) // 4)
        if popcount(used >> width) == len(universe.types) - width:
            tree.state[MET_MAX_VARS] = 1
        chosen, n_new, turn = tree.children.literals, 0, 0
        most = c.most_children(tree.children, level[b.N_ROWS])
        sibling, before = -1, universe.head
        if depth > 1:
            sibling = _next_sibling(tree, node, end, aim.least[depth + 1])
            for index in tree.path[: depth - 1]:
                before |= universe.uses[index]
        while turn < len(tree.turns):
            while turn < len(tree.turns) and n_new < most:
                index, turn = tree.turns[turn], turn + 1
                if not universe.uses[index] & wanted or contains(barren, index):
                    continue
                if ranks.of_literals[index] > rank or not fits(universe, index, used, width):
                    continue
                if r.push(walk, literals, depth, index):
                    spend(meter, 30 * depth)
                    digest = fingerprint(engine, literals, walk.order[: depth + 1])
                    form = _meet(tree, meter, _FORM, digest)
                    if form < 0:
                        chosen[n_new], tree.forms[n_new], n_new = index, ~form, n_new + 1
                    elif tree.seen[form + _IS_RARE]:
                        is_barren = _stays_rare(engine.prover, walk, universe, depth, index, used)
                        barren[index >> 6] |= is_barren << (index & 63)
                elif depth + 1 < criteria.max_body and _helps(walk, universe, depth, wanted):
                    _keep(tree, meter, node, index, p, True)
                r.pop(walk, literals, depth + 1)
            if n_new and has_rows and len(called) == depth:
                asked = c.Asked(depth, used | universe.head, aim.least[depth + 1], sibling, before)
                sibling = -1
                c.describe(
                    engine.prover, batch, tree.children, literals, universe.uses, n_new, asked
                )
            for child, index in enumerate(chosen[:n_new]):
                r.push(walk, literals, depth, index)
                if not meter[HALT] and not _try(
                    engine,
                    walk,
                    batch,
                    tree,
                    listing,
                    universe,
                    criteria,
                    aim,
                    node,
                    depth,
                    used,
                    has_rows,
                    child,
                ):
                    barren[index >> 6] |= 1 << (index & 63)
                r.pop(walk, literals, depth + 1)
            n_new = 0
        is_bound = c.take_sibling(batch, tree.children, depth, covered)
