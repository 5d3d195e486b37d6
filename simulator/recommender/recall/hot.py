from simulator.core.arrays import Ints
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.recommender.recall.lists import top_of
from simulator.recommender.roles import Channel
from simulator.recommender.view import Batch


@component("hot")
class Hot(Channel):
    """Finds the items with the best smoothed CTR, the same for everyone."""

    def recall(self, model: Ints, batch: Batch) -> Candidates:
        scores = batch.with_optimism(model[None], batch.view.item_features[model, 0][None])
        return top_of(model, scores[0], self.quota, batch)
