"""One batch of requests through recall, merge, pre-rank and rank."""

from collections.abc import Callable
from typing import Any, NamedTuple

from simulator.core.arrays import Floats, Ints, slots_of
from simulator.core.batches import Candidates
from simulator.core.topk import best_first, keep_best
from simulator.recommender.roles import Channel, serving
from simulator.recommender.settings import SystemSettings
from simulator.recommender.view import Batch

Models = Callable[[str], Any]
"""The serving model of the component at a path."""


class Ranking(NamedTuple):
    finds: list[Candidates]
    """Of each channel that serves."""
    recalled: Candidates
    preranked: Candidates | None
    """The recalled, with the pre-ranker's scores."""
    ranked: Candidates
    """Best first."""
    features: Floats
    origins: Ints
    """The column of `features` that belongs to each ranked item."""


def rank(system: SystemSettings, models: Models, batch: Batch) -> Ranking:
    finds = [
        _recall(channel, models(f"recall.{name}"), batch)
        for name, channel in system.recall.channels.items()
        if channel.enabled
    ]
    merge = system.recall.merge
    recalled = merge.merge(finds or [Candidates.blank(len(batch.requests.users), 1)], batch)
    candidates = recalled = keep_best(recalled, merge.limit, batch.ties) if merge.limit else recalled

    ranker, preranker = serving(system.rank), serving(system.prerank)
    preranked = None
    if ranker and preranker:
        preranked = Candidates(recalled.items, preranker.score(models("prerank"), recalled.items, batch))
        candidates = keep_best(preranked, preranker.keep, batch.ties)

    features = batch.features(candidates.items)
    if ranker:
        scores = ranker.score(models("rank"), candidates.items, features, batch)
        if objective := serving(system.objective):
            scores = objective.value(models("objective"), scores, candidates.items, features, batch)
        candidates = Candidates(candidates.items, scores)
    ranked, origins = best_first(candidates, batch.ties)
    return Ranking(finds, recalled, preranked, ranked, features, origins)


def _recall(channel: Channel, model: Any, batch: Batch) -> Candidates:
    served = channel.serves(batch)
    if served.all():
        return channel.recall(model, batch)
    found, rows = Candidates.blank(len(served), channel.quota), slots_of(served)
    if len(rows):
        found.items[rows], found.scores[rows] = channel.recall(model, batch.subset(rows))
    return found
