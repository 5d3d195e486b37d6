"""Asking for memory before a kernel needs it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simulator.core.arrays import Floats, Ints
from simulator.core.jit import helper
from simulator.kernels.lanes import LANES, address

_INT = ir.IntType(32)


def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = address(context, builder, signature.args[0], values[0], signature.args[1], values[1])
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(fetch, [builder.bitcast(start, cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])
    return context.get_dummy_value()


prefetch: Callable[[Any, Any], None] = intrinsic(
    lambda _, array, index: (types.none(array, index), _prefetch)
)
"""Starts to bring `array[index]` into the cache. An index out of bounds does no harm."""


@helper
def prefetch_row(table: Floats | Ints, row: int) -> None:
    for start in range(0, table.shape[1] + LANES - 1, LANES):
        prefetch(table, (row, start))
