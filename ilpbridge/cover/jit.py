"""How kernels are declared, compiled and cached.

Kernels run without numba's reference counting, which would otherwise cost more
than their work. So they allocate nothing: Python hands them every array.
"""

import functools
import hashlib
import importlib
import inspect
import os
import pickle
import pkgutil
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from ilpbridge.clock import Clock

Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
IntRows = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
Longs = Annotated[NDArray[np.int64], numba.int64[::1]]
LongRows = Annotated[NDArray[np.int64], numba.int64[:, ::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[::1]]
FloatRows = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
SingleRows = Annotated[NDArray[np.float32], numba.float32[:, ::1]]

Function = TypeVar("Function", bound=Callable[..., Any])
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean, None: numba.void}
_KEPT_CACHES = 4
_registered: list[tuple[Any, bool]] = []
_late: set[Any] = set()
_lock = threading.Lock()
_loaded = threading.Event()


def _register(function: Function, is_entry: bool, **options: bool) -> Function:
    dispatcher = numba.njit(_nrt=False, no_cfunc_wrapper=True, error_model="numpy", **options)
    _registered.append((dispatcher(function), is_entry))
    return _registered[-1][0]


def entry(function: Function) -> Function:
    """A kernel that Python calls."""
    return _register(function, True)


def late_entry(function: Function) -> Function:
    """An entry that most runs never call, so it is read from the cache only on its first call."""
    _late.add(dispatcher := entry(function))
    return dispatcher


def kernel(function: Function) -> Function:
    """A kernel that only other kernels call."""
    return _register(function, False, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A kernel so small that passing its arrays would cost more than its work."""
    return _register(function, False, no_cpython_wrapper=True, forceinline=True)


def shared(function: Callable[..., Any]) -> Callable[..., Any]:
    """A small function that kernels inline, and that Python runs as it is, also on arrays."""
    return register_jitable(_nrt=False, forceinline=True)(function)


def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if get_origin(annotation) is tuple:
        return numba.types.BaseTuple.from_types(list(map(_numba_type, get_args(annotation))))
    if hasattr(annotation, "_fields"):
        members = [_numba_type(member) for member in annotation.__annotations__.values()]
        return numba.types.BaseTuple.from_types(members, annotation)
    return get_args(annotation)[1]


def load_kernels(on_compile: Callable[[], None], clock: Clock) -> None:
    """Make every declared kernel ready to call, from the cache if it is there.

    Each has the one signature that its annotations give, which keeps numba from
    compiling a copy for every constant argument.
    """
    with _lock:
        if _loaded.is_set():
            return
        _declare_all()
        folder = _cache_folder()
        if (folder / "complete").exists():
            os.utime(folder)  # the caches kept are those last used
            _compile([each for each in _registered if each[1] and each[0] not in _late], folder)
            for dispatcher in _late:
                dispatcher._compile_for_args = functools.partial(_load_late, dispatcher, folder)
            _loaded.set()
            return
        on_compile()
        with clock.paused():
            _compile(_registered, folder)
        _loaded.set()
        (folder / "complete").touch()
        for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_CACHES]:
            shutil.rmtree(old, ignore_errors=True)


def _declare_all() -> None:
    """So that every process names the same cache, whatever it has imported."""
    learners = importlib.import_module("ilpbridge.learn")
    for module in pkgutil.walk_packages(learners.__path__, "ilpbridge.learn."):
        importlib.import_module(module.name)


def _load_late(dispatcher: Any, folder: Path, *_: object) -> Any:
    """numba calls this for want of a compiled kernel, and then calls what it returns."""
    with _lock:
        _compile([(dispatcher, True)], folder)
    return dispatcher


class _QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports its whole compiler, which takes longer than many a search."""
        try:
            return self._load_overload(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.flush()  # a damaged cache is rebuilt
            return None


def _compile(kernels: list[tuple[Any, bool]], folder: Path) -> None:
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        for dispatcher, is_entry in kernels:
            if dispatcher.signatures:
                continue
            if is_entry:
                dispatcher._cache = _QuickCache(dispatcher.py_func)
            signature = inspect.signature(dispatcher.py_func)
            arguments = [_numba_type(each.annotation) for each in signature.parameters.values()]
            dispatcher.compile(_numba_type(signature.return_annotation)(*arguments))
            dispatcher.disable_compile()
    finally:
        numba.config.CACHE_DIR = users_folder


def _cache_folder() -> Path:
    """numba notices a change only to a kernel's own file, so the folder is named for them all."""
    sources = sorted({__file__, *(inspect.getfile(each.py_func) for each, _ in _registered)})
    machine = (sys.version, numba.__version__, llvmlite.binding.get_host_cpu_features().flatten())
    stamp = repr((machine, [(source, os.stat(source).st_mtime_ns) for source in sources]))
    name = hashlib.sha256(stamp.encode()).hexdigest()[:16]
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    folder = home / "ilpbridge" / "kernels" / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # A fixed name in a shared folder would let another user plant code in it.
        folder = Path(_scratch().name) / name
        folder.mkdir(exist_ok=True)
    return folder


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="ilpbridge-")


def _word_intrinsic(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def declare(_context: Any, word: Any) -> Any:
        return numba.int64(numba.int64), lambda _c, builder, _s, args: emit(builder, args[0])

    return intrinsic(declare)


_ZERO_IS_DEFINED = ir.Constant(ir.IntType(1), 0)
popcount = _word_intrinsic(lambda builder, word: builder.ctpop(word))
trailing_zeros = _word_intrinsic(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
leading_zeros = _word_intrinsic(lambda builder, word: builder.ctlz(word, _ZERO_IS_DEFINED))


def _call_address(_context: Any, address: Any, first: Any, second: Any) -> Any:
    """Call `void f(int64, int64)`. A kernel that took a ctypes function could not be cached."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 2).as_pointer()
        builder.call(builder.inttoptr(args[0], pointer), args[1:])

    return numba.void(numba.int64, numba.int64, numba.int64), emit


call_address: Callable[[int, int, int], None] = intrinsic(_call_address)
