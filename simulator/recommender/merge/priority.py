import numpy as np

from simulator.core.arrays import Ints, filled, ints, single, unsigned
from simulator.core.batches import Candidates
from simulator.core.jit import kernel
from simulator.core.registry import component
from simulator.recommender.roles import Merger
from simulator.recommender.view import Batch


@component("priority")
class Priority(Merger):
    """All of the first channel's finds rank above the second's, and so on down."""

    def merge(self, finds: list[Candidates], batch: Batch) -> Candidates:
        ends = np.cumsum([found.items.shape[1] for found in finds])
        joined = Candidates(*(np.concatenate(part, axis=1) for part in zip(*finds, strict=True)))
        merged = Candidates.blank(*joined.items.shape)
        _merge(joined, ends, ints(len(batch.view.catalogue.id), fill=-1), merged)
        return merged


@kernel
def _merge(joined: Candidates, ends: Ints, taken: Ints, merged: Candidates) -> None:
    for row in range(len(joined.items)):
        count, start = 0, 0
        for channel in range(len(ends)):
            items, scores = (
                joined.items[row, start : ends[channel]],
                joined.scores[row, start : ends[channel]],
            )
            for column in range(filled(items)):
                item, score = unsigned(items[column]), scores[column]
                if taken[item] != row:
                    taken[item] = row
                    # Squashed into (-1, 1), so that a channel's scores keep their order within its own band.
                    merged.items[row, count] = item
                    merged.scores[row, count] = score / (single(1) + abs(score)) - single(2 * channel)
                    count += 1
            start = ends[channel]
