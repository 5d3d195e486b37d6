"""Arithmetic on vectors of any length, for use inside kernels. This hides the SIMD from those who call it.

A vector is a contiguous row of float32, padded with zeros to `padded_width`. `out` may be one of the inputs.
"""

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, unsigned
from simulator.core.jit import helper
from simulator.kernels.columns import dots, totals, transpose
from simulator.kernels.lanes import (
    LANES,
    Lanes,
    at_least,
    exp,
    if_at_least,
    largest,
    load,
    log,
    lowest_bit,
    maximum,
    multiply_add,
    padded,
    splat,
    store,
    total,
)

_RUN = 4 * LANES
"""Sums that are made side by side, so that none waits for its last term."""


WidthHint = tuple[int, ...]
"""Its type tells a kernel whether vectors have the least width, for which it can leave out loops."""
LEAST_WIDTH: WidthHint = (LANES,)


def width_hint(vectors: Floats) -> WidthHint:
    return LEAST_WIDTH if vectors.shape[-1] == LANES else ()


@helper
def expect(hint: WidthHint, width: int) -> None:
    """Past this check the compiler knows the width, if the hint does."""
    if len(hint) and width != LANES:
        raise AssertionError("the hint is of other vectors")


def padded_width(length: int) -> int:
    return padded(length)


def padded_vectors(vectors: Floats) -> Floats:
    """A copy, with zeros after each vector, in which each starts on a cache line."""
    length = vectors.shape[-1]
    copy = aligned(*vectors.shape[:-1], padded(length))
    copy[..., :length], copy[..., length:] = vectors, 0
    return copy


def working_space(width: int) -> Floats:
    """For the functions that take `work`, on vectors of this width."""
    return aligned(width, LANES)


@helper
def with_padding(count: int) -> int:
    """`padded_width`, inside a kernel."""
    return (count + LANES - 1) // LANES * LANES


@helper
def fill(out: Floats, value: float) -> None:
    for start in range(0, len(out), LANES):
        store(out, start, value)


@helper
def add(out: Floats, a: Floats, b: Floats) -> None:
    store(out, 0, load(a, 0) + load(b, 0))
    for start in range(LANES, len(out), LANES):
        store(out, start, load(a, start) + load(b, start))


@helper
def add_scaled(out: Floats, a: Floats, b: Floats, factor: float) -> None:
    """out = a + b × factor"""
    for start in range(0, len(out), LANES):
        store(out, start, load(a, start) + load(b, start) * factor)


@helper
def scale(out: Floats, a: Floats, factor: float) -> None:
    for start in range(0, len(out), LANES):
        store(out, start, load(a, start) * factor)


@helper
def divide(out: Floats, a: Floats, divisor: float) -> None:
    for start in range(0, len(out), LANES):
        store(out, start, load(a, start) / divisor)


@helper
def move_toward(out: Floats, goal: Floats, share: float) -> None:
    for start in range(0, len(out), LANES):
        store(out, start, load(goal, start) * share + load(out, start) * (1 - share))


@helper
def subtract_squares(out: Floats, a: Floats) -> None:
    for start in range(0, len(out), LANES):
        store(out, start, load(out, start) - load(a, start) * load(a, start))


@helper
def raise_to(out: Floats, a: Floats) -> None:
    """out = max(out, a)"""
    for start in range(0, len(out), LANES):
        store(out, start, maximum(load(out, start), load(a, start)))


@helper
def add_logs(out: Floats, a: Floats, b: Floats, factor: float, least: float) -> None:
    """out = a + log(b) × factor, or -inf where b is under `least`."""
    for start in range(0, len(out), LANES):
        sums = load(a, start) + log(maximum(load(b, start), least)) * factor
        store(out, start, if_at_least(load(b, start), least, sums, -np.inf))


@helper
def argmax(values: Floats) -> int:
    """The first of the highest, or EMPTY if all are -inf."""
    peak = splat(-np.inf)
    for start in range(0, len(values), LANES):
        peak = maximum(peak, load(values, start))
    most = largest(peak)
    for start in range(0, len(values) if most > -np.inf else 0, LANES):
        bits = at_least(load(values, start), most)
        if bits:
            return start + lowest_bit(bits)
    return EMPTY


@helper
def dot(a: Floats, b: Floats) -> float:
    """Over the length of `a`."""
    return total(_with_products(load(a, 0) * load(b, 0), a, b, LANES))


@helper
def sum_of_dots(a: Floats, b: Floats, c: Floats, d: Floats) -> float:
    """a · b + c · d"""
    return total(_with_products(_with_products(splat(0.0), c, d, 0), a, b, 0))


@helper
def _with_products(sums: Lanes, a: Floats, b: Floats, first: int) -> Lanes:
    for start in range(first, len(a), LANES):
        sums = multiply_add(load(a, start), load(b, start), sums)
    return sums


def wide_row(length: int) -> int:
    """Room for so many values in the rows and the output of `weighted_sum`."""
    return padded(length, _RUN)


@helper
def weighted_sum(out: Floats, count: int, rows: Floats, weights: Floats) -> None:
    """out = Σ rows[k] × weights[k], for at least the first `count` values. The weights may be a column."""
    for start in range(0, count, _RUN):
        a, b, c, d = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for row in range(len(weights)):
            weight = weights[row]
            a += load(rows, (row, start)) * weight
            b += load(rows, (row, start + LANES)) * weight
            c += load(rows, (row, start + 2 * LANES)) * weight
            d += load(rows, (row, start + 3 * LANES)) * weight
        store(out, start, a)
        store(out, start + LANES, b)
        store(out, start + 2 * LANES, c)
        store(out, start + 3 * LANES, d)


@helper
def gather_columns(out: Floats, table: Floats, items: Ints) -> None:
    """out[:, i] = table[items[i]]"""
    for start in range(0, len(items), LANES):
        transpose(table, items, start, out, start)


@helper
def item_dots(
    out: Floats, table: Floats, items: Ints, query: Floats, features: Floats, weights: Floats, work: Floats
) -> None:
    """out[i] = table[items[i]] · query, plus features[i] · weights if there are any features."""
    for start in range(0, len(items), LANES):
        block = items[start : start + LANES]
        for lane in range(len(block)):
            vector = table[unsigned(block[lane])]
            of_features = load(weights, 0) * load(features, start + lane) if len(features) else splat(0.0)
            store(work, lane, _with_products(of_features, query, vector, 0))
        store(out, start, totals(work))


@helper
def add_highest_dots(out: Floats, table: Floats, items: Ints, queries: Floats, work: Floats) -> None:
    """out[i] += the highest of table[items[i]] · query, over the queries."""
    for start in range(0, len(items), LANES):
        transpose(table, items, start, work, 0)
        highest = splat(-np.inf)
        for query in range(len(queries)):
            highest = maximum(highest, dots(work, queries[query]))
        store(out, start, load(out, start) + highest)


@helper
def likeness(
    out: Floats, table: Floats, items: Ints, query: Floats, others: Ints, least: float, work: Floats
) -> None:
    """out[0, i] = table[items[i]] · query; out[1, i] = its highest dot with one of the others, or `least`."""
    for start in range(0, len(items), LANES):
        transpose(table, items, start, work, 0)
        store(out, (0, start), dots(work, query))
        highest = splat(least)
        for place in range(0, len(others), 2):  # Two at a time share the loads.
            one, two = (
                table[unsigned(others[place])],
                table[unsigned(others[min(place + 1, len(others) - 1)])],
            )
            one_even, one_odd, two_even, two_odd = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
            for first in range(0, len(work), LANES):
                columns, of_one, of_two = work[first:], one[first:], two[first:]
                for axis in range(0, LANES, 2):
                    even, odd = load(columns, axis), load(columns, axis + 1)
                    one_even, one_odd = one_even + even * of_one[axis], one_odd + odd * of_one[axis + 1]
                    two_even, two_odd = two_even + even * of_two[axis], two_odd + odd * of_two[axis + 1]
            highest = maximum(highest, maximum(one_even + one_odd, two_even + two_odd))
        store(out, (1, start), highest)


@helper
def times_chance(log_odds: Floats, others: Floats) -> None:
    """Makes them the log-odds of σ(log_odds) × σ(others)."""
    for start in range(0, len(log_odds), LANES):
        a, b = (
            exp(0.0 - maximum(load(log_odds, start), -40.0)),
            exp(0.0 - maximum(load(others, start), -40.0)),
        )
        store(log_odds, start, 0.0 - log(a + b + a * b))


@helper
def all_dots(out: Floats, table: Floats, rows: Ints, queries: Floats, work: Floats) -> None:
    """out[q, i] = table[rows[i]] · queries[q]."""
    for start in range(0, len(rows), LANES):
        transpose(table, rows, start, work, 0)
        for query in range(len(queries)):
            store(out, (query, start), dots(work, queries[query]))


@helper
def to_means(out: Floats, is_chance: float) -> None:
    """From log-odds if `is_chance` is 1, and from logs if it is 0."""
    for start in range(0, len(out), LANES):
        odds = exp(0.0 - maximum(0.0 - load(out, start), -20.0))
        store(out, start, odds / (odds * is_chance + 1.0))
