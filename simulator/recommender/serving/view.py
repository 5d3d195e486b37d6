"""What a component is given to look at."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from simulator.core.arrays import Floats, Ints, Longs, ints
from simulator.core.batches import Requests, Ties
from simulator.core.draws import Draws
from simulator.core.jit import kernel
from simulator.core.public import Audience, Catalogue
from simulator.core.tables import Vacancies
from simulator.kernels.adagrad import SUM_KEPT
from simulator.kernels.bonus import NO_BONUS, ExplorationBonus, add_to_rows, bonus_starts
from simulator.kernels.recent_items import (
    EXPOSURE_MEMORY,
    MEMORY,
    RecentItems,
    fetch_latest,
    latest_items,
    list_latest,
    list_spent,
    no_items,
)
from simulator.kernels.vectors import padded_vectors
from simulator.recommender.features.basic import item_features
from simulator.recommender.features.groups import BASIC, FEATURE_GROUPS, Schema
from simulator.recommender.features.statistics import FeatureSettings, Statistics

Held = TypeVar("Held")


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
    feature_states: dict[str, Any]
    """By feature group, for those that some stage reads."""
    refresh: int
    """Counts the refreshes of the items' features. Views of the same one share `_held`."""
    _held: dict[Hashable, Any]
    audience_share: float = 1.0
    """Of all users, those whom it serves. A test splits them."""
    days_since_training: float = 1.0
    """It is set for a training."""

    @property
    def sum_kept(self) -> float:
        """What this training keeps of Adagrad's sums. It goes by time, so that any schedule forgets alike."""
        return float(SUM_KEPT**self.days_since_training)

    @property
    def topics(self) -> int:
        return int(self.statistics.user_topic.shape[1])

    @property
    def dimensions(self) -> int:
        return int(self.catalogue.content.shape[1])

    @property
    def no_vacancies(self) -> Vacancies:
        """Resetting a new table with these gives it a row for every slot."""
        return Vacancies(ints(0), ints(0), len(self.audience.id), len(self.catalogue.id))

    @property
    def item_features(self) -> Floats:
        """They hold until the next refresh. A user's own features follow every page."""
        known = self.statistics, self.feature_settings, self.catalogue, self.day
        return self.hold("item features", lambda: item_features(*known))

    @property
    def item_doubt(self) -> Floats:
        return self.hold("item doubt", lambda: self.statistics.item_doubt(self.feature_settings))

    @property
    def padded_catalogue(self) -> Catalogue:
        """The same, with its content vectors as kernels take them."""
        return self.hold(
            "padded catalogue",
            lambda: self.catalogue._replace(content=padded_vectors(self.catalogue.content)),
        )

    def prepared(self, group: str) -> Any:
        """What a feature group holds until the next refresh."""
        return self.hold(group, lambda: FEATURE_GROUPS[group].prepare(self.feature_states[group], self))

    def hold(self, name: Hashable, make: Callable[[], Held]) -> Held:
        """What is made first under that name stays until the next refresh."""
        if name not in self._held:
            self._held[name] = make()
        return cast(Held, self._held[name])


@dataclass(frozen=True)
class Batch:
    """The requests being served."""

    view: View
    requests: Requests
    slate_size: int
    hide_clicked_days: int
    hide_seen_days: int = 0
    bonus: ExplorationBonus = NO_BONUS

    def subset(self, rows: Ints) -> "Batch":
        return replace(self, requests=self.requests.rows(rows))

    def keys(self, purpose: str) -> Longs:
        """A key for each request."""
        requests = self.requests
        return self.view.draws.keys(
            purpose, self.view.audience.id[requests.users], requests.spell, requests.page
        )

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.keys("ties"), self.view.catalogue.id)

    @cached_property
    def history(self) -> Ints:
        """For each request, the live items that the user clicked last, latest first. The log keeps it."""
        return latest_items(
            self.view.statistics.recent, self.requests.users, self.view.catalogue.birth_day, MEMORY
        )

    @cached_property
    def hidden(self) -> Ints:
        """For each request, what must not be shown: clicked or seen lately, or on an earlier page."""
        view, requests = self.view, self.requests
        seen = view.feature_states["seen"] if self.hide_seen_days else no_items()
        most = (
            min(int(seen.total[requests.users].max(initial=0)), EXPOSURE_MEMORY) if self.hide_seen_days else 0
        )
        hidden = ints(len(requests.users), MEMORY + requests.earlier.shape[1] + most, fill=-1)
        since = requests.day + 1 - self.hide_clicked_days, requests.day + 1 - self.hide_seen_days
        _list_hidden(view.statistics.recent, seen, requests, *since, view.catalogue.birth_day, hidden)
        return hidden

    def with_bonus(self, items: Ints, log_odds: Floats) -> Floats:
        """Adds exploration's bonus in place. Rows are the first requests of the batch."""
        if len(self.bonus.spread):
            add_to_rows(self.bonus, bonus_starts(self.ties), items, log_odds)
        return log_odds

    def features(self, items: Ints, schema: Schema = BASIC) -> Floats:
        """By request, item and column of the schema."""
        view = self.view
        parts = [
            FEATURE_GROUPS[group].compute(view.feature_states[group], view.prepared(group), items, self)
            for group in schema.computed
        ]
        return np.concatenate(parts, axis=2, dtype=np.float32) if len(parts) > 1 else parts[0]


@kernel
def _list_hidden(
    clicked: RecentItems,
    seen: RecentItems,
    requests: Requests,
    clicked_since: int,
    seen_since: int,
    birth_day: Ints,
    hidden: Ints,
) -> None:
    for row in range(len(hidden)):
        user = requests.users[row]
        fetch_latest(clicked, requests.users[min(row + 1, len(hidden) - 1)])
        count = list_spent(clicked, user, clicked_since, birth_day, requests.earlier[row], hidden[row])
        if len(seen.total):
            list_latest(seen, user, seen_since, birth_day, hidden[row, count:])
