"""A pool of items, laid out for finding all that score highly for a query.

score = query · vector + taste × format + bias
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints, aligned_copy, floats, unsigned
from simulator.core.jit import helper
from simulator.kernels.bonus import ExplorationBonus, add_bonus
from simulator.kernels.columns import transpose
from simulator.kernels.lanes import LANES, load, padded, splat, store
from simulator.kernels.quantize import first_block, quantize, upper_dots

_LENGTH, _FORMAT, _BIAS, _CODE = range(4)

_TILE = 32
"""Blocks that stay in the nearest cache while several queries read them."""

ROUNDING = 1e-6
"""Of float32, as a share of what is added up."""


class Index(NamedTuple):
    items: Ints
    blocks: Floats
    """By block, field and item: the vector's length, the format, the bias and the code's words."""
    vectors: Floats
    terms: Floats
    """These two have a row for every slot. The terms are format and bias."""
    whole: bool
    """Whether `items` is every slot, in order."""


def build_index(pool: Ints, vectors: Floats, terms: Floats | None = None) -> Index:
    """The vectors are padded."""
    terms = floats(len(vectors), 2) if terms is None else terms
    codes, lengths = quantize(vectors)
    biases = terms[:, 1] + np.float32(ROUNDING) * np.abs(terms[:, 1])
    fields = np.stack([lengths, terms[:, 0], biases, *codes.T])
    blocks = fields.take(np.resize(pool, padded(len(pool))), axis=1) if len(pool) else floats(len(fields), 0)
    blocks = blocks.reshape(len(fields), -1, LANES).transpose(1, 0, 2)
    return Index(pool, aligned_copy(blocks), vectors, terms, np.array_equal(pool, np.arange(len(vectors))))


@helper
def bound_scores(index: Index, probes: Floats, tastes: Floats, bounds: Floats) -> None:
    """Fills a row for each probe with the most that each item can score, but for the rounding of taste."""
    for tile in range(0, len(index.blocks), _TILE):
        for row in range(len(probes)):
            probe, first, taste, own = probes[row], first_block(probes[row]), tastes[row], bounds[row]
            for block in range(tile, min(tile + _TILE, len(index.blocks))):
                fields = index.blocks[unsigned(block)]
                bound = load(fields, _BIAS) + load(fields, _FORMAT) * taste
                store(
                    own,
                    block * LANES,
                    bound + upper_dots(fields[_CODE:], first, probe) * load(fields, _LENGTH),
                )


@helper
def add_bonus_to_pool(index: Index, bonus: ExplorationBonus, start: int, bounds: Floats) -> None:
    if not index.whole:
        add_bonus(bonus, start, index.items, bounds)
        return
    draws = bonus.draws[start:]
    for item in range(len(bonus.spread)):  # With nothing to look up, this compiles to SIMD.
        bounds[item] += bonus.spread[item] * draws[item]


@helper
def score_exactly(
    index: Index, query: Floats, taste: float, items: Ints, columns: Floats, scores: Floats
) -> None:
    """`columns` is working space for 32 vectors."""
    for start in range(0, len(items), 2 * LANES):
        for column in (0, LANES):
            transpose(index.vectors, items, start + column, columns, column)
        first, second = splat(0.0), splat(0.0)
        for axis in range(len(query)):
            first += load(columns, axis) * query[axis]
            second += load(columns, (axis, LANES)) * query[axis]
        store(scores, start, first)
        store(scores, start + LANES, second)
    for place in range(len(items)):
        item = unsigned(items[place])
        scores[place] = scores[place] + index.terms[item, 0] * taste + index.terms[item, 1]
