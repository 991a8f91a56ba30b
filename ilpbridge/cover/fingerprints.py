"""What a kernel's machine code depends on.

numba compiles in every kernel and constant that a kernel names, but notices a change only to
the kernel's own file.
"""

import functools
import hashlib
import inspect
from types import CodeType, ModuleType
from typing import Any, get_args

import numpy as np


def named_by(function: Any) -> list[Any]:
    """Its globals, and what it takes from those that are modules of ours."""
    names, scopes = _names(function.__code__), [function.__globals__]
    for module in map(function.__globals__.get, names):
        if isinstance(module, ModuleType) and module.__name__.startswith("ilpbridge."):
            scopes.append(vars(module))
    return [scope[name] for scope in scopes for name in names if name in scope]


def _names(code: CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]


@functools.cache
def fingerprint(kernel: Any) -> str:
    function = getattr(kernel, "py_func", kernel)
    parts = (
        function.__module__,
        function.__code__,
        repr(getattr(kernel, "targetoptions", None)),
        *function.__annotations__.values(),
        *(each for each in named_by(function) if each is not kernel),
    )
    return hashlib.sha256(_described(parts).encode()).hexdigest()[:24]


def _described(value: Any) -> str:
    if isinstance(value, int | float | str | None):
        return repr(value)
    if isinstance(value, tuple):
        return f"({','.join(map(_described, value))})"
    if isinstance(value, CodeType):
        return _described((value.co_name, value.co_code.hex(), value.co_names, value.co_consts))
    if isinstance(value, np.ndarray | np.generic):
        return _described((value.dtype.str, value.shape, value.tobytes().hex()))
    if isinstance(value, type) and hasattr(value, "_fields"):
        return _record(value)
    if inspect.isfunction(getattr(value, "py_func", value)):
        return fingerprint(value)
    if hasattr(value, "_defn"):  # an intrinsic
        closure = [cell.cell_contents for cell in value._defn.__closure__ or ()]
        return _described((value._defn, *closure))
    if hasattr(value, "__metadata__"):
        return " ".join(map(str, value.__metadata__))
    return _described((getattr(value, "__name__", None), get_args(value)))


@functools.cache
def _record(kind: Any) -> str:
    return _described((kind.__module__, kind.__name__, *kind.__annotations__.items()))
