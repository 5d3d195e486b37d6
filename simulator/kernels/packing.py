"""Picking some of 16 values without a branch, for use inside kernels. Nothing here checks bounds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from simulator.core.arrays import Floats, Ints
from simulator.core.jit import helper
from simulator.kernels.lanes import HALF, LANES, Lanes, address, at_least, load, shuffle, store, vector_at

_INT = ir.IntType(32)

_SET_BITS = np.argsort(~np.arange(1 << HALF)[:, None] >> np.arange(HALF) & 1, kind="stable").astype(np.uint8)
"""For each byte, the places of its set bits, and then of the others."""


def _packing(half_of: Callable[..., Any]) -> Any:
    """An intrinsic that appends to `array[count:]` for each set bit, and returns the new count."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, count, source, bits = values
        start = address(context, builder, signature.args[0], array, types.int64, count.type(0))
        table_type = types.Array(types.uint8, 2, "C")
        table = context.make_constant_array(builder, table_type, _SET_BITS)
        for first in (0, HALF):
            byte = builder.and_(builder.lshr(bits, bits.type(first)), bits.type(0xFF))
            row = address(context, builder, table_type, table, types.int64, byte)
            picks = builder.zext(
                builder.load(vector_at(builder, row, _INT(0), HALF), align=1), ir.VectorType(_INT, HALF)
            )
            builder.store(half_of(builder, source, first, picks), vector_at(builder, start, count, HALF), 4)
            count = builder.add(count, builder.ctpop(byte))
        return count

    return intrinsic(
        lambda _, array, count, source, bits: (types.int64(array, types.int64, source, types.int64), generate)
    )


def _picked_lanes(builder: Any, lanes: Any, first: int, picks: Any) -> Any:
    """LLVM turns this into one permutation."""
    picked = half = shuffle(builder, lanes, [*range(first, first + HALF)])
    for lane in map(_INT, range(HALF)):
        value = builder.extract_element(half, builder.extract_element(picks, lane))
        picked = builder.insert_element(picked, value, lane)
    return picked


def _picked_places(builder: Any, start: Any, first: int, picks: Any) -> Any:
    offset = builder.add(builder.trunc(start, _INT), _INT(first))
    return builder.add(picks, shuffle(builder, builder.insert_element(picks, offset, _INT(0)), [0] * HALF))


pack: Callable[[Any, int, Lanes, int], int] = _packing(_picked_lanes)
"""`pack(floats, count, lanes, bits)` appends the lanes whose bits are set. It may spoil 16 places in all."""
pack_places: Callable[[Any, int, int, int], int] = _packing(_picked_places)
"""`pack_places(ints, count, start, bits)` does the same with the numbers from `start` on."""


@helper
def find_at_least(values: Floats, count: int, cut: float, places: Ints) -> int:
    """Lists the places of the values that reach the cut, and returns how many. It spoils 16 more of each.

    Filling `values` and then calling this is several times as fast as appending in one loop. There, each
    load waits until the store before it knows its address.
    """
    store(values, count, np.nan)
    found = 0
    for start in range(0, count, LANES):
        found = pack_places(places, found, start, at_least(load(values, start), cut))
    return found
