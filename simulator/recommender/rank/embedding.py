import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.embeddings import EmbeddingModel, Embeddings, Sides, score, sides
from simulator.recommender.features import FEATURES
from simulator.recommender.log import Log
from simulator.recommender.position import PositionSettings
from simulator.recommender.roles import Ranker
from simulator.recommender.view import Batch, View


@component("embedding")
class EmbeddingRanker(EmbeddingModel, Ranker):
    """A pointwise click model on id embeddings and smoothed statistics. It scores the chance of a click."""

    position: PositionSettings = setting(PositionSettings(), "How it treats position bias.")

    def position_bias(self) -> PositionSettings:
        return self.position

    def shape(self) -> object:
        return self.position.treatment, self.position.curve

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        self.fit(state, log, "shown", view, len(FEATURES))

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=False)

    def score(self, model: Sides, items: Ints, features: Floats, batch: Batch) -> Floats:
        odds = batch.with_optimism(items, score(model, batch.view, batch.requests.users, items, features))
        return self.position.chances(
            model.state.positions, odds, np.full_like(items, self.position.serve_at - 1)
        )

    def chances(self, model: Sides, items: Ints, features: Floats, batch: Batch, positions: Ints) -> Floats:
        odds = score(model, batch.view, batch.requests.users, items, features)
        return self.position.chances(model.state.positions, odds, positions)
