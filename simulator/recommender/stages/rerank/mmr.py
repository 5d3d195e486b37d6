"""Maximal marginal relevance (Carbonell and Goldstein, 1998)."""

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints
from simulator.core.batches import Candidates
from simulator.core.jit import helper, kernel
from simulator.core.public import Catalogue
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.kernels.lanes import LANES, load, maximum, splat, store
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.rerank.similarity import (
    Shortlist,
    Spreading,
    best_gain,
    compare_with,
    gather,
    nearby,
    standardise,
    take,
)


@component("mmr")
class MaximalMarginalRelevance(Spreading):
    """Trades an item's score against its similarity to the items already placed.

    Each slot takes the highest λr − (1 − λ) · max S, r being the score standardised within the request.
    """

    relevance: Share = setting(0.15, "λ: 1 keeps the ranker's order; 0 only spreads items out.")

    def rerank(self, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        shortlist = self.shortlist(ranked.items.shape[1], batch.slate_size)
        picks, rows = ints(*pinned.shape, fill=EMPTY), floats(batch.slate_size, len(shortlist.items))
        _greedy(ranked, pinned, batch.view.aligned_catalogue, self.relevance, shortlist, rows, picks)
        return picks


@kernel
def _greedy(
    ranked: Candidates,
    pinned: Ints,
    catalogue: Catalogue,
    weight: float,
    shortlist: Shortlist,
    rows: Floats,
    picks: Ints,
) -> None:
    """`rows` holds the row of S of the item in each slot."""
    for row in range(len(picks)):
        count, columns = gather(shortlist, catalogue, ranked.items[row], pinned[row])
        standardise(ranked.scores[row], count, weight, shortlist.relevance)
        picked = 0
        for slot in range(picks.shape[1]):
            if pinned[row, slot] != EMPTY:
                _keep_row(shortlist, catalogue, columns, slot, rows)
        for slot in range(picks.shape[1]):
            if pinned[row, slot] != EMPTY or picked == count:
                continue
            first, end = nearby(shortlist, slot)
            for start in range(0, count, LANES):
                closest = splat(0.0)
                for other in range(first, end):
                    if shortlist.slots[other] != EMPTY:
                        closest = maximum(closest, load(rows, (other, start)))
                store(shortlist.gains, start, load(shortlist.relevance, start) - closest * (1 - weight))
            picks[row, picked] = take(shortlist, slot, best_gain(shortlist.gains, count))
            picked += 1
            _keep_row(shortlist, catalogue, columns, slot, rows)


@helper
def _keep_row(shortlist: Shortlist, catalogue: Catalogue, columns: int, slot: int, rows: Floats) -> None:
    compare_with(shortlist, catalogue, columns, shortlist.slots[slot])
    for start in range(0, columns, LANES):
        store(rows, (slot, start), load(shortlist.similarity, start))
