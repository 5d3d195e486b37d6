from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.recommender.features.basic import FEATURES
from simulator.recommender.models.embeddings import Embeddings, Sides, blank_embeddings, fit, score, sides
from simulator.recommender.models.losses import Loss
from simulator.recommender.models.position import PositionWeights
from simulator.recommender.models.ranking import ModelRanker
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Examples


@component("embedding")
class EmbeddingRanker(ModelRanker):
    """A model on id embeddings and the 16 basic features. By default it scores the chance of a click."""

    def blank(self, view: View) -> Embeddings:
        return blank_embeddings(view, self.position)

    def positions(self, state: Embeddings | Sides) -> PositionWeights:
        return state.positions if isinstance(state, Embeddings) else state.state.positions

    def fit(self, state: Embeddings, examples: list[Examples], loss: Loss, view: View) -> None:
        fit(state, examples, loss, view, FEATURES)

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=False)

    def log_odds(self, model: Sides, items: Ints, features: Floats, batch: Batch) -> Floats:
        return score(model, batch.view, batch.requests.users, items, features)
