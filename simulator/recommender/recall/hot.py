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
        return top_of(model, batch.view.item_features[model, 0], self.quota, batch)
