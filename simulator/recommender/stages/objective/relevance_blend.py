import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.models.relevance import SEARCH, blank_relevance, learn_ratings, relevance_of
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Gradient, Objective, Predictions
from simulator.recommender.training.log import Log


@component("relevance_blend")
class RelevanceBlend(Gradient, Objective):
    """Blends two separate scores: the ranker's, times exp(weight × relevance) by a model of the ratings."""

    weight: float = setting(2.0, "Weight of relevance, which runs from 0 to 1.", ge=0, le=50)

    def reads(self) -> tuple[str, ...]:
        return SEARCH.names

    def needs(self) -> set[str]:
        return {"search"}

    def blank(self, view: View) -> Floats:
        return blank_relevance()

    def train(self, state: Floats, log: Log, view: View) -> None:
        for _ in range(self.epochs):
            learn_ratings(state, log, self.learning_rate, view.sum_kept)

    def value(
        self, model: Floats, predictions: Predictions, items: Ints, features: Floats, batch: Batch
    ) -> Floats:
        relevance = relevance_of(model, self.feature_schema().select(features, SEARCH))
        return np.asarray(predictions.first * np.exp(self.weight * (relevance - 1)))
