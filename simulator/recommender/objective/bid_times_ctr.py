from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.recommender.roles import Objective
from simulator.recommender.view import Batch


@component("bid_times_ctr")
class BidTimesCtr(Objective):
    """Orders by expected revenue: the item's bid times the chance of a click."""

    def value(self, model: None, scores: Floats, items: Ints, features: Floats, batch: Batch) -> Floats:
        return scores * batch.view.catalogue.bid[items]
