"""Array types, and the few numeric helpers that every layer needs."""

import ctypes
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from simulator.core.jit import helper

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bools = NDArray[np.bool_]

EMPTY = -1
"""Stands where a row has no item. Rows fill from the left."""

_LINE = 64

single: Callable[[Any], float] = cast(Any, np.float32)
"""In a kernel, keeps arithmetic in float32."""
unsigned: Callable[[Any], int] = cast(Any, np.uint32)
"""In a kernel, spares an index the check for a negative value."""


def floats(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def ints(*shape: int, fill: int = 0) -> Ints:
    array = np.empty(shape, np.int32)
    array.fill(fill)  # Much quicker to call than np.full.
    return array


def aligned(*shape: int) -> Floats:
    """Not filled in. It starts on a cache line, so a row of 16 takes one line and not two."""
    spare = np.empty(4 * math.prod(shape) + _LINE, np.uint8)
    return np.ndarray(
        shape, np.float32, spare, -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % _LINE
    )


def aligned_copy(values: Floats) -> Floats:
    copy = aligned(*values.shape)
    copy[...] = values
    return copy


def slots_of(mask: Bools) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)


@helper
def filled(row: Ints) -> int:
    """How many items a row holds."""
    low, high = 0, len(row)
    if high and row[high - 1] != EMPTY:
        return high
    while low < high:
        middle = (low + high) >> 1
        if row[unsigned(middle)] == EMPTY:
            high = middle
        else:
            low = middle + 1
    return low


@helper
def sigmoid(log_odds: float) -> float:
    return single(1) / (single(1) + math.exp(single(-log_odds)))


@helper
def mark(marks: Ints, items: Ints, row: int) -> None:
    for column in range(filled(items)):
        marks[unsigned(items[column])] = row


count_bits: Callable[[int], int] = intrinsic(
    lambda _, bits: (types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0]))
)
