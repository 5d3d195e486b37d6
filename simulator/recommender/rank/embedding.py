import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints
from simulator.core.registry import component
from simulator.recommender.embeddings import EmbeddingModel, Embeddings, Sides, score, sides
from simulator.recommender.features import FEATURES
from simulator.recommender.log import Log
from simulator.recommender.losses import POINTWISE
from simulator.recommender.roles import Ranker
from simulator.recommender.view import Batch, View


@component("embedding")
class EmbeddingRanker(EmbeddingModel, Ranker):
    """A pointwise click model on id embeddings and smoothed statistics. It scores the chance of a click."""

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        self.fit(state, log.examples("shown", view), view, POINTWISE, len(FEATURES))

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=False)

    def score(self, model: Sides, items: Ints, features: Floats, batch: Batch) -> Floats:
        odds = batch.with_optimism(items, score(model, batch.view, batch.requests.users, items, features))
        odds += model.state.positions[0, 0]
        return np.where(items == EMPTY, odds, _chances(odds))

    def predict(self, model: Sides, slates: Ints, features: Floats, batch: Batch) -> tuple[Floats, Floats]:
        odds = score(model, batch.view, batch.requests.users, slates, features)
        return odds, _chances(odds + model.state.positions[: slates.shape[1], 0])


def _chances(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(odds, -80))))
