from simulator.core.arrays import Bools, floats
from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.kernels.bonus import NO_BONUS
from simulator.kernels.search import Scanner
from simulator.kernels.search_index import build_index
from simulator.kernels.vectors import padded_vectors
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Channel


@component("query")
class QueryMatch(Channel):
    """For a request with a query, finds the items whose content lies nearest to it."""

    def needs(self) -> set[str]:
        return {"search"}

    def serves(self, batch: Batch) -> Bools:
        queries = batch.requests.queries  # In the shadow, it may run before the world has search.
        return super().serves(batch) & (queries.any(axis=1) if len(queries) else False)

    def prepare(self, state: None, view: View) -> Scanner:
        return Scanner(build_index(self.pool(view), view.padded_catalogue.content))

    def recall(self, model: Scanner, batch: Batch) -> Candidates:
        queries = padded_vectors(batch.requests.queries)
        return model.serve(
            batch.requests, queries, floats(len(queries)), batch.hidden, self.quota, batch.ties, NO_BONUS
        )
