"""Channels that draw items at random."""

from simulator.core.arrays import Ints
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.recall.lists import top_up
from simulator.recommender.stages.roles import Channel


@component("random")
class Random(Channel):
    """Finds items uniformly at random."""

    def recall(self, model: Ints, batch: Batch) -> Candidates:
        blank, slots = Candidates.blank(len(batch.hidden), self.quota), len(batch.view.catalogue.id)
        return top_up(blank, model, batch.hidden, batch.keys("random recall"), slots)


@component("fresh")
class Fresh(Random):
    """Finds new items, uniformly at random."""

    new_for_days: int = setting(3, "Days for which an item counts as new.", ge=1, le=3650)

    def pool(self, view: View) -> Ints:
        pool = super().pool(view)
        return pool[view.day - view.catalogue.birth_day[pool] < self.new_for_days]
