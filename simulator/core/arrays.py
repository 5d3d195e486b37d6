"""Array types, and the few numeric helpers that every layer needs."""

import math

import numpy as np
from numpy.typing import NDArray

from simulator.core.jit import helper

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bools = NDArray[np.bool_]

EMPTY = -1
"""Stands where a row has no item. Rows fill from the left."""


def floats(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def ints(*shape: int, fill: int = 0) -> Ints:
    return np.full(shape, fill, np.int32)


def slots_of(mask: Bools) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)


@helper
def filled(row: Ints) -> int:
    """How many items a row holds."""
    low, high = 0, len(row)
    while low < high:
        middle = (low + high) >> 1
        if row[middle] == EMPTY:
            high = middle
        else:
            low = middle + 1
    return low


@helper
def sigmoid(log_odds: float) -> float:
    return 1.0 / (1.0 + math.exp(np.float32(-log_odds)))
