import numpy as np

from simulator.core.arrays import EMPTY
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.merge.joining import join
from simulator.recommender.roles import Merger
from simulator.recommender.view import Batch


@component("mean_score")
class MeanScore(Merger):
    """An item scores the mean of its scores in the channels that found it."""

    normalise: bool = setting(
        False, "First stretches each channel's scores in a request from 0 to 1. Their own scales differ."
    )

    def merge(self, finds: list[Candidates], batch: Batch) -> Candidates:
        scaled = [_stretched(found) for found in finds] if self.normalise else finds
        merged, votes = join(scaled, len(batch.view.catalogue.id), bands=False)
        merged.scores[:] /= votes
        return merged


def _stretched(found: Candidates) -> Candidates:
    scores = np.where(found.items == EMPTY, found.scores[:, :1].clip(-1e30), found.scores)
    low, high = scores.min(axis=1, keepdims=True), scores.max(axis=1, keepdims=True)
    return found._replace(scores=(found.scores - low) / np.maximum(high - low, 1e-12))
