from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.recommender.roles import Objective
from simulator.recommender.view import View


@component("bid_times_ctr")
class BidTimesCtr(Objective):
    """Orders by expected revenue: the item's bid times the chance of a click."""

    def value(self, chances: Floats, items: Ints, view: View) -> Floats:
        return chances * view.catalogue.bid[items]
