"""One batch of requests through recall, merge, pre-rank and rank."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, slots_of
from simulator.core.batches import Candidates
from simulator.core.errors import divergence
from simulator.core.jit import kernel
from simulator.kernels.topk import best_first, keep_best
from simulator.recommender.features.groups import Schema
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import Channel, Predictions, Ranker, serving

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
    """Of those that reached the ranker, in `schema` and in no order."""
    terms: dict[str, Floats]
    """What the objective wants logged of them."""
    origins: Ints
    """The column of `features` that belongs to each ranked item."""
    schema: Schema


def rank(system: SystemSettings, models: Models, batch: Batch) -> Ranking:
    finds = [
        _recall(channel, models(f"recall.{name}"), batch)
        for name, channel in system.recall.channels.items()
        if channel.enabled
    ]
    merge = system.recall.merge
    recalled = merge.merge(models("merge"), finds or [Candidates.blank(len(batch.requests.users), 1)], batch)
    candidates = recalled = keep_best(recalled, merge.limit, batch.ties) if merge.limit else recalled

    ranker, preranker = serving(system.rank), serving(system.prerank)
    preranked = None
    if ranker and preranker:
        preranked = Candidates(recalled.items, preranker.score(models("prerank"), recalled.items, batch))
        _require_finite(preranked, "prerank", preranker.use, batch)
        candidates = keep_best(preranked, preranker.keep, batch.ties)

    schema = system.feature_schema()
    features = batch.features(candidates.items, schema)
    terms: dict[str, Floats] = {}
    if ranker:
        with np.errstate(over="ignore", invalid="ignore"):  # The checks name the stage instead.
            candidates, terms = _score(system, schema, ranker, models, candidates.items, features, batch)
    else:
        _require_finite(candidates, "recall.merge", merge.use, batch)
    ranked, origins = best_first(candidates, batch.ties)
    return Ranking(finds, recalled, preranked, ranked, features, terms, origins, schema)


def _score(
    system: SystemSettings,
    schema: Schema,
    ranker: Ranker,
    models: Models,
    items: Ints,
    features: Floats,
    batch: Batch,
) -> tuple[Candidates, dict[str, Floats]]:
    """The ranker predicts, and the objective, if there is one, makes a score of that."""
    objective = serving(system.objective)
    wanted = objective.predictions_used() if objective else ()
    predictions = ranker.predict(
        models("rank"), items, schema.select(features, ranker.feature_schema()), batch, wanted
    )
    _require_finite(Candidates(items, predictions.first), "rank", ranker.use, batch)
    if not objective:
        return Candidates(items, predictions.first), {}
    own = schema.select(features, objective.feature_schema())
    values = Predictions.named("score", objective.value(models("objective"), predictions, items, own, batch))
    _require_finite(scored := Candidates(items, values.first), "objective", objective.use, batch)
    return scored, dict(list(values.items())[1:])


def _require_finite(scored: Candidates, path: str, use: str, batch: Batch) -> None:
    """The kernels that follow take -inf for a missing item, and would read out of bounds."""
    if _any_unscored(scored.items.ravel(), scored.scores.ravel()):
        raise divergence(path, use, batch.view.day)


@kernel
def _any_unscored(items: Ints, scores: Floats) -> bool:
    found = False
    for place in range(len(items)):
        found |= (items[place] != EMPTY) & (scores[place] - scores[place] != 0)
    return found


def _recall(channel: Channel, model: Any, batch: Batch) -> Candidates:
    served = channel.serves(batch)
    if served.all():
        return channel.recall(model, batch)
    found, rows = Candidates.blank(len(served), channel.quota), slots_of(served)
    if len(rows):
        found.items[rows], found.scores[rows] = channel.recall(model, batch.subset(rows))
    return found
