"""What the recommender tells of its workings when a study measures them. It changes nothing."""

from typing import Any

import numpy as np

from simulator.core.arrays import Floats, Ints, ints
from simulator.core.batches import Diagnostics, positions_from
from simulator.recommender.serving.funnel import Models, Ranking
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.objective.bids import BidTimesCtr, WeightedSum
from simulator.recommender.stages.roles import Predictions, Ranker, serving

_RESCORED, _RESCORED_TOP = 4, 100
"""So many requests of a batch, and so many of their best candidates, are scored again at every position."""


def diagnose(
    system: SystemSettings,
    models: Models,
    ranking: Ranking,
    slates: Ints,
    features: Floats,
    batch: Batch,
    measure: tuple[str, ...],
) -> Diagnostics:
    found, ranker = Diagnostics(), serving(system.rank)
    if ranker and ranker.predicts_ctr() and ("ranker" in measure or "position" in measure):
        model, own = models("rank"), system.feature_schema().select(features, ranker.feature_schema())
        positions = positions_from(ints(len(slates), fill=batch.requests.first_position), slates.shape[1])
        as_shown, on_top = (
            ranker.chances(model, slates, own, batch, at) for at in (positions, 0 * positions)
        )
        found = Diagnostics(as_shown, on_top)
        if "position" in measure and batch.requests.page == 0:
            found = found._replace(rescored=_rescored(system, ranker, model, ranking.ranked.items, batch))
    if "stages" in measure:
        stages = {
            "recall": ranking.recalled,
            "prerank": ranking.preranked,
            "rank": ranking.ranked if ranker else None,
        }
        scored = {name: each for name, each in stages.items() if each is not None}
        found = found._replace(stages=scored, ties=batch.ties)
    return found


def _rescored(
    system: SystemSettings, ranker: Ranker, model: Any, ranked: Ints, batch: Batch
) -> dict[str, Floats]:
    """Under each way to score, values by request, serving position and candidate."""
    size = batch.slate_size
    rows = np.repeat(np.arange(min(_RESCORED, len(ranked)), dtype=np.int32), size)
    items, again = ranked[rows, :_RESCORED_TOP].copy(), batch.subset(rows)
    positions = np.repeat((np.arange(len(rows), dtype=np.int32) % size)[:, None], items.shape[1], axis=1)
    features = again.features(items, ranker.feature_schema())
    chances = ranker.chances(model, items, features, again, positions)
    ways: dict[str, BidTimesCtr | WeightedSum] = {
        "bid": BidTimesCtr(),
        "sum": system.objective if isinstance(system.objective, WeightedSum) else WeightedSum(),
    }
    values = {
        "ctr": chances,
        **{
            name: way.value(None, Predictions(click=chances), items, features, again)
            for name, way in ways.items()
        },
    }
    return {name: each.reshape(-1, size, items.shape[1]) for name, each in values.items()}
