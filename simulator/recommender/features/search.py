"""Features of a search: how near an item is to the query, and how much this user has minded that."""

from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints
from simulator.core.tables import PerUser
from simulator.recommender.features.groups import FeatureGroup, feature_group
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Page

_KNOTS = np.array([0.0, 0.15, 0.3, 0.45, 0.6, 0.75], np.float32)
_MATCHES = ("query_match", "query_topic_match")
_PAGES = 32
_SHARPNESS = 2.0
_PRIOR_PAGES = 4
"""It shrinks what a short history says toward 0."""


class SearchHistory(NamedTuple):
    """Each user's latest searched pages. The oldest is overwritten."""

    queries: PerUser[Floats]
    leanings: PerUser[Floats]
    """How far the page's clicks leaned toward the items nearer to the query."""
    pages: PerUser[Ints]


@feature_group("search")
class SearchFeatures(FeatureGroup):
    features: ClassVar = {
        **dict.fromkeys(("has_query", *_MATCHES), "search"),
        **{f"{match}_over_{knot:g}": "search" for match in _MATCHES for knot in _KNOTS},
        "minds_relevance": None,
    }
    order = 2

    def blank(self, view: View) -> SearchHistory:
        return SearchHistory(floats(0, _PAGES, view.dimensions), floats(0, _PAGES), ints(0))

    def observe(self, state: SearchHistory, page: Page, expected: Floats, view: View) -> None:
        requests = page.requests
        searched = (
            np.flatnonzero(requests.queries.any(axis=1) & (page.shown.items != EMPTY).any(axis=1))
            if len(requests.queries)
            else ints(0)
        )
        if not len(searched):
            return
        users, queries, slates = (
            requests.users[searched],
            requests.queries[searched],
            page.shown.items[searched],
        )
        match = np.einsum("rcd,rd->rc", view.catalogue.content[slates], queries)
        looks = expected[searched] * (slates != EMPTY)
        usual = (match * looks).sum(axis=1, keepdims=True) / np.maximum(
            looks.sum(axis=1, keepdims=True), 1e-9
        )
        place = state.pages[users] % _PAGES
        state.queries[users, place] = queries
        state.leanings[users, place] = ((match - usual) * page.feedback.clicks[searched]).sum(axis=1)
        state.pages[users] += 1

    def prepare(self, state: SearchHistory, view: View) -> Floats:
        """The direction of each item's topic, as the catalogue's content shows it."""
        sums, catalogue = floats(view.topics, view.dimensions), view.catalogue
        np.add.at(sums, catalogue.topic, catalogue.content)
        return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))[
            catalogue.topic
        ]

    def compute(self, state: SearchHistory, prepared: Floats, items: Ints, batch: Batch) -> Floats:
        features, queries, users = (
            floats(*items.shape, self.width),
            batch.requests.queries,
            batch.requests.users,
        )
        if not len(queries):
            return features
        for name, vectors in zip(_MATCHES, (batch.view.catalogue.content, prepared), strict=True):
            match, knots = np.einsum("rcd,rd->rc", vectors[items], queries), self.column(f"{name}_over_0")
            features[..., self.column(name)] = match
            features[..., knots : knots + len(_KNOTS)] = np.maximum(match[..., None] - _KNOTS, 0)
        attention = np.exp(_SHARPNESS * (np.einsum("rpd,rd->rp", state.queries[users], queries) - 1))
        attention *= np.arange(_PAGES) < state.pages[users, None]
        minds = (attention * state.leanings[users]).sum(axis=1) / (attention.sum(axis=1) + _PRIOR_PAGES)
        has_query = queries.any(axis=1, keepdims=True)
        self.write(features, has_query=has_query, minds_relevance=10 * minds[:, None] * has_query)
        return features
