from simulator.core.batches import Candidates
from simulator.core.registry import component
from simulator.recommender.merge.joining import join
from simulator.recommender.roles import Merger
from simulator.recommender.view import Batch


@component("priority")
class Priority(Merger):
    """All of the first channel's finds rank above the second's, and so on down."""

    def merge(self, finds: list[Candidates], batch: Batch) -> Candidates:
        return join(finds, len(batch.view.catalogue.id), bands=True)[0]
