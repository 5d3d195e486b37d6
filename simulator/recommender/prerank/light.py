from typing import Literal

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.embeddings import EmbeddingModel, Embeddings, Sides, score, sides
from simulator.recommender.features import ITEM_FEATURES
from simulator.recommender.log import Lesson, Log
from simulator.recommender.roles import Preranker
from simulator.recommender.view import Batch, View


@component("light")
class Light(EmbeddingModel, Preranker):
    """One dot product a candidate, by default taught to tell the ranker's top tenth from its bottom."""

    learns_from: Literal["ranker", "clicks"] = setting("ranker", "The ranker's order, or clicks.")

    def lesson(self) -> Lesson:
        return "shown" if self.learns_from == "clicks" else "ranker_order"

    def shape(self) -> object:
        return self.learns_from

    def train(self, state: Embeddings, log: Log, view: View) -> None:
        self.fit(state, log, self.lesson(), view, ITEM_FEATURES)

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=True)

    def score(self, model: Sides, items: Ints, batch: Batch) -> Floats:
        return batch.with_optimism(items, score(model, batch.view, batch.requests.users, items))
