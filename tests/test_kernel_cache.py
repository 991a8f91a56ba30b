"""A kernel is compiled again just when its machine code could differ."""

from ilpbridge.cover.fingerprints import fingerprint

SOURCE = """
from typing import NamedTuple
from ilpbridge.cover.jit import Ints, kernel, popcount

STEP, UNUSED = 1, 2

class Pair(NamedTuple):
    left: Ints
    right: Ints

@kernel
def inner(value: int) -> int:
    return popcount(value) + STEP

@kernel
def outer(pair: Pair) -> int:
    return inner(pair.left[0])
"""


def outer_of(source):
    scope = {"__name__": "kernels"}
    exec(source, scope)
    return fingerprint(scope["outer"])


def test_a_fingerprint_follows_callees_constants_and_fields():
    changes = [
        ("= 1, 2", "= 3, 2"),
        ("+ STEP", "- STEP"),
        ("popcount", "trailing_zeros"),
        ("left: Ints\n    right: Ints", "right: Ints\n    left: Ints"),
        ("Ints", "Longs"),
    ]
    found = {outer_of(SOURCE), *(outer_of(SOURCE.replace(*change)) for change in changes)}
    assert len(found) == 1 + len(changes)
    assert outer_of("\n\n" + SOURCE.replace("= 1, 2", "= 1, 4")) == outer_of(SOURCE)
