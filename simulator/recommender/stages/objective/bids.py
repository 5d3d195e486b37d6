"""Objectives that weigh an item's bid."""

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.roles import Objective, Predictions


@component("bid_times_ctr")
class BidTimesCtr(Objective):
    """Orders by expected revenue: the item's bid times the chance of a click."""

    def value(
        self, model: None, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> Floats:
        return predictions.first * batch.view.catalogue.bid[items]


@component("weighted_sum")
class WeightedSum(Objective):
    """Orders by the chance of a click plus a weighted second score, the item's bid."""

    weight: float = setting(0.1, "Weight of the bid, whose median is 1.", ge=0, le=1000)

    def value(
        self, model: None, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> Floats:
        return predictions.first + self.weight * batch.view.catalogue.bid[items]
