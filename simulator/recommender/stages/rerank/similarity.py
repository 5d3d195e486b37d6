"""What the re-rankers that weigh relevance against similarity have in common."""

import math
from typing import Literal, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, filled, ints, unsigned
from simulator.core.jit import helper
from simulator.core.public import DIMENSIONS, Catalogue
from simulator.core.settings import setting
from simulator.kernels.columns import transpose
from simulator.kernels.lanes import (
    LANES,
    at_least,
    count_bits,
    largest,
    load,
    lowest_bit,
    maximum,
    padded,
    splat,
    store,
)
from simulator.recommender.stages.roles import Reranker

_RUN = 4 * LANES
"""Columns that are compared side by side, so that no sum waits for its last term."""


class Shortlist(NamedTuple):
    """One request's candidates, and after them its pins."""

    items: Ints
    vectors: Floats
    """By dimension and column."""
    slots: Ints
    """The column that each slot holds, or EMPTY."""
    relevance: Floats
    """-inf for a column that cannot be picked."""
    similarity: Floats
    gains: Floats
    by_tags: bool
    window: int


class Spreading(Reranker):
    similarity: Literal["cosine", "jaccard"] = setting(
        "cosine", "S: (1 + cosine of the content vectors) / 2, or the Jaccard index of the tags."
    )
    window: int | None = setting(
        None, "Only items within so many slots in a row repel each other. Default: the slate.", ge=2, le=100
    )

    def shortlist(self, candidates: int, size: int) -> Shortlist:
        width = padded(candidates + size, _RUN)
        rows = aligned(DIMENSIONS + 3, width)
        rows.fill(0)
        return Shortlist(
            ints(width),
            rows[3:],
            ints(size),
            rows[0],
            rows[1],
            rows[2],
            self.similarity == "jaccard",
            self.window or size,
        )


@helper
def gather(shortlist: Shortlist, catalogue: Catalogue, ranked: Ints, pinned: Ints) -> tuple[int, int]:
    """Returns the number of candidates, and of columns."""
    count = columns = filled(ranked)
    for column in range(count):
        shortlist.items[column] = ranked[column]
    for slot in range(len(pinned)):
        shortlist.slots[slot] = EMPTY
        if pinned[slot] != EMPTY:
            shortlist.slots[slot], shortlist.items[columns] = columns, pinned[slot]
            columns += 1
    for start in range(0, 0 if shortlist.by_tags else columns, LANES):
        transpose(catalogue.content, shortlist.items[:columns], start, shortlist.vectors, start)
    return count, columns


@helper
def standardise(scores: Floats, count: int, weight: float, relevance: Floats) -> None:
    mean = squares = 0.0
    for column in range(count):
        mean += scores[column]
    mean /= count
    for column in range(count):
        squares += (scores[column] - mean) ** 2
    scale = weight / math.sqrt(squares / count) if squares > 0 else 0.0
    for column in range(len(relevance)):
        relevance[column] = (scores[column] - mean) * scale if column < count else -np.inf


@helper
def compare_with(shortlist: Shortlist, catalogue: Catalogue, columns: int, other: int) -> None:
    """Fills `similarity` with a row of S."""
    if shortlist.by_tags:
        theirs = catalogue.tags[shortlist.items[other]]
        for column in range(columns):
            own = catalogue.tags[unsigned(shortlist.items[column])]
            shortlist.similarity[column] = count_bits(own & theirs) / count_bits(own | theirs)
        return
    for start in range(0, columns, _RUN):
        a, b, c, d = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for axis in range(DIMENSIONS):
            along = shortlist.vectors[axis, unsigned(other)]
            a += load(shortlist.vectors, (axis, start)) * along
            b += load(shortlist.vectors, (axis, start + LANES)) * along
            c += load(shortlist.vectors, (axis, start + 2 * LANES)) * along
            d += load(shortlist.vectors, (axis, start + 3 * LANES)) * along
        store(shortlist.similarity, start, 0.5 + 0.5 * a)
        store(shortlist.similarity, start + LANES, 0.5 + 0.5 * b)
        store(shortlist.similarity, start + 2 * LANES, 0.5 + 0.5 * c)
        store(shortlist.similarity, start + 3 * LANES, 0.5 + 0.5 * d)


@helper
def best_gain(gains: Floats, count: int) -> int:
    """The first column with the highest gain, or EMPTY if all are -inf."""
    peak = splat(-np.inf)
    for start in range(0, count, LANES):
        peak = maximum(peak, load(gains, start))
    most = largest(peak)
    for start in range(0, count if most > -np.inf else 0, LANES):
        bits = at_least(load(gains, start), most)
        if bits:
            return start + lowest_bit(bits)
    return EMPTY


@helper
def nearby(shortlist: Shortlist, slot: int) -> tuple[int, int]:
    """The slots that share a window with this one."""
    return max(slot + 1 - shortlist.window, 0), min(slot + shortlist.window, len(shortlist.slots))


@helper
def take(shortlist: Shortlist, slot: int, column: int) -> int:
    shortlist.slots[slot], shortlist.relevance[column] = column, -np.inf
    item: int = shortlist.items[column]
    return item
