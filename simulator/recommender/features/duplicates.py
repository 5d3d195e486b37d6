"""Spots re-uploads by their content, so that they inherit the old item's record."""

import numpy as np

from simulator.core.arrays import EMPTY, Ints, ints, slots_of
from simulator.core.batches import Ties
from simulator.core.draws import Draws
from simulator.core.public import Catalogue, Turnover
from simulator.core.settings import Settings, Share, setting
from simulator.kernels.search import nearest
from simulator.kernels.search_index import build_index
from simulator.kernels.vectors import padded_vectors


class DuplicateSettings(Settings):
    """A new item that looks like one of yesterday's starts with its counts, its exposures and its weights."""

    enabled: bool = setting(False, "Switches the check on or off.")
    similarity: Share = setting(0.9, "The cosine of two content vectors from which they count as one item.")


def find_originals(
    settings: DuplicateSettings, yesterday: Catalogue, turnover: Turnover, draws: Draws
) -> tuple[Ints, Ints]:
    """The slots of the arrivals that look like copies, and those of the items that they look like."""
    arrivals = turnover.arrivals
    if not (settings.enabled and len(arrivals.id) and yesterday.live.any()):
        return ints(0), ints(0)
    index, count = build_index(slots_of(yesterday.live), padded_vectors(yesterday.content)), len(arrivals.id)
    ties, none_hidden = (
        Ties(draws.keys("duplicate ties", arrivals.id), yesterday.id),
        ints(count, 1, fill=EMPTY),
    )
    found = nearest(index, padded_vectors(arrivals.content), none_hidden, 1, ties)
    alike = np.flatnonzero(found.scores[:, 0] >= settings.similarity)
    return turnover.arrival_slots[alike], found.items[alike, 0]
