"""Features of a search: how near an item is to the query, and how much this user has minded that."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, floats, ints
from simulator.core.batches import Requests
from simulator.core.public import DIMENSIONS, Audience, Catalogue
from simulator.core.tables import PerUser
from simulator.kernels.lanes import LANES
from simulator.recommender.features.statistics import FeatureSettings, Statistics
from simulator.recommender.serving.draft import Draft

_KNOTS = np.array([0.0, 0.15, 0.3, 0.45, 0.6, 0.75], np.float32)
SEARCH_FEATURES = (
    *("has_query", "query_match", "query_topic_match"),
    *(f"query_match_over_{knot:g}" for knot in _KNOTS),
    *(f"query_topic_match_over_{knot:g}" for knot in _KNOTS),
    "minds_relevance",
)
_PAGES = 32
_SHARPNESS = 2.0


class SearchHistory(NamedTuple):
    """Each user's latest searched pages."""

    queries: PerUser[Floats]
    leanings: PerUser[Floats]
    """How far the page's clicks leaned toward the items nearer to the query."""
    pages: PerUser[Ints]

    def fade(self, settings: FeatureSettings) -> None:
        """The oldest page is overwritten instead."""

    def add(
        self, catalogue: Catalogue, requests: Requests, shown: Draft, clicks: Bools, expected: Floats
    ) -> None:
        searched = np.flatnonzero(requests.queries.any(axis=1))
        if not len(searched):
            return
        users, queries, slates = requests.users[searched], requests.queries[searched], shown.items[searched]
        match = np.einsum("rcd,rd->rc", catalogue.content[slates], queries)
        looks = expected[searched] * (slates != EMPTY)
        usual = (match * looks).sum(axis=1, keepdims=True) / np.maximum(
            looks.sum(axis=1, keepdims=True), 1e-9
        )
        place = self.pages[users] % _PAGES
        self.queries[users, place] = queries
        self.leanings[users, place] = ((match - usual) * clicks[searched]).sum(axis=1)
        self.pages[users] += 1

    def add_sales(self, catalogue: Catalogue, users: Ints, items: Ints, weights: Floats) -> None:
        """Sales say nothing of relevance."""

    def item_rows(self, statistics: Statistics, settings: FeatureSettings, catalogue: Catalogue) -> Floats:
        """The direction of each item's topic, as the catalogue's content shows it."""
        sums = floats(statistics.user_topic.shape[1], DIMENSIONS)
        np.add.at(sums, catalogue.topic, catalogue.content)
        return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))[
            catalogue.topic
        ]

    def features(
        self,
        item_rows: Floats,
        statistics: Statistics,
        audience: Audience,
        catalogue: Catalogue,
        requests: Requests,
        items: Ints,
    ) -> Floats:
        features, queries, users = floats(*items.shape, LANES), requests.queries, requests.users
        if not len(queries):
            return features
        features[..., 0] = queries.any(axis=1, keepdims=True)
        for column, knots, vectors in ((1, np.s_[3:9], catalogue.content), (2, np.s_[9:15], item_rows)):
            features[..., column] = np.einsum("rcd,rd->rc", vectors[items], queries)
            features[..., knots] = np.maximum(features[..., column, None] - _KNOTS, 0)
        # Attention over past queries. The 4 is a prior page count, which shrinks a short history toward 0.
        attention = np.exp(_SHARPNESS * (np.einsum("rpd,rd->rp", self.queries[users], queries) - 1))
        attention *= np.arange(_PAGES) < self.pages[users, None]
        minds = (attention * self.leanings[users]).sum(axis=1) / (attention.sum(axis=1) + 4)
        features[..., 15] = 10 * minds[:, None] * features[..., 0]
        return features


def no_searches() -> SearchHistory:
    return SearchHistory(floats(0, _PAGES, DIMENSIONS), floats(0, _PAGES), ints(0))
