"""What the recommender tells of its workings when a study measures them. It changes nothing."""

from typing import Any

import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.recommender.serving.funnel import Models, Ranking
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.objective.bids import BidTimesCtr, WeightedSum
from simulator.recommender.stages.roles import Ranker, serving

_RESCORED, _RESCORED_TOP = 4, 100
"""So many requests of a batch, and so many of their best candidates, are scored again at every position."""


def audit(
    system: SystemSettings,
    models: Models,
    ranking: Ranking,
    slates: Ints,
    features: Floats,
    batch: Batch,
    measure: tuple[str, ...],
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    ranker = serving(system.rank)
    judged = ranker if ranker and ranker.predicts_ctr() else None
    if judged and ("ranker" in measure or "position" in measure):
        own = np.tile(np.arange(slates.shape[1], dtype=np.int32), (len(slates), 1))
        found["chances"] = judged.chances(models("rank"), slates, features, batch, own)
        found["chances_on_top"] = judged.chances(models("rank"), slates, features, batch, 0 * own)
    if judged and "position" in measure and batch.requests.page == 0:
        found["rescored"] = _rescored(system, judged, models("rank"), ranking.ranked.items, batch)
    if "stages" in measure:
        stages = {
            "recall": ranking.recalled,
            "prerank": ranking.preranked,
            "rank": ranking.ranked if ranker else None,
        }
        found["stages"] = {name: scored for name, scored in stages.items() if scored is not None}
        found["ties"] = batch.ties
    return found


def _rescored(
    system: SystemSettings, ranker: Ranker, model: Any, ranked: Ints, batch: Batch
) -> dict[str, Floats]:
    """Under each way to score, values by request, serving position and candidate."""
    size = batch.slate_size
    rows = np.repeat(np.arange(min(_RESCORED, len(ranked)), dtype=np.int32), size)
    items, again = ranked[rows, :_RESCORED_TOP].copy(), batch.subset(rows)
    positions = np.repeat((np.arange(len(rows), dtype=np.int32) % size)[:, None], items.shape[1], axis=1)
    features = again.features(items)
    chances = ranker.chances(model, items, features, again, positions)
    ways = {
        "bid": BidTimesCtr(),
        "sum": system.objective if isinstance(system.objective, WeightedSum) else WeightedSum(),
    }
    values = {
        "ctr": chances,
        **{name: way.value(None, chances, items, features, again) for name, way in ways.items()},
    }
    return {name: each.reshape(-1, size, items.shape[1]) for name, each in values.items()}
