from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.roles import Objective
from simulator.recommender.view import View


@component("weighted_sum")
class WeightedSum(Objective):
    """Orders by the chance of a click plus a weighted second score, the item's bid."""

    weight: float = setting(0.1, "Weight of the bid, whose median is 1.", ge=0, le=1000)

    def value(self, chances: Floats, items: Ints, view: View) -> Floats:
        return chances + self.weight * view.catalogue.bid[items]
