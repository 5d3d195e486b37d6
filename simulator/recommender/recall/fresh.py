from simulator.core.arrays import Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.recall.random import Random
from simulator.recommender.view import View


@component("fresh")
class Fresh(Random):
    """Finds new items, uniformly at random."""

    new_for_days: int = setting(3, "Days for which an item counts as new.", ge=1, le=3650)

    def pool(self, view: View) -> Ints:
        pool = super().pool(view)
        return pool[view.day - view.catalogue.birth_day[pool] < self.new_for_days]
