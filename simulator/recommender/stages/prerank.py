from typing import Literal

from simulator.core.arrays import Floats, Ints
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.models.embeddings import DotProductModel, Embeddings, Sides, score, sides
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Preranker


@component("light")
class Light(DotProductModel, Preranker):
    """One dot product a candidate, by default taught to tell the ranker's top tenth from its bottom."""

    learning_rate: float = setting(0.7, "Adagrad's step size.", gt=0, le=10)
    learns_from: Literal["ranker", "clicks"] = setting("ranker", "The ranker's order, or clicks.")

    def training_target(self) -> str:
        return "clicks" if self.learns_from == "clicks" else "ranker_order"

    def prepare(self, state: Embeddings, view: View) -> Sides:
        return sides(state, view, item_features=True)

    def score(self, model: Sides, items: Ints, batch: Batch) -> Floats:
        return batch.with_bonus(items, score(model, batch.view, batch.requests.users, items))
