"""Joins the channels' finds, with each item once."""

import numpy as np

from simulator.core.arrays import Floats, Ints, filled, ints, single, unsigned
from simulator.core.batches import Candidates
from simulator.core.jit import kernel


def join(finds: list[Candidates], slots: int, bands: bool) -> tuple[Candidates, Ints]:
    """The items, and how many channels found each. An item scores the sum of its scores.

    With `bands` it keeps its first channel's score alone, squashed into a band below the channel before.
    """
    ends = np.cumsum([found.items.shape[1] for found in finds], dtype=np.int32)
    items, scores = (np.concatenate(part, axis=1) for part in zip(*finds, strict=True))
    merged, votes = Candidates.blank(*items.shape), ints(*items.shape, fill=1)
    _join(items, scores, ends, bands, ints(slots), merged, votes)
    return merged, votes


@kernel
def _join(
    items: Ints, scores: Floats, ends: Ints, bands: bool, places: Ints, merged: Candidates, votes: Ints
) -> None:
    for row in range(len(items)):
        count = start = 0
        for channel in range(len(ends)):
            for column in range(start, start + filled(items[row, start : ends[channel]])):
                item, score = items[row, unsigned(column)], scores[row, unsigned(column)]
                place = unsigned(places[unsigned(item)])
                if merged.items[row, place] == item:
                    votes[row, place] += 1
                    merged.scores[row, place] += single(0) if bands else score
                else:
                    places[unsigned(item)], merged.items[row, count] = count, item
                    merged.scores[row, count] = (
                        score / (single(1) + abs(score)) - single(2 * channel) if bands else score
                    )
                    count += 1
            start = ends[channel]
