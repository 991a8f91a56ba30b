"""The cache of parts and their coverage.

Once the head is bound, a body falls into parts that share no variable, and it
covers the examples that all its parts cover. A part has two bitsets, `known` and
`proved`, and is tried only on the examples that a search asks about.
"""

from typing import NamedTuple

from ilpbridge.cover.bits import Bits, copy
from ilpbridge.cover.canonical import Scratch, canonicalise
from ilpbridge.cover.jit import IntRows, Ints, LongRows, Longs, entry, inlined, kernel
from ilpbridge.cover.join import Prover, settle
from ilpbridge.cover.keys import FIRST, KEY, LENGTH, add, find
from ilpbridge.cover.meter import FULL, HALT, WORK
from ilpbridge.cover.tables import ARITY


class Engine(NamedTuple):
    prover: Prover
    outputs: Longs  # for each head column, its own bit if the body must bind it, or 0
    negatives: Bits
    keys: Ints  # from a code, canonical or as met, to its part
    entries: Ints  # each part's canonical entry; part 0 is unused, and counts them
    bits: LongRows  # `known` and `proved`, for each part
    scratch: Scratch
    names: Ints  # all 0 between calls
    code: Ints
    canonical: Ints


@inlined
def code_span(engine: Engine, part: int) -> tuple[int, int]:
    """Where the part's code lies in `engine.keys`."""
    offset = engine.entries[part]
    return offset + KEY, offset + KEY + engine.keys[offset + LENGTH]


@kernel
def _new_code(engine: Engine, length: int) -> int:
    tables, meter, keys = engine.prover.tables, engine.prover.meter, engine.keys
    code, canonical = engine.code[:length], engine.canonical
    canonicalise(engine.scratch, tables.relations, tables.inputs, engine.outputs, code, canonical)
    meter[WORK] += 4 * length
    offset = find(keys, canonical, length)
    if offset == 0:
        part = engine.entries[0] + 1
        offset = add(keys, canonical, length, part, 0) if part < len(engine.entries) else 0
        if offset == 0:
            meter[HALT] = FULL
            return 0
        engine.entries[0], engine.entries[part] = part, offset
        for word in range(engine.bits.shape[1]):
            engine.bits[2 * part, word] = engine.bits[2 * part + 1, word] = 0
    if find(keys, code, length) == 0:
        add(keys, code, length, keys[offset + FIRST], 0)
    return keys[offset + FIRST]


@inlined
def write_code(engine: Engine, literals: IntRows, order: Ints, picked: int) -> int:
    """Put in `engine.code` each `literals[order[k]]` with bit `k` picked. Returns the length."""
    relations, code, names = engine.prover.tables.relations, engine.code, engine.names
    width = len(engine.outputs)
    length, next_name = 0, width + 1
    for k in range(len(order)):
        if picked >> k & 1:
            literal = literals[order[k]]
            code[length] = literal[0]
            for slot in range(1, 1 + relations[literal[0], ARITY]):
                arg = literal[slot]
                if arg >= width:
                    if names[arg] == 0:
                        names[arg] = next_name
                        next_name += 1
                    arg = names[arg] - 1
                code[length + slot] = arg
            length += 1 + relations[literal[0], ARITY]
    for k in range(len(order)):
        for arg in literals[order[k], 1:]:
            if arg >= width:
                names[arg] = 0
    return length


@inlined
def part_of(engine: Engine, literals: IntRows, order: Ints, picked: int) -> int:
    length = write_code(engine, literals, order, picked)
    offset = find(engine.keys, engine.code, length)
    return engine.keys[offset + FIRST] if offset else _new_code(engine, length)


@inlined
def links(outputs: Longs, arg: int) -> bool:
    """Whether sharing `arg` puts two literals in one part.

    A head output does: its value is known, but one literal may need another to bind it.
    """
    return bool(arg >= len(outputs) or (arg >= 0 and outputs[arg]))


@kernel
def component(outputs: Longs, literals: IntRows, order: Ints, member: int) -> int:
    """A bit for each position of `order` in the same part as position `member`."""
    found, visited = 1 << member, 0
    while found != visited:
        for k in range(len(order)):
            if (found & ~visited) >> k & 1:
                visited |= 1 << k
                for arg in literals[order[k], 1:]:
                    if links(outputs, arg):
                        for other in range(len(order)):
                            for others_arg in literals[order[other], 1:]:
                                if others_arg == arg:
                                    found |= 1 << other
    return found


@inlined
def recall(engine: Engine, part: int, mask: Bits, out: Bits) -> None:
    """The examples of `mask` that the part is already known to cover.

    An undecided example counts against the part: a negative is covered, a positive not.
    """
    known, proved = engine.bits[2 * part], engine.bits[2 * part + 1]
    for word in range(len(out)):
        out[word] = mask[word] & proved[word] & (known[word] | engine.negatives[word])


@inlined
def cover(engine: Engine, part: int, mask: Bits, out: Bits) -> None:
    """The examples of `mask` that the part covers. Meaningless if the meter then says HALT."""
    known, proved = engine.bits[2 * part], engine.bits[2 * part + 1]
    untried = 0
    for word in range(len(out)):
        untried |= mask[word] & ~(known[word] | proved[word])
    if untried and part:
        start, end = code_span(engine, part)
        settle(engine.prover, part, engine.keys[start:end], mask, known, proved)
    recall(engine, part, mask, out)


@entry
def cover_body(engine: Engine, literals: IntRows, order: Ints, mask: Bits, out: Bits) -> None:
    copy(mask, out)
    done = 0
    for member in range(len(order)):
        if not done >> member & 1:
            picked = component(engine.outputs, literals, order, member)
            cover(engine, part_of(engine, literals, order, picked), out, out)
            done |= picked
