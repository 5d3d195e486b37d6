"""What a component is given to look at."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, aligned_copy, ints
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.core.jit import kernel
from simulator.core.public import Audience, Catalogue
from simulator.core.tables import Vacancies
from simulator.kernels.bonus import NO_BONUS, WINDOWS, ExplorationBonus, add_to_rows
from simulator.kernels.lanes import LANES, load, store
from simulator.kernels.recent_clicks import MEMORY, RecentClicks, fetch_clicks, list_spent
from simulator.kernels.topk import Ties
from simulator.recommender.features.basic import item_features, pair_features
from simulator.recommender.features.groups import Block
from simulator.recommender.features.shop import ShopStatistics
from simulator.recommender.features.statistics import FeatureSettings, Statistics


@dataclass(frozen=True)
class View:
    """All that the recommender knows in one tick."""

    day: int
    tick: int
    audience: Audience
    catalogue: Catalogue
    statistics: Statistics
    feature_settings: FeatureSettings
    draws: Draws
    blocks: list[Block]
    bonus: ExplorationBonus = NO_BONUS

    @property
    def topics(self) -> int:
        return int(self.statistics.user_topic.shape[1])

    @property
    def no_vacancies(self) -> Vacancies:
        """Resetting a new table with these gives it a row for every slot."""
        return Vacancies(ints(0), ints(0), len(self.audience.id), len(self.catalogue.id))

    @cached_property
    def item_features(self) -> Floats:
        """They hold for the tick. A user's own features follow every page."""
        return item_features(self.statistics, self.feature_settings, self.catalogue, self.day)

    @cached_property
    def aligned_catalogue(self) -> Catalogue:
        """The same, but quicker for reading the content of scattered items."""
        return self.catalogue._replace(content=aligned_copy(self.catalogue.content))

    @cached_property
    def block_rows(self) -> list[Floats]:
        return [
            block.item_rows(self.statistics, self.feature_settings, self.catalogue) for block in self.blocks
        ]

    @property
    def shop(self) -> ShopStatistics:
        """It is there for a stage that reads one of its features."""
        return cast(ShopStatistics, self.blocks[0])


@dataclass(frozen=True)
class Batch:
    """The requests being served."""

    view: View
    requests: Requests
    slate_size: int
    hide_clicked_days: int
    width: int | None = None
    """Of a row of features. Default: all that the view has."""

    def subset(self, rows: Ints) -> "Batch":
        return replace(self, requests=self.requests.rows(rows))

    def keys(self, purpose: str) -> Longs:
        """A key for each request."""
        requests = self.requests
        return self.view.draws.keys(
            purpose, self.view.audience.id[requests.users], requests.tick, requests.page
        )

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.keys("ties"), self.view.catalogue.id)

    @cached_property
    def hidden(self) -> Ints:
        """For each request, the items that must not be shown: clicked lately, or on an earlier page."""
        view, requests = self.view, self.requests
        hidden = ints(len(requests.users), MEMORY + requests.earlier.shape[1], fill=-1)
        since = requests.day + 1 - self.hide_clicked_days
        _list_hidden(view.statistics.recent, requests, since, view.catalogue.birth_day, hidden)
        return hidden

    @cached_property
    def bonus_starts(self) -> Ints:
        return (self.ties.request_keys % WINDOWS).astype(np.int32)

    def with_bonus(self, items: Ints, log_odds: Floats) -> Floats:
        """Adds exploration's bonus in place. Rows are the first requests of the batch."""
        if len(self.view.bonus.spread):
            add_to_rows(self.view.bonus, self.bonus_starts, items, log_odds)
        return log_odds

    def features(self, items: Ints) -> Floats:
        view = self.view
        known = view.audience, view.aligned_catalogue
        basic = pair_features(
            view.statistics, view.feature_settings, *known, view.item_features, self.requests, items
        )
        further = [
            view.blocks[block].features(view.block_rows[block], view.statistics, *known, self.requests, items)
            for block in range(self.width // LANES - 1 if self.width else len(view.blocks))
        ]
        return np.concatenate([basic, *further], axis=2) if further else basic

    def features_reusing(self, items: Ints, known: Ints, origins: Ints, known_features: Floats) -> Floats:
        """The same as `features`, but computed only if some item is not among those known."""
        features = np.zeros((*items.shape, known_features.shape[2]), np.float32)
        if _copy_features(items, known, origins, known_features, features):
            features = self.features(items)
            _copy_features(items, known, origins, known_features, features)
        return features


@kernel
def _copy_features(items: Ints, known: Ints, origins: Ints, known_features: Floats, features: Floats) -> int:
    """Returns how many items were not known."""
    unknown = 0
    for row in range(len(items)):
        for place in range(items.shape[1]):
            if items[row, place] == EMPTY:
                continue
            column = 0
            while column < known.shape[1] and known[row, column] != items[row, place]:
                column += 1
            if column == known.shape[1]:
                unknown += 1
                continue
            for start in range(0, features.shape[2], LANES):
                store(features, (row, place, start), load(known_features, (row, origins[row, column], start)))
    return unknown


@kernel
def _list_hidden(
    recent: RecentClicks, requests: Requests, since_day: int, birth_day: Ints, hidden: Ints
) -> None:
    for row in range(len(hidden)):
        fetch_clicks(recent, requests.users[min(row + 1, len(hidden) - 1)])
        list_spent(recent, requests.users[row], since_day, birth_day, requests.earlier[row], hidden[row])
