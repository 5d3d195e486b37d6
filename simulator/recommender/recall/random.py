from simulator.core.arrays import Ints
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.recommender.recall.lists import top_up
from simulator.recommender.roles import Channel
from simulator.recommender.view import Batch


@component("random")
class Random(Channel):
    """Finds items uniformly at random."""

    def recall(self, model: Ints, batch: Batch) -> Candidates:
        blank, slots = Candidates.blank(len(batch.hidden), self.quota), len(batch.view.catalogue.id)
        return top_up(blank, model, batch.hidden, batch.keys("random recall"), slots)
