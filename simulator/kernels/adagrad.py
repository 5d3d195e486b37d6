"""Adagrad, on tables in which each weight is followed by the sum of its squared gradients."""

import math

from simulator.core.arrays import Floats, single
from simulator.core.jit import helper
from simulator.kernels.lanes import LANES, Lanes, load, splat, sqrt, store
from simulator.kernels.vectors import add_scaled, dot

SUM_KEPT = 0.95
"""In a day. The sums fade at each training, so that a model keeps up with a world that moves."""


@helper
def step(table: Floats, row: int, column: int, slope: float, rate: float) -> None:
    table[row, column + 1] += slope * slope
    table[row, column] -= rate * slope / math.sqrt(table[row, column + 1] + single(1))


@helper
def step_vector(row: Floats, slope: Floats, rate: float) -> None:
    """The vector that starts the row has one sum for all its axes."""
    width = len(slope)
    row[width] += dot(slope, slope)
    add_scaled(row[:width], row, slope, -rate / math.sqrt(row[width] + single(1)))


@helper
def step_on_rows(table: Floats, inputs: Floats, slopes: Floats, mask: Floats, rate: float) -> None:
    """For a table of two rows, with the gradient Σ inputs[k] × slopes[k] where the mask is 1."""
    for start in range(0, len(mask), LANES):
        slope = splat(0.0)
        for row in range(len(inputs)):
            slope += load(inputs, (row, start)) * slopes[row]
        step_lanes(table, start, slope * load(mask, start), rate)


@helper
def step_on_row(table: Floats, first: int, inputs: Floats, slope: float, mask: Floats, rate: float) -> None:
    """The same for one row of inputs, and the weights from `first` on."""
    for start in range(0, len(mask), LANES):
        step_lanes(table, first + start, load(inputs, start) * load(mask, start) * slope, rate)


@helper
def step_lanes(table: Floats, start: int, slope: Lanes, rate: Lanes | float) -> None:
    """For a table of two rows: weights, and their sums."""
    sums = load(table, (1, start)) + slope * slope
    store(table, (1, start), sums)
    store(table, (0, start), load(table, (0, start)) - slope * rate / sqrt(sums + 1.0))
