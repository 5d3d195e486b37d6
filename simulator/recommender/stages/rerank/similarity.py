"""What the re-rankers that weigh relevance against similarity have in common."""

import math
from typing import Literal, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, aligned, count_bits, filled, ints, single, unsigned
from simulator.core.jit import helper
from simulator.core.public import Catalogue
from simulator.core.settings import setting
from simulator.kernels.vectors import (
    WidthHint,
    expect,
    gather_columns,
    padded_width,
    weighted_sum,
    wide_row,
    width_hint,
    with_padding,
)
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Reranker


class Shortlist(NamedTuple):
    """One request's candidates, and after them its pins."""

    items: Ints
    vectors: Floats
    """By dimension and column."""
    placed: Ints
    """The column that each position holds, or EMPTY."""
    relevance: Floats
    """-inf for a column that cannot be picked."""
    similarity: Floats
    gains: Floats
    by_tags: bool
    window: int
    hint: WidthHint


class Spreading(Reranker):
    similarity: Literal["cosine", "jaccard"] = setting(
        "cosine", "S: (1 + cosine of the content vectors) / 2, or the Jaccard index of the tags."
    )
    window: int | None = setting(
        None,
        "Only items within so many positions in a row repel each other. Default: the slate.",
        ge=2,
        le=100,
    )

    def shortlist(self, candidates: int, batch: Batch) -> Shortlist:
        size = batch.slate_size
        width = wide_row(candidates + size)
        rows = aligned(padded_width(batch.view.dimensions) + 3, width)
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
            width_hint(batch.view.padded_catalogue.content),
        )


@helper
def gather(shortlist: Shortlist, catalogue: Catalogue, ranked: Ints, pinned: Ints) -> tuple[int, int]:
    """Returns the number of candidates, and of columns."""
    expect(shortlist.hint, catalogue.content.shape[1])
    count = columns = filled(ranked)
    for column in range(count):
        shortlist.items[column] = ranked[column]
    for position in range(len(pinned)):
        shortlist.placed[position] = EMPTY
        if pinned[position] != EMPTY:
            shortlist.placed[position], shortlist.items[columns] = columns, pinned[position]
            columns += 1
    if not shortlist.by_tags:
        gather_columns(shortlist.vectors, catalogue.content, shortlist.items[:columns])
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
def compare_with(out: Floats, shortlist: Shortlist, catalogue: Catalogue, columns: int, other: int) -> None:
    """Fills `out` with a row of S."""
    if shortlist.by_tags:
        theirs = catalogue.tags[shortlist.items[other]]
        for column in range(columns):
            own = catalogue.tags[unsigned(shortlist.items[column])]
            out[column] = count_bits(own & theirs) / count_bits(own | theirs)
        return
    weighted_sum(out, columns, shortlist.vectors, catalogue.content[shortlist.items[other]])
    for column in range(with_padding(columns)):
        out[column] = single(0.5) + single(0.5) * out[column]


@helper
def nearby(shortlist: Shortlist, position: int) -> tuple[int, int]:
    """The positions that share a window with this one."""
    return max(position + 1 - shortlist.window, 0), min(position + shortlist.window, len(shortlist.placed))


@helper
def take(shortlist: Shortlist, position: int, column: int) -> int:
    shortlist.placed[position], shortlist.relevance[column] = column, -np.inf
    item: int = shortlist.items[column]
    return item
