"""Whether JSON from a stored file has the form that we gave it."""

from typing import Any


def fits(value: Any, shape: Any) -> bool:
    """A list of one shape stands for any number of them, and `...` for any key."""
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(each, shape[0]) for each in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    shapes = dict.fromkeys(value, shape[...]) if ... in shape else shape
    return all(fits(value.get(key), own) for key, own in shapes.items())
