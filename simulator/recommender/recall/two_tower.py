from typing import Literal

import numpy as np

from simulator.core.arrays import Floats, Ints, floats
from simulator.core.batches import Candidates
from simulator.core.jit import kernel
from simulator.core.lanes import store
from simulator.core.public import DIMENSIONS, Audience
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.recommender.lessons import Lesson
from simulator.recommender.models.embeddings import TASTE, DotProductModel, Embeddings, sides, user_side
from simulator.recommender.recall.scan import Index, build_index, nearest
from simulator.recommender.roles import Channel
from simulator.recommender.view import Batch, View


@component("two_tower")
class TwoTower(DotProductModel, Channel):
    """Finds the items whose learned vectors lie nearest to the user's, by exact search."""

    learns_from: Literal["clicks", "prerank"] = setting("clicks", "Clicks, or the pre-ranker's order.")

    def lesson(self) -> Lesson:
        return "clicks" if self.learns_from == "clicks" else "prerank_order"

    def prepare(self, state: Embeddings, view: View) -> tuple[Embeddings, Index]:
        model = sides(state, view, item_features=True)
        vectors = np.column_stack([model.item_vectors, view.catalogue.format, model.item_biases])
        return state, build_index(self.pool(view), vectors)

    def recall(self, model: tuple[Embeddings, Index], batch: Batch) -> Candidates:
        state, index = model
        queries = floats(len(batch.requests.users), DIMENSIONS + 2)
        _queries(state, batch.view.audience, batch.requests.users, queries)
        return nearest(
            index, queries, batch.hidden, self.quota, batch.ties, batch.view.optimism, batch.optimism_starts
        )


@kernel
def _queries(state: Embeddings, audience: Audience, users: Ints, queries: Floats) -> None:
    for row in range(len(users)):
        store(queries, row, user_side(state, audience, users[row]))
        queries[row, DIMENSIONS] = state.users[users[row], TASTE]
        queries[row, DIMENSIONS + 1] = 1.0
