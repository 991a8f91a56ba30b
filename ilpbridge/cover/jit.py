"""How kernels are declared, compiled and cached.

Kernels run without numba's reference counting, which would otherwise cost more
than their work. So they allocate nothing: Python hands them every array.
"""

import contextlib
import fcntl
import functools
import hashlib
import importlib
import inspect
import os
import pickle
import pkgutil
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
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from ilpbridge import __version__
from ilpbridge.clock import Clock, deferring_interrupt
from ilpbridge.cover.fingerprints import fingerprint, named_by
from ilpbridge.diagnostics import InputError
from ilpbridge.files import Scratch, cache_home, trim_cache, write_atomically

Ints = Annotated[NDArray[np.int32], numba.int32[::1]]
IntRows = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
Longs = Annotated[NDArray[np.int64], numba.int64[::1]]
LongRows = Annotated[NDArray[np.int64], numba.int64[:, ::1]]
Floats = Annotated[NDArray[np.float64], numba.float64[::1]]
FloatRows = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
SingleRows = Annotated[NDArray[np.float32], numba.float32[:, ::1]]

Function = TypeVar("Function", bound=Callable[..., Any])
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean, None: numba.void}
_CACHE_BYTES = 100_000_000
_entries: list[Any] = []
_late: set[Any] = set()
_lock = threading.Lock()
_loaded = threading.Event()


def _declared(function: Function, **options: bool) -> Function:
    return numba.njit(_nrt=False, no_cfunc_wrapper=True, error_model="numpy", **options)(function)


def entry(function: Function) -> Function:
    """A kernel that Python calls. Other threads run meanwhile."""
    _entries.append(dispatcher := _declared(function, nogil=True))
    return dispatcher


def late_entry(function: Function) -> Function:
    """An entry that many runs never call, so it is read from the cache only on its first call."""
    _late.add(dispatcher := entry(function))
    return dispatcher


def kernel(function: Function) -> Function:
    """A kernel that only other kernels call."""
    return _declared(function, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A kernel so small that passing its arrays would cost more than its work."""
    return _declared(function, no_cpython_wrapper=True, forceinline=True)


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
        folder, machine = _cache_folder(), _machine()
        for each in _entries:
            each._cache = _Cache(each, folder / f"{machine}-{fingerprint(each)}")
        if not all(each._cache.file.exists() for each in _entries):
            on_compile()
            with clock.paused():
                _fill_cache(folder)
        for each in _entries:
            if each in _late and not each.signatures:
                each._compile_for_args = functools.partial(_load_late, each)
            else:
                _make_ready(each)
        _loaded.set()


def _declare_all() -> None:
    """So that the first run compiles them all, whatever it has imported."""
    learners = importlib.import_module("ilpbridge.learn")
    for module in pkgutil.walk_packages(learners.__path__, "ilpbridge.learn."):
        importlib.import_module(module.name)


def _fill_cache(folder: Path) -> None:
    """Another process that needs them waits for this one."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # not every file system has locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        for each in _entries:
            _make_ready(each)
            with contextlib.suppress(OSError):
                os.utime(each._cache.file)
        trim_cache(folder, _CACHE_BYTES)
    finally:
        os.close(descriptor)


def _load_late(dispatcher: Any, *_: object) -> Any:
    """numba calls this for want of a compiled kernel, and then calls what it returns."""
    with _lock:
        _make_ready(dispatcher)
    return dispatcher


def _make_ready(dispatcher: Any) -> None:
    if dispatcher.signatures:
        return
    if not isinstance(dispatcher._cache, _Cache):
        _ready_callees(dispatcher)
    signature = inspect.signature(dispatcher.py_func)
    arguments = [_numba_type(each.annotation) for each in signature.parameters.values()]
    dispatcher.compile(_numba_type(signature.return_annotation)(*arguments))
    dispatcher.disable_compile()


def _ready_callees(function: Any) -> None:
    for each in named_by(getattr(function, "py_func", function)):
        if isinstance(each, Dispatcher) and each is not function:
            _make_ready(each)
        elif inspect.isfunction(each):
            _ready_callees(each)


class _Cache(NullCache):  # type: ignore[misc]
    """numba's own first imports its whole compiler, which takes longer than many a search."""

    def __init__(self, dispatcher: Any, file: Path) -> None:
        self._dispatcher, self.file = dispatcher, file

    def load_overload(self, _signature: Any, context: Any) -> Any:
        try:
            with deferring_interrupt():
                return CompileResult._rebuild(context, *pickle.loads(self.file.read_bytes()))
        except (OSError, EOFError, pickle.UnpicklingError):
            _ready_callees(self._dispatcher)
            return None

    def save_overload(self, _signature: Any, compiled: Any) -> None:
        with contextlib.suppress(InputError):
            write_atomically(self.file, serialize.dumps(compiled._reduce()))


def _machine() -> str:
    features = llvmlite.binding.get_host_cpu_features().flatten()
    stamp = (__version__, sys.version, numba.__version__, features)
    return hashlib.sha256(repr(stamp).encode()).hexdigest()[:12]


def _cache_folder() -> Path:
    folder = cache_home() / "kernels"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # A fixed name in a shared folder would let another user plant code in it.
        return _scratch().path
    return folder


_scratch = functools.cache(Scratch)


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
