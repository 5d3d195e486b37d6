"""What the recommender offers for a batch of requests, and what it keeps of it for its log."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, ints
from simulator.core.batches import Requests, Served
from simulator.core.jit import kernel
from simulator.kernels.topk import best_first
from simulator.recommender.features.groups import BASIC, Schema
from simulator.recommender.serving.diagnostics import diagnose
from simulator.recommender.serving.draft import Draft
from simulator.recommender.serving.funnel import Models, Ranking, rank
from simulator.recommender.serving.slates import compose, sources_of
from simulator.recommender.serving.view import Batch
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import serving
from simulator.recommender.training.faults import Report
from simulator.recommender.training.log import Examples, Page, sample_ends


class Proposal(NamedTuple):
    served: Served
    draft: Draft
    placements: dict[int, tuple[str, str]]
    """The name and `use` behind each bit of the draft's `placed_by`."""
    history: Ints
    schema: Schema
    features: Floats
    terms: dict[str, Floats]
    """These two are of the slates, as served. A term is NaN for an item that the objective did not score."""
    orders: dict[str, Examples]
    """By target, for the stages that learn another's order."""


def propose(
    system: SystemSettings, models: Models, batch: Batch, measure: tuple[str, ...], chosen: Ints | None
) -> Proposal:
    """`chosen` slates stand in for those of re-rank and placement."""
    ranking = rank(system, models, batch)
    schema = ranking.schema
    draft = compose(system, models, ranking.ranked, batch) if chosen is None else Draft.of(chosen)
    slates, places = draft.items, _places_of(draft.items, ranking)
    features = _taken(ranking.features, places, 0)
    if (unranked := (places == EMPTY) & (slates != EMPTY)).any():
        features[unranked] = batch.features(slates, schema)[unranked]
    terms = {name: _taken(values, places, np.nan) for name, values in ranking.terms.items()}

    diagnostics = diagnose(system, models, ranking, slates, features, batch, measure)
    sources = sources_of(draft, ranking.finds)
    served = Served(
        ranking.recalled.items,
        ranking.ranked.items,
        slates,
        sources,
        draft.random,
        draft.propensities,
        diagnostics,
        batch.requests.first_position,
    )
    return Proposal(
        served,
        draft,
        system.placements_by_bit(),
        batch.history,
        schema,
        features,
        terms,
        _orders(system, ranking, batch),
    )


def page_of(requests: Requests, request_ids: Longs, own: Proposal, draft: Draft, report: Report) -> Page:
    """The draft that was shown, in a funnel's own features, less what was lost."""
    clicks, first_positions = report.feedback.clicks, ints(len(draft.items), fill=requests.first_position)
    shown = Examples(
        requests.users, draft.items, own.features, clicks.astype(np.float32), draft.weights, first_positions
    )
    page = Page(
        requests,
        request_ids,
        own.history,
        own.schema,
        shown,
        own.terms,
        report.feedback,
        draft.random,
        own.orders,
    )
    return page if report.lost is None else page.only(~report.lost & (draft.items != EMPTY))


def _orders(system: SystemSettings, ranking: Ranking, batch: Batch) -> dict[str, Examples]:
    wanted, found = {stage.training_target() for stage in system.stages().values()}, {}
    users, weights = batch.requests.users, np.ones(len(batch.requests.users), np.float32)
    if serving(system.rank) and "ranker_order" in wanted:
        items, labels = sample_ends(ranking.ranked, batch.keys("ranker's ends"))
        features = ranking.schema.select(_taken(ranking.features, _places_of(items, ranking), 0), BASIC)
        found["ranker_order"] = Examples(users, items, features, labels, weights, 0 * users)
    if ranking.preranked is not None and "prerank_order" in wanted:
        items, labels = sample_ends(
            best_first(ranking.preranked, batch.ties)[0], batch.keys("pre-ranker's ends")
        )
        found["prerank_order"] = Examples(
            users, items, batch.view.item_features[items], labels, weights, 0 * users
        )
    return found


def _places_of(items: Ints, ranking: Ranking) -> Longs:
    """Where each stands among all that reached the ranker, counting on from row to row, or EMPTY."""
    places = np.full(items.shape, EMPTY, np.int64)
    _find_places(items, ranking.ranked.items, ranking.origins, places)
    return places


def _taken(table: Floats, places: Longs, otherwise: float) -> Floats:
    found: Floats = table.reshape(-1, *table.shape[2:]).take(places, axis=0)
    if places.min(initial=0) == EMPTY:
        found[places == EMPTY] = otherwise
    return found


@kernel
def _find_places(items: Ints, ranked: Ints, origins: Ints, places: Longs) -> None:
    for row in range(len(items)):
        for position in range(items.shape[1]):
            item, after = items[row, position], np.int32(0)
            for column in range(ranked.shape[1]):  # With no early exit, this compiles to SIMD.
                after = max(after, np.int32(column + 1) if ranked[row, column] == item else np.int32(0))
            if after and item != EMPTY:
                places[row, position] = row * ranked.shape[1] + origins[row, after - 1]
