"""What lets several threads run one kernel: a lane of scratch memory for each, and atomic cells.

Lane 0 is for serial code. A field or parameter that is annotated `Own` has a copy for each
lane, so it must come from `own_zeros`, and must reach `task` whole.
"""

import math
import os
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ilpbridge.memory import room

MOST_THREADS = min(room(16), os.cpu_count() or 1)  # `ulimit -v` counts even unused lanes
_STACK_CELLS = 1024
_GAP = 128  # bytes between two lanes' copies, so that they share no cache line
_LONG = ir.IntType(64)
_TASK = ir.FunctionType(ir.VoidType(), [_LONG] * 4)

Array = TypeVar("Array")
Own = Annotated[Array, "own"]
Task = tuple[int, int]


def all_lanes(shape: tuple[int, ...], kind: type[np.generic]) -> list[Any]:
    """Zeros for each lane. A lane that is never used takes no memory."""
    size = math.prod(shape)
    rows = np.zeros((1 + MOST_THREADS, size + _GAP // np.dtype(kind).itemsize), dtype=kind)
    return [row[:size].reshape(shape) for row in rows]


def own_zeros(kind: type[np.generic], *shape: int) -> Any:
    return all_lanes(shape, kind)[0]


def _on_lane(context: Any, builder: Any, annotation: Any, kind: Any, value: Any, lane: Any) -> Any:
    if hasattr(annotation, "_fields"):
        for place, member in enumerate(annotation.__annotations__.values()):
            field = builder.extract_value(value, place)
            field = _on_lane(context, builder, member, kind[place], field, lane)
            value = builder.insert_value(value, field, place)
    elif "own" in getattr(annotation, "__metadata__", ()):
        array = context.make_array(kind)(context, builder, value)
        stride = builder.add(builder.mul(array.nitems, array.itemsize), _LONG(_GAP))
        array.data = cgutils.pointer_add(builder, array.data, builder.mul(lane, stride))
        value = array._getvalue()
    return value


def _task(_context: Any, kernel: Any, _args: Any) -> Any:
    """`kernel(start, end, *args)` as two addresses, which hold until the caller returns."""
    (compiled,) = kernel.dispatcher.overloads.values()
    annotations = list(kernel.dispatcher.py_func.__annotations__.values())[2:-1]
    kinds = numba.types.Tuple(compiled.signature.args[2:])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([compiled.library])
        function = ir.Function(builder.module, _TASK, builder.module.get_unique_name("task"))
        function.linkage = "internal"
        inner = ir.IRBuilder(function.append_basic_block())
        address, lane, start, end = function.args
        held = inner.load(inner.inttoptr(address, args[1].type.as_pointer()))
        parts = zip(annotations, kinds, cgutils.unpack_tuple(inner, held), strict=True)
        own = [start, end, *(_on_lane(context, inner, *each, lane) for each in parts)]
        context.call_internal_no_propagate(inner, compiled.fndesc, compiled.signature, own)
        inner.ret_void()
        pointers = (function, cgutils.alloca_once_value(builder, args[1]))
        addresses = [builder.ptrtoint(each, _LONG) for each in pointers]
        return context.make_tuple(builder, signature.return_type, addresses)

    return numba.types.UniTuple(numba.int64, 2)(kernel, kinds), emit


def _run(_context: Any, _task: Any, _lane: Any, _start: Any, _end: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        function, held = cgutils.unpack_tuple(builder, args[0])
        builder.call(builder.inttoptr(function, _TASK.as_pointer()), [held, *args[1:]])

    return numba.void(numba.types.UniTuple(numba.int64, 2), *[numba.int64] * 3), emit


def _atomic(operation: str) -> Callable[[Any, int, int], int]:
    """Change `cells[place]` by a value at one stroke, and return what it held before."""

    def declare(_context: Any, cells: Any, _place: Any, _value: Any) -> Any:
        def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            first = context.make_array(cells)(context, builder, args[0]).data
            return builder.atomic_rmw(operation, builder.gep(first, [args[1]]), args[2], "seq_cst")

        return numba.int64(cells, numba.int64, numba.int64), emit

    return intrinsic(declare)


def _read(_context: Any, cells: Any, _place: Any) -> Any:
    """A cell that other threads change."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = context.make_array(cells)(context, builder, args[0]).data
        return builder.load_atomic(builder.gep(first, [args[1]]), "seq_cst", 8)

    return numba.int64(cells, numba.int64), emit


def _on_stack(_context: Any, _n_rows: Any, _n_columns: Any) -> Any:
    """A table of at most `_STACK_CELLS`. It is not cleared, and lasts until the kernel returns."""

    def emit(context: Any, builder: Any, signature: Any, shape: Any) -> Any:
        table = context.make_array(signature.return_type)(context, builder)
        cells = cgutils.alloca_once(builder, _LONG, size=_STACK_CELLS)
        strides = builder.mul(shape[1], _LONG(8)), _LONG(8)
        context.populate_array(
            table, data=cells, shape=shape, strides=strides, itemsize=8, meminfo=None
        )
        return table._getvalue()

    return numba.int64[:, ::1](numba.int64, numba.int64), emit


task: Callable[[Callable[..., None], tuple[Any, ...]], Task] = intrinsic(_task)
run: Callable[[Task, int, int, int], None] = intrinsic(_run)
on_stack: Callable[[int, int], NDArray[np.int64]] = intrinsic(_on_stack)
add_to, swap = _atomic("add"), _atomic("xchg")
read: Callable[[Any, int], int] = intrinsic(_read)
