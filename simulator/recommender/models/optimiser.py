"""Adagrad, on tables in which each weight is followed by the sum of its squared gradients."""

import math

from simulator.core.arrays import Floats, single
from simulator.core.jit import helper
from simulator.kernels.lanes import LANES, Lanes, load, sqrt, store, total

SUM_KEPT = 0.95
"""The sums fade at each training, so that a model keeps up with a world that moves."""


@helper
def step(table: Floats, row: int, column: int, slope: float, rate: float) -> None:
    table[row, column + 1] += slope * slope
    table[row, column] -= rate * slope / math.sqrt(table[row, column + 1] + single(1))


@helper
def step_vector(table: Floats, row: int, slope: Lanes, rate: float) -> None:
    """The vector that starts a row has one sum for all its lanes."""
    table[row, LANES] += total(slope * slope)
    store(table, row, load(table, row) - slope * (rate / math.sqrt(table[row, LANES] + single(1))))


@helper
def step_lanes(table: Floats, start: int, slope: Lanes, rate: float) -> None:
    """For a table of two rows: weights, and their sums."""
    sums = load(table, (1, start)) + slope * slope
    store(table, (1, start), sums)
    store(table, (0, start), load(table, (0, start)) - slope * rate / sqrt(sums + 1.0))
