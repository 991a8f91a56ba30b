"""Refinement in a space that holds every literal over a few numbered variables.

Such a space holds each body under many numberings. So a literal fits only if its
new variables are the next unused numbers, in order, and bodies are told apart by
their canonical forms.
"""

from typing import NamedTuple

from ilpbridge.cover.canonical import canonicalise
from ilpbridge.cover.jit import IntRows, Ints, Longs, entry, inlined, kernel, popcount
from ilpbridge.cover.keys import mix_all
from ilpbridge.cover.parts import Engine, write_code
from ilpbridge.learn import refinement as r
from ilpbridge.learn.refinement import Walk

UNTYPED = -1


class Universe(NamedTuple):
    literals: IntRows  # as `Coverage.encode` writes them
    uses: Longs  # for each literal, a bit for each of its variables
    slot_types: IntRows  # for each relation
    head_types: Ints  # for each variable; UNTYPED for the body's
    types: Ints  # scratch: the same, for the body at hand
    head: int  # a bit for each head variable
    needs: int  # and for each that a body must hold
    max_variables: int  # besides the head's
    mergeable: int  # a bit for each type of which no literal holds one value twice


@kernel
def stand_at(walk: Walk, universe: Universe, depth: int, body: Ints) -> int:
    """Move from a body of `depth` literals to this one. Returns a bit for each of its variables."""
    r.retrace(walk, universe.literals, depth, body, False)
    used = 0
    for variable in range(len(universe.types)):
        universe.types[variable] = universe.head_types[variable]
    for index in body:
        literal = universe.literals[index]
        used |= universe.uses[index]
        for slot in range(len(literal) - 1):
            if literal[1 + slot] >= 0 and universe.slot_types[literal[0], slot] != UNTYPED:
                universe.types[literal[1 + slot]] = universe.slot_types[literal[0], slot]
    return used


@entry
def begin(walk: Walk, universe: Universe) -> None:
    """Stand at the empty body, with every literal queued at its own index."""
    r.begin(walk, universe.literals)
    for index in range(len(universe.literals)):
        r.enqueue(walk, 0, index)


@inlined
def fits(universe: Universe, index: int, used: int, n_columns: int) -> bool:
    literal, types = universe.literals[index], universe.types
    next_new = n_columns + popcount(used >> n_columns)
    for slot in range(len(literal) - 1):
        arg = literal[1 + slot]
        if arg > next_new:
            return False
        if arg == next_new:
            next_new += 1
        elif arg >= 0 and types[arg] != UNTYPED:
            wanted = universe.slot_types[literal[0], slot]
            if wanted != UNTYPED and wanted != types[arg]:
                return False
    return True


@kernel
def fingerprint(engine: Engine, literals: IntRows, order: Ints) -> int:
    """A hash of the canonical form of a callable body."""
    tables, length = engine.prover.tables, write_code(engine, literals, order, -1)
    code, canonical = engine.code[:length], engine.canonical
    canonicalise(engine.scratch, tables.relations, tables.inputs, engine.outputs, code, canonical)
    return mix_all(canonical[:length])


@entry
def children(
    engine: Engine, walk: Walk, universe: Universe, body: Ints, found: Ints, digests: Longs
) -> int:
    """List the literals that can be called after a body, and the fingerprint with each.

    The walk must stand at the empty body, and is left there.
    """
    depth, n_found = len(body), 0
    used = stand_at(walk, universe, 0, body)
    for index in range(len(universe.literals)):
        is_new = fits(universe, index, used, len(walk.outputs))
        for held in body:
            is_new &= held != index
        if is_new:
            if r.push(walk, universe.literals, depth, index):
                found[n_found] = index
                digests[n_found] = fingerprint(engine, universe.literals, walk.order[: depth + 1])
                n_found += 1
            r.pop(walk, universe.literals, depth + 1)
    r.retrace(walk, universe.literals, depth, body[:0], False)
    return n_found
