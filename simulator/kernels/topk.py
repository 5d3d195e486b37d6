"""The best k of a row, and the order of a row. Ties break by a keyed draw, never by id or position."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, count_bits, filled, floats, single, unsigned
from simulator.core.batches import Candidates, Ties
from simulator.core.draws import mix
from simulator.core.jit import helper, kernel, subroutine
from simulator.core.threads import by_rows
from simulator.kernels.lanes import (
    LANES,
    at_least,
    counting,
    if_at_least,
    largest,
    load,
    maximum,
    padded,
    splat,
    store,
)
from simulator.kernels.packing import find_at_least, pack
from simulator.kernels.prefetch import prefetch_row

LOWEST = float(np.finfo(np.float32).min)


class Selection(NamedTuple):
    """Working space of `select_top`."""

    values: Floats
    sides: Floats
    columns: Ints
    places: Ints


def room(width: int) -> int:
    """The length of a score buffer for rows of this width."""
    return padded(width) + LANES


def selection(width: int) -> Selection:
    size = room(width)
    values, places = np.empty((4, size), np.float32), np.empty((2, size), np.int32)
    return Selection(values[0], values[1:], places[0], places[1])


def keep_best(candidates: Candidates, count: int, ties: Ties) -> Candidates:
    """The `count` best of each row, in no order."""
    rows, width = candidates.items.shape
    if width <= count:
        return candidates
    kept = Candidates.unfilled(rows, count)

    def keep(part: slice) -> None:
        _keep_best(
            candidates.rows(part), ties.rows(part), floats(room(width)), selection(width), kept.rows(part)
        )

    by_rows(keep, rows)
    return kept


def best_first(candidates: Candidates, ties: Ties) -> tuple[Candidates, Ints]:
    """Each row in order, and the column that each item came from."""
    ordered, columns = Candidates.unfilled(*candidates.items.shape), np.empty_like(candidates.items)

    def order(part: slice) -> None:
        own = candidates.rows(part)
        keys, tied = np.empty(own.items.shape, np.int64), np.empty(len(own.items), np.int64)
        _sort_keys(own.items, own.scores.view(np.int32), keys)
        keys.sort(axis=1)
        if count := _draw_for_ties(own.items, ties.rows(part), keys, tied):
            keys[tied[:count]] = np.sort(keys[tied[:count]], axis=1)
        _follow_keys(own, keys, ordered.rows(part), columns[part])

    by_rows(order, len(columns))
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
    """Fills `best` from the first `count` items, leaving out those that score -inf. Returns how many it took,
    and leaves the rest of the row EMPTY.

    `scores` needs `room(count)`, and is overwritten past `count`.
    """
    wanted, kept = len(best), work.columns
    left = find_at_least(scores, count, _kth_largest(scores, count, wanted, work.sides), kept)
    if left > wanted:  # Some tie for the last place.
        lowest = single(np.inf)
        for place in range(left):
            lowest = min(lowest, scores[unsigned(kept[place])])
        for place in range(left):
            tied = scores[unsigned(kept[place])] == lowest
            work.values[place] = _tie_draw(key, item_ids[items[kept[place]]]) if tied else 2.0**25
        cut = _kth_largest(work.values, left, wanted, work.sides)
        passing, left = find_at_least(work.values, left, cut, work.places), 0
        for found in range(passing):
            place = unsigned(work.places[found])
            if passing > wanted and work.values[place] == cut:  # Two draws can be equal too.
                passing -= 1
            else:
                kept[left] = kept[place]
                left += 1
    for place in range(left):
        best[place], best_scores[place] = items[unsigned(kept[place])], scores[unsigned(kept[place])]
    end_row(best, best_scores, left)
    return left


@helper
def end_row(items: Ints, scores: Floats, count: int) -> None:
    items, scores = items[count:], scores[count:]
    for place in range(len(items)):
        items[place], scores[place] = EMPTY, -np.inf


@helper
def floor_of(scores: Floats, count: int, wanted: int, work: Selection) -> float:
    """A score that at least `wanted` reach, and about 1.4 times as many, unless too few are above -inf.

    It is the k-th best of some groups' maxima, which is much cheaper to find than that of a long row.
    """
    groups = (2 * wanted + LANES - 1) // LANES * LANES
    store(scores, count, -np.inf)
    groups = min(groups, (count + LANES - 1) // LANES * LANES)
    for group in range(0, groups, LANES):
        peak = splat(-np.inf)
        for start in range(group, count, groups):
            peak = maximum(load(scores, start), peak)
        store(work.values, group, peak)
    return _kth_largest(work.values, groups, wanted, work.sides)


@helper
def _tie_draw(key: int, item_id: int) -> int:
    return mix(key, item_id) & 0xFFFFFF


@subroutine
def _kth_largest(values: Floats, count: int, wanted: int, sides: Floats) -> float:
    """Quickselect. It gives the lowest float if too few values are above -inf."""
    higher, lower, sample = sides[0], sides[1], sides[2]
    while wanted <= count:
        # The pivot stands in a sample about where the answer stands in the whole, and a little further in.
        for lane in range(LANES):
            sample[lane] = values[unsigned(lane * max(count, LANES) // LANES)]
        drawn = if_at_least(counting(0.0), count, LOWEST, maximum(load(sample, 0), LOWEST))
        store(sample, 0, drawn)
        ranks = splat(0.0)
        for lane in range(LANES):
            ranks += if_at_least(sample[lane], drawn, 1.0, 0.0)
        rank = wanted if count <= LANES else wanted * LANES // count + (2 if 2 * wanted < count else -1)
        pivot = single(largest(if_at_least(ranks, rank, drawn, LOWEST)))
        if count <= LANES:
            return pivot

        store(values, count, np.nan)
        above = below = level = 0
        for start in range(0, count, LANES):
            block = load(values, start)
            reach, stay = at_least(block, pivot), at_least(pivot, block)
            above, below = pack(higher, above, block, reach & ~stay), pack(lower, below, block, stay & ~reach)
            level += count_bits(reach & stay)
        if wanted <= above:
            values, count = higher, above
        elif wanted <= above + level or pivot == LOWEST:
            return pivot
        else:
            values, count, wanted = lower, below, wanted - above - level
    return single(LOWEST)


@kernel
def _keep_best(candidates: Candidates, ties: Ties, scores: Floats, work: Selection, kept: Candidates) -> None:
    for row in range(len(candidates.items)):
        prefetch_row(candidates.items, row + 1)
        prefetch_row(candidates.scores, row + 1)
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
def _sort_keys(items: Ints, score_bits: Ints, keys: Longs) -> None:
    """Packs score, room for a tie draw, and column into one integer, which NumPy sorts with SIMD."""
    for row in range(items.shape[0]):
        for column in range(items.shape[1]):
            bits = score_bits[row, column]
            falling = bits & 0x7FFFFFFF if bits < 0 else -bits
            keys[row, column] = (0x7FFFFFFF if items[row, column] == EMPTY else falling) << 32 | column


@kernel
def _draw_for_ties(items: Ints, ties: Ties, keys: Longs, tied: Longs) -> int:
    """Adds the draws to the sorted rows that have equal scores, and lists those. Returns how many."""
    rows = 0
    for row in range(len(items)):
        own, equal = keys[row, : filled(items[row])], 0
        for place in range(len(own) - 1):
            equal += own[place] >> 32 == own[place + 1] >> 32
        for place in range(len(own) if equal else 0):
            draw = _tie_draw(ties.request_keys[row], ties.item_ids[items[row, own[place] & 0xFFFF]]) >> 8
            own[place] |= (0xFFFF - draw) << 16
        tied[rows] = row
        rows += equal > 0
    return rows


@kernel
def _follow_keys(candidates: Candidates, keys: Longs, ordered: Candidates, columns: Ints) -> None:
    for row in range(keys.shape[0]):
        for place in range(keys.shape[1]):
            column = columns[row, place] = keys[row, place] & 0xFFFF
            ordered.items[row, place] = candidates.items[row, column]
            ordered.scores[row, place] = candidates.scores[row, column]
