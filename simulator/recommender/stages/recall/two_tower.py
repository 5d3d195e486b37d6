from typing import Literal

from simulator.core.arrays import Floats, Ints, floats
from simulator.core.batches import Candidates
from simulator.core.jit import kernel
from simulator.core.public import Audience
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.kernels.search import Scanner
from simulator.kernels.search_index import build_index
from simulator.recommender.models.embeddings import TASTE, DotProductModel, Embeddings, sides, user_side
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Channel


@component("two_tower")
class TwoTower(DotProductModel, Channel):
    """Finds the items whose learned vectors lie nearest to the user's, by exact search."""

    learns_from: Literal["clicks", "prerank"] = setting("clicks", "Clicks, or the pre-ranker's order.")

    def training_target(self) -> str:
        return "clicks" if self.learns_from == "clicks" else "prerank_order"

    def prepare(self, state: Embeddings, view: View) -> tuple[Embeddings, Scanner]:
        model = sides(state, view, item_features=True)
        return state, Scanner(build_index(self.pool(view), model.item_vectors, model.item_terms))

    def recall(self, model: tuple[Embeddings, Scanner], batch: Batch) -> Candidates:
        state, scanner = model
        users = batch.requests.users
        queries = floats(len(users), state.width)
        _queries(state, batch.view.audience, users, queries)
        return scanner.serve(
            batch.requests,
            queries,
            state.users[users, TASTE],
            batch.hidden,
            self.quota,
            batch.ties,
            batch.bonus,
        )


@kernel
def _queries(state: Embeddings, audience: Audience, users: Ints, queries: Floats) -> None:
    for row in range(len(users)):
        user_side(queries[row], state, audience, users[row])
