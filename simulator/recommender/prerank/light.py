from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.recommender.embeddings import EmbeddingModel, Embeddings, Sides, score, sides
from simulator.recommender.features import ITEM_FEATURES
from simulator.recommender.log import Log
from simulator.recommender.losses import PAIRWISE
from simulator.recommender.roles import Preranker
from simulator.recommender.view import Batch, View


@component("light")
class Light(EmbeddingModel, Preranker):
    """One dot product a candidate, trained to tell the ranker's top tenth from its bottom tenth."""

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        self.fit(state, log.examples("ranker_order", view), view, PAIRWISE, ITEM_FEATURES)

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=True)

    def score(self, model: Sides, items: Ints, batch: Batch) -> Floats:
        return batch.with_optimism(items, score(model, batch.view, batch.requests.users, items))
