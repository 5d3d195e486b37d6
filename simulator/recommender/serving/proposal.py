"""What the recommender offers for a batch of requests, and what it keeps of it for its log."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints
from simulator.core.batches import Candidates, Served
from simulator.kernels.topk import best_first
from simulator.recommender.serving.diagnostics import audit
from simulator.recommender.serving.draft import Draft
from simulator.recommender.serving.funnel import Models, rank
from simulator.recommender.serving.slates import compose, sources_of
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import serving
from simulator.recommender.training.log import Examples, sample_ends


class Proposal(NamedTuple):
    served: Served
    features: Floats
    """Of the slates, as served."""
    draft: Draft
    ranker_order: Examples | None
    prerank_order: Examples | None
    system: SystemSettings
    """The one that made it, whose sources the draft's bits stand for."""


def propose(
    system: SystemSettings, models: Models, batch: Batch, measure: tuple[str, ...], chosen: Ints | None
) -> Proposal:
    """`chosen` slates stand in for those of re-rank and placement."""
    ranking = rank(system, models, batch)
    draft = compose(system, models, ranking.ranked, batch) if chosen is None else Draft.of(chosen)
    slates, ranked = draft.items, ranking.ranked

    def features_of(items: Ints) -> Floats:
        return batch.features_reusing(items, ranked.items, ranking.origins, ranking.features)

    features, targets = features_of(slates), {stage.training_target() for stage in system.stages().values()}
    ranker_order = prerank_order = None
    if serving(system.rank) and "ranker_order" in targets:
        ranker_order = _ends(ranked, "ranker's ends", features_of, batch)
    if ranking.preranked is not None and "prerank_order" in targets:
        ordered = best_first(ranking.preranked, batch.ties)[0]
        prerank_order = _ends(
            ordered, "pre-ranker's ends", lambda items: batch.view.item_features[items], batch
        )

    workings = audit(system, models, ranking, slates, features, batch, measure)
    served = Served(
        ranking.recalled.items, ranked.items, slates, sources_of(draft, ranking.finds), draft.random, workings
    )
    return Proposal(served, features, draft, ranker_order, prerank_order, system)


def _ends(ordered: Candidates, purpose: str, features_of: Callable[[Ints], Floats], batch: Batch) -> Examples:
    items, labels = sample_ends(ordered, batch.keys(purpose))
    return Examples(batch.requests.users, items, features_of(items), labels, np.ones(len(items), np.float32))
