"""The best k of a row, and the order of a row. Ties break by a keyed draw, never by id or position."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, filled, floats, ints, single, unsigned
from simulator.core.batches import Candidates
from simulator.core.draws import mix
from simulator.core.jit import helper, kernel
from simulator.core.lanes import (
    LANES,
    at_least,
    count_bits,
    if_at_least,
    largest,
    load,
    lowest_bit,
    maximum,
    minimum,
    padded,
    smallest,
    splat,
    store,
)

WORD = 4 * LANES
"""Scores are compared a 64-bit word at a time."""

_LOWEST = float(np.finfo(np.float32).min)


class Ties(NamedTuple):
    request_keys: Longs
    item_ids: Longs


class Selection(NamedTuple):
    """Working space of `select_top`."""

    values: Floats
    columns: Ints
    places: Ints


def room(width: int) -> int:
    """The length of a score buffer for rows of this width."""
    return padded(width, WORD) + WORD


def selection(width: int) -> Selection:
    return Selection(floats(room(width)), ints(room(width)), ints(room(width)))


def keep_best(candidates: Candidates, count: int, ties: Ties) -> Candidates:
    """The `count` best of each row, in no order."""
    rows, width = candidates.items.shape
    if width <= count:
        return candidates
    kept = Candidates.blank(rows, count)
    _keep_best(candidates, ties, floats(room(width)), selection(width), kept)
    return kept


def best_first(candidates: Candidates, ties: Ties) -> tuple[Candidates, Ints]:
    """Each row in order, and the column that each item came from."""
    keys = np.empty(candidates.items.shape, np.int64)
    _sort_keys(candidates.items, candidates.scores.view(np.int32), ties, keys)
    keys.sort(axis=1)
    ordered = Candidates(np.empty_like(candidates.items), np.empty_like(candidates.scores))
    columns = np.empty_like(candidates.items)
    _follow_keys(candidates, keys, ordered, columns)
    return ordered, columns


@helper
def select_top(
    scores: Floats,
    items: Ints,
    count: int,
    key: int,
    item_ids: Longs,
    work: Selection,
    best: Ints,
    best_scores: Floats,
) -> int:
    """Fills `best` from the first `count` items, leaving out those that score -inf. Returns how many it took.

    `scores` needs `room(count)`, and is overwritten past `count`.
    """
    wanted = len(best)
    _pad(scores, count)
    floor = _LOWEST
    groups = (2 * wanted + LANES - 1) // LANES * LANES
    if count >= 2 * groups:
        # The k-th best of some groups' maxima is at most the k-th best score, and much cheaper to find.
        for group in range(0, groups, LANES):
            peak = splat(-np.inf)
            for start in range(group, count, groups):
                peak = maximum(peak, load(scores, start))
            store(work.values, group, peak)
        floor = _cut(work.values, groups, wanted, wanted // 8)[0]

    left = _find_at_least(scores, count, floor, work.columns)
    for place in range(left):
        work.values[place] = scores[unsigned(work.columns[place])]
    _pad(work.values, left)
    cut, passing = _cut(work.values, left, wanted, 0)
    if passing > wanted:
        for place in range(left):
            value = work.values[place]
            if value == cut:
                work.values[place] = _tie_draw(key, item_ids[items[work.columns[place]]])
            else:
                work.values[place] = 2.0**25 if value > cut else -np.inf
        cut, passing = _cut(work.values, left, wanted, 0)

    taken = 0
    for found in range(_find_at_least(work.values, left, cut, work.places)):
        place = unsigned(work.places[found])
        if passing > wanted and work.values[place] == cut:  # Two draws can be equal too.
            passing -= 1
            continue
        column = unsigned(work.columns[place])
        best[taken], best_scores[taken] = items[column], scores[column]
        taken += 1
    return taken


@helper
def _tie_draw(key: int, item_id: int) -> int:
    return mix(key, item_id) & 0xFFFFFF


@helper
def _pad(scores: Floats, count: int) -> None:
    for start in range(count, count + WORD, LANES):
        store(scores, start, -np.inf)


@helper
def _cut(values: Floats, count: int, wanted: int, slack: int) -> tuple[float, int]:
    """A value that from `wanted` to `wanted + slack` of the values reach, ties allowing, and how many do."""
    peak = splat(-np.inf)
    for start in range(0, count, LANES):
        peak = maximum(peak, load(values, start))
    low, high, trial = single(_LOWEST), single(largest(peak)), single(_LOWEST)
    passing = -1
    while True:
        reached, least_above, most_below = 0, splat(np.inf), splat(-np.inf)
        for start in range(0, count, LANES):
            block = load(values, start)
            reached += count_bits(at_least(block, trial))
            least_above = minimum(least_above, if_at_least(block, trial, block, np.inf))
            most_below = maximum(most_below, if_at_least(block, trial, -np.inf, block))
        if reached >= wanted or passing < 0:
            low, passing = single(smallest(least_above)), reached
        else:
            high = single(largest(most_below))
        if passing <= wanted + slack or low >= high:
            return low, passing
        trial = single(0.5 * low + 0.5 * high)
        if trial <= low:
            trial = high


@helper
def _find_at_least(values: Floats, count: int, cut: float, places: Ints) -> int:
    found = 0
    for start in range(0, count, WORD):
        bits = 0
        for offset in range(0, WORD, LANES):
            bits |= at_least(load(values, start + offset), cut) << offset
        place, found = found, found + count_bits(bits)
        while True:
            # Writing four at a time, needed or not, spares the processor a guess at each bit.
            for step in range(4):
                places[unsigned(place + step)] = start + lowest_bit(bits)
                bits &= bits - 1
            place += 4
            if bits == 0:
                break
    return found


@kernel
def _keep_best(candidates: Candidates, ties: Ties, scores: Floats, work: Selection, kept: Candidates) -> None:
    for row in range(len(candidates.items)):
        items = candidates.items[row]
        count = filled(items)
        for column in range(count):
            scores[column] = candidates.scores[row, column]
        select_top(
            scores,
            items,
            count,
            ties.request_keys[row],
            ties.item_ids,
            work,
            kept.items[row],
            kept.scores[row],
        )


@kernel
def _sort_keys(items: Ints, score_bits: Ints, ties: Ties, keys: Longs) -> None:
    """Packs score, tie draw and column into one integer, which NumPy sorts with SIMD."""
    for row in range(items.shape[0]):
        for column in range(items.shape[1]):
            item, bits = items[row, column], score_bits[row, column]
            rising = -(bits & 0x7FFFFFFF) if bits < 0 else bits
            if item == EMPTY:
                keys[row, column] = (0x7FFFFFFF << 32) | column
            else:
                draw = _tie_draw(ties.request_keys[row], ties.item_ids[item]) >> 8
                keys[row, column] = (-rising << 32) | ((0xFFFF - draw) << 16) | column


@kernel
def _follow_keys(candidates: Candidates, keys: Longs, ordered: Candidates, columns: Ints) -> None:
    for row in range(keys.shape[0]):
        for place in range(keys.shape[1]):
            column = columns[row, place] = keys[row, place] & 0xFFFF
            ordered.items[row, place] = candidates.items[row, column]
            ordered.scores[row, place] = candidates.scores[row, column]
