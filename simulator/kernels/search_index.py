"""A pool of items, laid out for finding all that score highly for a query.

score = query · vector + taste × format + bias

Items of one group lie near its centre, so no item of a block of 16 can score more than its *reach*:
query · centre + |query| × the block's radius + taste × format + the block's highest bias.
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, aligned, floats, ints, single, unsigned
from simulator.core.jit import helper, kernel
from simulator.kernels.bonus import ExplorationBonus, add_bonus
from simulator.kernels.columns import transpose
from simulator.kernels.lanes import LANES, load, splat, store
from simulator.kernels.quantize import first_block, quantize, upper_dots
from simulator.kernels.vectors import add_scaled, dot

_LENGTH, _FORMAT, _BIAS, _CODE = range(4)

_TILE = 32
"""Blocks that stay in the nearest cache while several queries read them."""

ROUNDING = 1e-6
"""Of float32, as a share of what is added up."""


_RINGS = 4
"""A group is cut into so many by distance from its centre, so that a block's items have much the same."""
_RING_EDGES = np.arange(1, _RINGS) / _RINGS
_SLACK = 1e-4
"""For the rounding of a reach, as a share of the vectors' lengths."""


class Groups(NamedTuple):
    starts: Ints
    """The first block of each, and then the end."""
    centres: Floats
    formats: Floats
    """The least and the most of each."""
    radii: Floats
    biases: Floats
    """These two are of each block."""


class Index(NamedTuple):
    items: Ints
    """A group is filled up to whole blocks with EMPTY."""
    blocks: Floats
    """By block, field and item: the vector's length, the format, the bias and the code's words."""
    vectors: Floats
    terms: Floats
    """These two have a row for every slot. The terms are format and bias."""
    whole: bool
    """Whether `items` is every slot, in order."""
    groups: Groups
    """With no centres, every block is read."""


def build_index(
    pool: Ints, vectors: Floats, terms: Floats | None = None, topics: Ints | None = None
) -> Index:
    """The vectors are padded. `topics` speed up a search with no bonus, if a topic's vectors are alike."""
    terms = floats(len(vectors), 2) if terms is None else terms
    codes, lengths = quantize(vectors)
    biases = np.asarray(terms[:, 1] + np.float32(ROUNDING) * np.abs(terms[:, 1]), np.float32)
    groups = Groups(ints(1), floats(0, vectors.shape[1]), floats(0, 2), floats(0), floats(0))
    if topics is not None and len(pool):
        pool, groups = _grouped(pool, vectors, terms[:, 0].copy(), biases, topics)
    blocks = aligned(-(-len(pool) // LANES), _CODE + codes.shape[1], LANES)
    _lay_out(pool, lengths, terms, biases, codes, blocks)
    return Index(pool, blocks, vectors, terms, np.array_equal(pool, np.arange(len(vectors))), groups)


@kernel
def _lay_out(
    items: Ints, lengths: Floats, terms: Floats, biases: Floats, codes: Floats, blocks: Floats
) -> None:
    for place in range(len(blocks) * LANES):
        item, fields = items[place] if place < len(items) else EMPTY, blocks[place // LANES, :, place % LANES]
        fields[_LENGTH], fields[_FORMAT] = lengths[item], terms[item, 0]
        fields[_BIAS] = -np.inf if item == EMPTY else biases[item]
        for word in range(codes.shape[1]):
            fields[_CODE + word] = codes[item, word]


def _grouped(
    pool: Ints, vectors: Floats, formats: Floats, biases: Floats, topics: Ints
) -> tuple[Ints, Groups]:
    """A group is a topic's items of one format. Within it they go by ring, and then by bias."""
    group = 2 * topics[pool] + (formats[pool] > 0)
    sizes = np.bincount(group)
    centres, radii = floats(len(sizes), vectors.shape[1]), floats(len(vectors))
    _measure(pool, group, sizes, vectors, centres, floats(vectors.shape[1]), radii)
    rings = sum(radii[pool] > edge for edge in np.quantile(radii[pool[:: len(pool) // 200 + 1]], _RING_EDGES))
    # One integer holds the order and the place, as NumPy sorts much faster than it argsorts.
    own = biases[pool].astype(np.float64)
    level = ((own - own.min()) * (0xFFFF / max(np.ptp(own), 1e-30))).astype(np.int64)
    keys = np.sort(((group * _RINGS + rings).astype(np.int64) << 16 | level) << 32 | np.arange(len(pool)))
    starts = np.cumsum([0, *-(-sizes // LANES)], dtype=np.int32)
    items = ints(starts[-1] * LANES, fill=EMPTY)
    shifts = starts[:-1] * LANES - (np.cumsum(sizes) - sizes)
    items[np.arange(len(pool)) + np.repeat(shifts, sizes)] = pool[keys & 0xFFFFFFFF]
    groups = Groups(starts, centres, floats(len(sizes), 2), *floats(2, starts[-1] + LANES))
    _summarise(items, formats, radii, biases, groups)
    return items, groups


@kernel
def _measure(
    pool: Ints, group: Ints, sizes: Longs, vectors: Floats, centres: Floats, offset: Floats, radii: Floats
) -> None:
    for place, item in enumerate(pool):
        centre = centres[group[place]]
        add_scaled(centre, centre, vectors[item], 1 / sizes[group[place]])
    for place, item in enumerate(pool):
        add_scaled(offset, vectors[item], centres[group[place]], -1.0)
        radii[item] = math.sqrt(dot(offset, offset))


@kernel
def _summarise(items: Ints, formats: Floats, radii: Floats, biases: Floats, groups: Groups) -> None:
    for group in range(len(groups.centres)):
        centre = groups.centres[group]
        low, high, slack = np.inf, -np.inf, _SLACK * math.sqrt(dot(centre, centre))
        for block in range(groups.starts[group], groups.starts[group + 1]):
            radius, bias = 0.0, -np.inf
            for item in items[block * LANES : (block + 1) * LANES]:
                if item != EMPTY:
                    radius, bias = max(radius, radii[item]), max(bias, biases[item])
                    low, high = min(low, formats[item]), max(high, formats[item])
            groups.radii[block], groups.biases[block] = radius * (1 + _SLACK) + slack, bias
        groups.formats[group, 0], groups.formats[group, 1] = low, high


@helper
def reach_of_blocks(groups: Groups, query: Floats, taste: float, reach: Floats) -> None:
    """Like `bound_scores`, it leaves out the rounding of taste."""
    length = math.sqrt(dot(query, query) + single(1e-30))
    for group in range(len(groups.centres)):
        shared = dot(query, groups.centres[group])
        shared += max(taste * groups.formats[group, 0], taste * groups.formats[group, 1])
        for block in range(groups.starts[group], groups.starts[group + 1], LANES):
            store(reach, block, load(groups.biases, block) + load(groups.radii, block) * length + shared)


@helper
def bound_scores(
    index: Index, blocks: Ints, start: int, probes: Floats, tastes: Floats, bounds: Floats
) -> None:
    """For each probe, the most that each item can score, but for the rounding of taste.

    It reads `blocks` from `start` on, and lays their bounds out in the same order.
    """
    for tile in range(start, len(blocks), _TILE):
        for row in range(len(probes)):
            probe, first, taste, own = probes[row], first_block(probes[row]), tastes[row], bounds[row]
            for place in range(tile, min(tile + _TILE, len(blocks))):
                fields = index.blocks[unsigned(blocks[unsigned(place)])]
                bound = load(fields, _BIAS) + load(fields, _FORMAT) * taste
                store(
                    own,
                    place * LANES,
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
