"""The live catalogue, laid out so that the oracle can rule out most of it unseen.

An item lies at some angle to its group, and so does a user's peak. Their match is at most
strength × (cos × cos + sin × sin). An item's *promise* is its appeal and a typical share of its sine. What is
left of the bound varies little within a group, and is bounded by the group's *reach*.
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import (
    EMPTY,
    Bools,
    Floats,
    Ints,
    Longs,
    aligned,
    aligned_copy,
    floats,
    ints,
    slots_of,
    unsigned,
)
from simulator.core.jit import helper
from simulator.kernels.columns import transpose_tail
from simulator.kernels.lanes import LANES, at_least, load, lowest_bit, maximum, padded, splat, sqrt, store
from simulator.kernels.packing import find_at_least, pack_places
from simulator.kernels.quantize import aim, first_block, quantize, upper_dots
from simulator.world.behaviour.attraction import WEAKEST_PEAK, Scene, Viewer
from simulator.world.settings import MAX_PEAKS

_APPEAL, _SHELF, _LABEL_CODE = 0, 1, 4
_BLOCK_CODE = 1
"""Where the code's words start."""

_SINE_SLACK = 1e-6
"""Added to a squared sine, so that rounding cannot make it too small."""

_GROWTH = 8
"""A sweep goes so many times as deep into the shelves as the one before."""


class CatalogueIndex(NamedTuple):
    """A shelf holds one group's items of one format, in blocks of 16, the most promising first.

    The shelves of short items come first. Each format has as many as `directions` has columns.
    """

    starts: Ints
    """By sweep and shelf, the first block. It runs to the next sweep's."""
    first_promise: Floats
    """By sweep and shelf."""
    block_promise: Floats
    items: Ints
    blocks: Floats
    """By block, field and item: the appeal, and the words of the code."""
    labels: Floats
    """For each slot: the same, and its shelf."""
    directions: Floats
    """By dimension and group."""
    cosines: Floats
    sines: Floats
    """Of each group's items, the least and the most."""
    sine_weight: float


class Search(NamedTuple):
    """Working space for one request at a time."""

    reach: Floats
    """By peak and shelf, the most by which an item's log-odds can exceed its promise."""
    probes: Floats
    codes: Floats
    needed: Floats
    margins: Floats
    blocks_read: Longs
    """A block's number, and then a bit for each of its candidates."""
    candidates: Ints


def search_of(index: CatalogueIndex) -> Search:
    count, most = index.starts.shape[1], (MAX_PEAKS + 1) * len(index.items) + LANES
    words = index.blocks.shape[1] - _BLOCK_CODE
    spaces = np.empty(most, np.float32), np.empty(most // LANES, np.int64), np.empty(most, np.int32)
    return Search(
        floats(MAX_PEAKS, count), floats(MAX_PEAKS, 4 * words), aligned(words, LANES), floats(count), *spaces
    )


def build_catalogue_index(scene: Scene, live: Bools) -> CatalogueIndex:
    width, items = padded(len(scene.directions)), slots_of(live)
    group, weight = scene.group[items], WEAKEST_PEAK * scene.match
    cosine = np.einsum("ij,ij->i", scene.vector[items, : scene.directions.shape[1]], scene.directions[group])
    sine = np.sqrt(
        np.maximum(np.einsum("ij,ij->i", scene.vector, scene.vector)[items] - cosine**2, 0) + _SINE_SLACK
    )
    promise, shelf = scene.appeal[items] + weight * sine, group + width * (scene.format[items] > 0)
    codes = quantize(scene.vector, as_is=True)[0]
    labels, promises = aligned(len(live), _LABEL_CODE + codes.shape[1]), floats(len(live))
    labels[:, _LABEL_CODE:], labels[:, _APPEAL] = codes, scene.appeal
    labels[items, _SHELF], promises[items] = shelf, promise

    order = np.argsort(-promise)
    order = order[np.argsort(shelf[order].astype(np.int16), kind="stable")]
    sizes = np.bincount(shelf, minlength=2 * width)
    depths = -(-sizes // LANES)
    firsts = np.cumsum(depths) - depths
    shelved = ints(depths.sum(), LANES, fill=EMPTY)
    shelved.flat[np.arange(len(items)) + (firsts * LANES - np.cumsum(sizes) + sizes)[shelf[order]]] = items[
        order
    ]
    blocks = aligned_copy(np.column_stack([scene.appeal, codes])[shelved].transpose(0, 2, 1))
    blocks[:, _APPEAL][shelved == EMPTY] = -np.inf

    ends = [0, 1]
    while ends[-1] < depths.max():
        ends.append(ends[-1] * _GROWTH)
    starts = (firsts + np.minimum.outer(ends, depths)).astype(np.int32)
    block_promise = np.append(promises[shelved[:, 0]], np.float32(-np.inf))
    directions = floats(scene.directions.shape[1], width)
    directions[:, : len(scene.directions)] = scene.directions.T
    return CatalogueIndex(
        starts,
        block_promise[np.where(starts[1:] > starts[:-1], starts[:-1], -1)],
        block_promise,
        shelved.ravel(),
        blocks,
        labels,
        directions,
        _range_by_topic(cosine, group, width),
        _range_by_topic(sine, group, width),
        weight,
    )


def _range_by_topic(values: Floats, group: Ints, width: int) -> Floats:
    ends = floats(2, width)
    ends[:, group] = values
    np.minimum.at(ends[0], group, values)
    np.maximum.at(ends[1], group, values)
    return ends


@helper
def begin_search(scene: Scene, index: CatalogueIndex, viewer: Viewer, user: int, search: Search) -> None:
    width, taste = index.directions.shape[1], scene.users.taste[user]
    for peak in range(scene.users.peak_count[user]):
        aim(viewer.pulls[peak], search.probes[peak])
        for start in range(0, width, LANES):
            cosine = splat(0.0)
            for axis in range(len(index.directions)):
                cosine += load(index.directions, (axis, start)) * scene.users.peaks[user, peak, axis]
            sine = sqrt(maximum(1.0 - cosine * cosine, 0.0) + _SINE_SLACK)
            along, across = (
                cosine * viewer.strengths[peak],
                sine * viewer.strengths[peak] - index.sine_weight,
            )
            most = maximum(along * load(index.cosines, (0, start)), along * load(index.cosines, (1, start)))
            most += maximum(across * load(index.sines, (0, start)), across * load(index.sines, (1, start)))
            most += scene.users.bias[user]
            store(search.reach, (peak, start), most - taste)
            store(search.reach, (peak, width + start), most + taste)


@helper
def sift(scene: Scene, index: CatalogueIndex, user: int, items: Ints, gates: Floats, search: Search) -> int:
    """Lists as candidates those of the items that may pass their shelf's gate. Returns how many."""
    width, taste = index.directions.shape[1], scene.users.taste[user]
    for start in range(0, 2 * width, LANES):
        store(
            search.needed,
            start,
            load(gates, start) - (taste if start >= width else -taste) - scene.users.bias[user],
        )
    for column in range(len(items)):
        label = index.labels[unsigned(items[column])]
        search.margins[column] = label[_APPEAL] - search.needed[unsigned(label[_SHELF])]
    for start in range(0, len(items), LANES):
        transpose_tail(index.labels, items, start, search.codes)
        match = splat(-np.inf)
        for peak in range(scene.users.peak_count[user]):
            probe = search.probes[peak]
            match = maximum(match, upper_dots(search.codes, first_block(probe), probe))
        store(search.margins, start, load(search.margins, start) + match)
    count = find_at_least(search.margins, len(items), 0.0, search.candidates)
    for place in range(count):
        search.candidates[place] = items[unsigned(search.candidates[place])]
    return count


@helper
def sweep(scene: Scene, index: CatalogueIndex, user: int, depth: int, gates: Floats, search: Search) -> int:
    """The same for the items of one sweep. Each is listed once for each peak by which it may pass."""
    width, taste, read = index.directions.shape[1], scene.users.taste[user], 0
    for peak in range(scene.users.peak_count[user]):
        probe, first = search.probes[peak], first_block(search.probes[peak])
        for start in range(0, 2 * width, LANES):
            most = load(index.first_promise, (depth, start)) + load(search.reach, (peak, start))
            open_bits = at_least(most, load(gates, start))
            while open_bits:
                shelf = unsigned(start + lowest_bit(open_bits))
                open_bits &= open_bits - 1
                promising = gates[shelf] - search.reach[peak, shelf]
                needed = gates[shelf] - (taste if start >= width else -taste) - scene.users.bias[user]
                block, end = index.starts[depth, shelf], index.starts[depth + 1, shelf]
                while block < end and index.block_promise[unsigned(block)] >= promising:
                    fields = index.blocks[unsigned(block)]
                    passing = at_least(
                        upper_dots(fields[_BLOCK_CODE:], first, probe) + load(fields, _APPEAL), needed
                    )
                    search.blocks_read[unsigned(read)] = block << LANES | passing
                    block, read = block + 1, read + 1
    count = 0
    for place in range(read):
        block, passing = divmod(search.blocks_read[place], 1 << LANES)
        count = pack_places(search.candidates, count, block * LANES, passing)
    for place in range(count):
        search.candidates[place] = index.items[unsigned(search.candidates[place])]
    return count
