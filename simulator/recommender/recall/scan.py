"""Exact top-k by dot product over a pool of items, a few queries at a time."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, ints
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.lanes import LANES, load, padded, splat, store
from simulator.core.topk import Selection, Ties, room, select_top, selection
from simulator.recommender.optimism import Optimism, add_optimism

_TOGETHER = 4
"""Queries that share one pass over the items, which is what keeps the scan from waiting on memory."""


class Index(NamedTuple):
    items: Ints
    blocks: Floats
    """The vectors by block, dimension and item."""
    places: Ints
    """For each slot, its place in `items`, or EMPTY."""


def build_index(pool: Ints, vectors: Floats) -> Index:
    """`vectors` has a row for every slot."""
    rows = floats(padded(len(pool)), vectors.shape[1])
    rows[: len(pool)] = vectors[pool]
    places = ints(len(vectors), fill=EMPTY)
    places[pool] = np.arange(len(pool))
    return Index(pool, rows.reshape(-1, LANES, vectors.shape[1]).transpose(0, 2, 1).copy(), places)


def nearest(
    index: Index, queries: Floats, hidden: Ints, count: int, ties: Ties, optimism: Optimism, starts: Ints
) -> Candidates:
    found, size = Candidates.blank(len(queries), count), len(index.items)
    _nearest(
        index, queries, hidden, ties, optimism, starts, floats(_TOGETHER, room(size)), selection(size), found
    )
    return found


@kernel
def _nearest(
    index: Index,
    queries: Floats,
    hidden: Ints,
    ties: Ties,
    optimism: Optimism,
    starts: Ints,
    scores: Floats,
    work: Selection,
    found: Candidates,
) -> None:
    for first in range(0, len(queries), _TOGETHER):
        _score_together(index.blocks, queries, first, scores)
        for row in range(first, min(first + _TOGETHER, len(queries))):
            own = scores[row - first]
            add_optimism(optimism, starts[row], index.items, own)
            for column in range(filled(hidden[row])):
                place = index.places[hidden[row, column]]
                if place != EMPTY:
                    own[place] = -np.inf
            key, size = ties.request_keys[row], len(index.items)
            select_top(own, index.items, size, key, ties.item_ids, work, found.items[row], found.scores[row])


@helper
def _score_together(blocks: Floats, queries: Floats, first: int, scores: Floats) -> None:
    last = len(queries) - 1
    a, b, c, d = (
        queries[first],
        queries[min(first + 1, last)],
        queries[min(first + 2, last)],
        queries[min(first + 3, last)],
    )
    for block in range(len(blocks)):
        for_a, for_b, for_c, for_d = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for axis in range(blocks.shape[1]):
            values = load(blocks, (block, axis))
            for_a += values * a[axis]
            for_b += values * b[axis]
            for_c += values * c[axis]
            for_d += values * d[axis]
        store(scores, (0, block * LANES), for_a)
        store(scores, (1, block * LANES), for_b)
        store(scores, (2, block * LANES), for_c)
        store(scores, (3, block * LANES), for_d)
