"""Maximal marginal relevance (Carbonell and Goldstein, 1998)."""

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints
from simulator.core.batches import Candidates
from simulator.core.jit import kernel
from simulator.core.public import Catalogue
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.kernels.vectors import add_scaled, argmax, fill, raise_to, with_padding
from simulator.recommender.serving.view import Batch
from simulator.recommender.stages.rerank.similarity import (
    Shortlist,
    Spreading,
    compare_with,
    gather,
    nearby,
    standardise,
    take,
)


@component("mmr")
class MaximalMarginalRelevance(Spreading):
    """Trades an item's score against its similarity to the items already placed.

    Each position takes the highest λr − (1 − λ) · max S, r being the score standardised within the request.
    """

    relevance: Share = setting(0.15, "λ: 1 keeps the ranker's order; 0 only spreads items out.")

    def rerank(self, model: None, ranked: Candidates, pinned: Ints, batch: Batch) -> Ints:
        shortlist = self.shortlist(ranked.items.shape[1], batch)
        picks, rows = ints(*pinned.shape, fill=EMPTY), floats(batch.slate_size, len(shortlist.items))
        _greedy(ranked, pinned, batch.view.padded_catalogue, self.relevance, shortlist, rows, picks)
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
    """`rows` holds the row of S of the item at each position."""
    for row in range(len(picks)):
        count, columns = gather(shortlist, catalogue, ranked.items[row], pinned[row])
        standardise(ranked.scores[row], count, weight, shortlist.relevance)
        closest, gains, picked = (
            shortlist.similarity[: with_padding(count)],
            shortlist.gains[: with_padding(count)],
            0,
        )
        for position in range(picks.shape[1]):
            if pinned[row, position] != EMPTY:
                compare_with(rows[position], shortlist, catalogue, columns, shortlist.placed[position])
        for position in range(picks.shape[1]):
            if pinned[row, position] != EMPTY or picked == count:
                continue
            fill(closest, 0.0)
            first, end = nearby(shortlist, position)
            for other in range(first, end):
                if shortlist.placed[other] != EMPTY:
                    raise_to(closest, rows[other])
            add_scaled(gains, shortlist.relevance, closest, -(1 - weight))  # λr − (1 − λ) · max S
            picks[row, picked] = take(shortlist, position, argmax(gains))
            picked += 1
            compare_with(rows[position], shortlist, catalogue, columns, shortlist.placed[position])
