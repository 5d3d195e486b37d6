"""From the ranker's order to the slates: re-rank and placement."""

import numpy as np

from simulator.core.arrays import EMPTY, Ints, filled
from simulator.core.batches import Candidates
from simulator.core.jit import kernel
from simulator.core.threads import by_rows
from simulator.recommender.serving.draft import Draft, close_gaps, fill_free_positions
from simulator.recommender.serving.funnel import Models
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import Turn, serving


def compose(system: SystemSettings, models: Models, ranked: Candidates, batch: Batch) -> Draft:
    draft, sources = Draft.blank(len(ranked.items), batch.slate_size), system.sources()

    def place(turn: Turn) -> None:
        for name, placement in system.placement.items():
            if placement.enabled and placement.turn() == turn:
                placement.apply(models(f"placement.{name}"), draft, 1 << sources.index(name), batch)

    place(Turn.BEFORE_RERANK)
    if draft.placed_by.any():
        ranked, everything = Candidates.blank(*ranked.items.shape), ranked
        _leave_out(everything, draft.items, ranked)
    reranker = serving(system.rerank)
    picks = reranker.rerank(models("rerank"), ranked, draft.items, batch) if reranker else ranked.items
    fill_free_positions(draft, np.arange(len(picks), dtype=np.int32), picks, 0)
    if system.placement:
        for turn in (Turn.PINS, Turn.BYPASS, Turn.FLOORS):
            place(turn)
        close_gaps(draft)
    return draft


def sources_of(draft: Draft, finds: list[Candidates]) -> Ints:
    """A placed item is its placement's alone. Any other is credited to every channel that found it."""
    sources = np.zeros_like(draft.placed_by)

    def credit(part: slice) -> None:
        for channel, found in enumerate(finds):
            _credit(found.items[part], draft.items[part], channel, sources[part])

    by_rows(credit, len(sources))
    return np.where(draft.placed_by > 0, draft.placed_by, sources)


@kernel
def _leave_out(ranked: Candidates, pinned: Ints, rest: Candidates) -> None:
    for row in range(len(pinned)):
        count = 0
        for column in range(ranked.items.shape[1]):
            item, wanted = ranked.items[row, column], ranked.items[row, column] != EMPTY
            for position in range(pinned.shape[1]):
                wanted &= pinned[row, position] != item
            if wanted:
                rest.items[row, count], rest.scores[row, count] = item, ranked.scores[row, column]
                count += 1


@kernel
def _credit(found: Ints, slates: Ints, channel: int, sources: Ints) -> None:
    for row in range(len(slates)):
        for position in range(filled(slates[row])):
            item, present = slates[row, position], False
            for column in range(found.shape[1]):
                present |= found[row, column] == item
            sources[row, position] |= present << channel
