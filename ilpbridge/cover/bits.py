"""Sets of examples as bitsets: example `e` is bit `e % 64` of word `e // 64`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ilpbridge.cover.jit import LongRows, Longs, inlined, popcount, shared

Bits = Longs


def pack(flags: NDArray[np.bool_]) -> Bits:
    padded = np.zeros(-(-len(flags) // 64) * 64, dtype=np.bool_)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view(np.int64)


def unpack(bits: Bits) -> NDArray[np.bool_]:
    """Also unpacks each row of a matrix."""
    return np.unpackbits(bits.view(np.uint8), axis=-1, bitorder="little").view(np.bool_)


def from_members(examples: Sequence[int] | NDArray[np.integer], n_words: int) -> Bits:
    flags = np.zeros(64 * n_words, dtype=np.bool_)
    flags[examples] = True
    return pack(flags)


def members(bits: Bits) -> list[int]:
    return np.flatnonzero(unpack(bits)).tolist()


def count(bits: Bits) -> int:
    if len(bits) > 100:  # NumPy is slower to start, and then much quicker
        return int(count_rows(bits[None])[0])
    return int.from_bytes(bits.tobytes()).bit_count()


def count_rows(rows: LongRows) -> Longs:
    return np.bitwise_count(rows.view(np.uint64)).sum(axis=1, dtype=np.int64)


@shared
def contains(bits: Bits, example: int) -> bool:
    return bool(bits[example >> 6] >> (example & 63) & 1)


@inlined
def count_both(first: Bits, second: Bits) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@inlined
def intersect(first: Bits, second: Bits, out: Bits) -> None:
    for word in range(len(out)):
        out[word] = first[word] & second[word]


@inlined
def copy(source: Bits, out: Bits) -> None:
    for word in range(len(out)):
        out[word] = source[word]
