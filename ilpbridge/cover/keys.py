"""A hash table from integer sequences to two integers, held in one array.

The array is a header, the slots, and then the entries. An entry is two values,
the key's length and the key, and is known by its offset. The slots in use double
as entries come, so memory that is never needed is never touched.
"""

import numpy as np

from ilpbridge.cover.jit import Ints, LongRows, Longs, entry, inlined, kernel, shared

_MASK, _TOP, _COUNT, _START, _SLOTS = range(5)
FIRST, SECOND, LENGTH, KEY = range(4)
_INITIAL_SLOTS = 1024


def new_keys(capacity: int) -> Ints:
    """A table with room for about `capacity` integers of entries."""
    n_slots = max(_INITIAL_SLOTS, 1 << (capacity // 3).bit_length())
    keys = np.zeros(min(_SLOTS + n_slots + capacity, 2**31 - 1), dtype=np.int32)
    keys[_START] = _SLOTS + n_slots
    clear(keys)
    return keys


def clear(keys: Ints) -> None:
    keys[_SLOTS : _SLOTS + keys[_MASK] + 1] = 0
    keys[_MASK], keys[_TOP], keys[_COUNT] = _INITIAL_SLOTS - 1, keys[_START], 0


def fullness(keys: Ints) -> float:
    return float((keys[_TOP] - keys[_START]) / (len(keys) - keys[_START]))


def key_at(keys: Ints, offset: int) -> list[int]:
    return keys[offset + KEY : offset + KEY + keys[offset + LENGTH]].tolist()


@inlined
def mix(state: int, value: int) -> int:
    """Hash one more value. Searches take equal hashes for equal things, so it must mix fully."""
    state = (state * 0x2545F4914F6CDD1D + value + 0x632BE59BD9B4E019) * -0x61C8864680B583EB
    state = (state ^ (state >> 32 & 0xFFFFFFFF)) * -0x40A7B892E31B1A47
    return state ^ (state >> 29 & 0x7FFFFFFFF)


@shared
def mix_all(values: Ints | Longs) -> int:
    digest = 0
    for value in values:
        digest = mix(digest, value)
    return digest


def row_hashes(rows: Ints | Longs) -> Longs:
    digests = np.zeros(len(rows), dtype=np.int64)
    _hash_rows(np.ascontiguousarray(rows, dtype=np.int64), digests)
    return digests


@entry
def _hash_rows(rows: LongRows, digests: Longs) -> None:
    for row in range(len(rows)):
        digests[row] = mix_all(rows[row])


@inlined
def _hash(source: Ints, start: int, length: int) -> int:
    state = length
    for position in range(start, start + length):
        state = (state + source[position]) * -7046029254386353131
    return state >> 32


@inlined
def find(keys: Ints, key: Ints, length: int) -> int:
    """The offset of the entry for `key[:length]`, or 0."""
    mask = keys[_MASK]
    slot = _hash(key, 0, length) & mask
    while True:
        offset = keys[_SLOTS + slot]
        if offset == 0:
            return 0
        if keys[offset + LENGTH] == length:
            same = 0
            while same < length and keys[offset + KEY + same] == key[same]:
                same += 1
            if same == length:
                return offset
        slot = (slot + 1) & mask


@inlined
def _place(keys: Ints, offset: int) -> None:
    slot = _hash(keys, offset + KEY, keys[offset + LENGTH]) & keys[_MASK]
    while keys[_SLOTS + slot]:
        slot = (slot + 1) & keys[_MASK]
    keys[_SLOTS + slot] = offset


@kernel
def add(keys: Ints, key: Ints, length: int, first: int, second: int) -> int:
    """Add a key that is not there. Returns its offset, or 0 if the table is full."""
    offset = keys[_TOP]
    if offset + KEY + length > len(keys):
        return 0
    if 2 * keys[_COUNT] > keys[_MASK]:
        n_slots = 2 * (keys[_MASK] + 1)
        if _SLOTS + n_slots > keys[_START]:
            return 0
        keys[_MASK] = n_slots - 1
        for slot in range(n_slots):
            keys[_SLOTS + slot] = 0
        older = keys[_START]
        while older < offset:
            _place(keys, older)
            older += KEY + keys[older + LENGTH]
    keys[offset + FIRST], keys[offset + SECOND], keys[offset + LENGTH] = first, second, length
    for position in range(length):
        keys[offset + KEY + position] = key[position]
    keys[_TOP] += KEY + length
    keys[_COUNT] += 1
    _place(keys, offset)
    return offset
