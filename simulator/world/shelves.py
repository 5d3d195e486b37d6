"""The live catalogue, laid out so that the oracle can rule out most of it unseen."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, floats, ints, slots_of
from simulator.core.lanes import LANES, padded
from simulator.core.public import DIMENSIONS
from simulator.world.attraction import Scene
from simulator.world.topics import Topics


class Shelves(NamedTuple):
    """A shelf holds one topic's items of one format, in blocks of 16, the most appealing first."""

    starts: Ints
    """Shelf 2t (short) or 2t + 1 (long) of topic t runs from this block to the next shelf's."""
    items: Ints
    appeal: Floats
    vectors: Floats
    """By block, dimension and item."""
    directions: Floats
    """By dimension and topic."""
    cone: Floats
    """The cosine of the widest angle between each topic and one of its items."""


def shelve(scene: Scene, live: Bools, topics: Topics) -> Shelves:
    count = len(topics.shares)
    items = slots_of(live)
    shelf = 2 * scene.topic[items] + (scene.format[items] > 0)
    order = np.lexsort((-scene.appeal[items], shelf))
    items, shelf = items[order], shelf[order]
    sizes = np.bincount(shelf, minlength=2 * count)
    starts = np.concatenate([[0], np.cumsum(-(-sizes // LANES))]).astype(np.int32)
    places = starts[shelf] * LANES + np.arange(len(items)) - (np.cumsum(sizes) - sizes)[shelf]

    shelved = ints(starts[-1] * LANES, fill=EMPTY)
    shelved[places] = items
    appeal = np.where(shelved == EMPTY, np.float32(-np.inf), scene.appeal[shelved])
    vectors = scene.vector[shelved].reshape(-1, LANES, DIMENSIONS).transpose(0, 2, 1).copy()

    directions, cone = floats(DIMENSIONS, padded(count)), floats(padded(count)) + 1
    directions[:, :count] = topics.directions.T
    topic = scene.topic[items]
    np.minimum.at(cone, topic, np.einsum("ij,ij->i", scene.vector[items], topics.directions[topic]))
    return Shelves(starts, shelved.reshape(-1, LANES), appeal.reshape(-1, LANES), vectors, directions, cone)
