"""One batch of requests through recall, merge, pre-rank, rank and re-rank."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, ints, unsigned
from simulator.core.batches import Candidates, Served
from simulator.core.jit import kernel
from simulator.core.topk import best_first, keep_best
from simulator.recommender.log import Examples, sample_ends
from simulator.recommender.settings import SystemSettings
from simulator.recommender.view import Batch

Models = Callable[[str], Any]
"""The serving model of the component at a path."""


class Proposal(NamedTuple):
    served: Served
    features: Floats
    """Of the slates, as served."""
    ranker_order: Examples | None


def propose(system: SystemSettings, models: Models, batch: Batch) -> Proposal:
    rows = len(batch.requests.users)
    finds = {
        name: channel.recall(models(f"recall.{name}"), batch)
        for name, channel in system.recall.channels.items()
        if channel.enabled
    }
    merge = system.recall.merge
    recalled = merge.merge([*finds.values()] or [Candidates.blank(rows, 1)], batch)
    candidates = recalled = keep_best(recalled, merge.limit, batch.ties) if merge.limit else recalled

    ranker = system.rank if system.rank and system.rank.enabled else None
    if ranker and system.prerank and system.prerank.enabled:
        scores = system.prerank.score(models("prerank"), recalled.items, batch)
        candidates = keep_best(Candidates(recalled.items, scores), system.prerank.keep, batch.ties)

    features = batch.features(candidates.items)
    if ranker:
        candidates = Candidates(
            candidates.items, ranker.score(models("rank"), candidates.items, features, batch)
        )
    ranked, origins = best_first(candidates, batch.ties)

    if system.rerank and system.rerank.enabled:
        picks = system.rerank.rerank(ranked, batch)
    else:
        picks = np.tile(np.arange(batch.slate_size, dtype=np.int32), (rows, 1))
    slates, slate_features = _pick(ranked.items, origins, features, picks)

    ranker_order = None
    if ranker:
        ends, labels = sample_ends(ranked, batch.keys("ranker's ends"))
        ranker_order = Examples(batch.requests.users, *_pick(ranked.items, origins, features, ends), labels)

    sources = ints(*slates.shape)
    for channel, found in enumerate(finds.values()):
        _credit(found.items, slates, channel, sources)
    return Proposal(Served(recalled.items, ranked.items, slates, sources), slate_features, ranker_order)


def _pick(ranked: Ints, origins: Ints, features: Floats, columns: Ints) -> tuple[Ints, Floats]:
    items = ints(*columns.shape, fill=EMPTY)
    picked = np.zeros((*columns.shape, features.shape[2]), np.float32)
    _gather(ranked, origins, features, columns, items, picked)
    return items, picked


@kernel
def _gather(
    ranked: Ints, origins: Ints, features: Floats, columns: Ints, items: Ints, picked: Floats
) -> None:
    for row in range(len(columns)):
        for place in range(columns.shape[1]):
            column = columns[row, place]
            if 0 <= column < ranked.shape[1]:
                items[row, place], origin = ranked[row, column], unsigned(origins[row, column])
                for feature in range(features.shape[2]):
                    picked[row, place, feature] = features[row, origin, feature]


@kernel
def _credit(found: Ints, slates: Ints, channel: int, sources: Ints) -> None:
    for row in range(len(slates)):
        for position in range(filled(slates[row])):
            item, present = slates[row, position], False
            for column in range(found.shape[1]):
                present |= found[row, column] == item
            sources[row, position] |= present << channel
