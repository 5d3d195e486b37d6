"""What the recommender offers for a batch of requests, and what it keeps of it for its log."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats
from simulator.core.batches import Served
from simulator.recommender.funnel import Models, Ranking, rank
from simulator.recommender.log import Examples, sample_ends
from simulator.recommender.roles import serving
from simulator.recommender.settings import SystemSettings
from simulator.recommender.slates import compose, sources_of
from simulator.recommender.view import Batch


class Proposal(NamedTuple):
    served: Served
    features: Floats
    """Of the slates, as served."""
    weights: Floats
    ranker_order: Examples | None


def propose(system: SystemSettings, models: Models, batch: Batch, measure: tuple[str, ...]) -> Proposal:
    ranking = rank(system, models, batch)
    draft = compose(system, models, ranking.ranked, batch)
    slates, ranker = draft.items, serving(system.rank)
    features = batch.features_reusing(slates, ranking.ranked.items, ranking.origins, ranking.features)

    scores = chances = np.full(slates.shape, np.nan, np.float32)
    if ranker and "ranker" in measure:
        scores, chances = ranker.predict(models("rank"), slates, features, batch)
    sources = sources_of(draft, ranking.finds)
    served = Served(
        ranking.recalled.items, ranking.ranked.items, slates, sources, draft.random, scores, chances
    )
    return Proposal(served, features, draft.weights, _ranker_order(ranking, batch) if ranker else None)


def _ranker_order(ranking: Ranking, batch: Batch) -> Examples:
    ranked, users = ranking.ranked, batch.requests.users
    items, labels = sample_ends(ranked, batch.keys("ranker's ends"))
    features = batch.features_reusing(items, ranked.items, ranking.origins, ranking.features)
    return Examples(users, items, features, labels, np.ones(len(users), np.float32))
