"""Smoothed counts of the recommender's own log, kept up to date as feedback arrives."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import (
    EMPTY,
    Bools,
    Doubles,
    Floats,
    Ints,
    Longs,
    floats,
)
from simulator.core.batches import MAX_SLATE, Requests
from simulator.core.jit import helper, kernel
from simulator.core.public import Catalogue
from simulator.core.settings import Settings, setting
from simulator.core.tables import PerItem, PerUser
from simulator.kernels.recent_items import RecentItems, no_items, remember
from simulator.recommender.training.log import Examples

_NO_PRIOR = 0.001
"""Just enough to keep an item with no clicks at a finite lift."""
_CLICKS_TO_FIT = 100
_PRIOR_CTR, _PRIOR_EXPOSURES = 0.05, 20.0
FUNNEL, _ALL, FIRST_PLACEMENT = range(3)
"""Rows of the counts by position."""


class FeatureSettings(Settings):
    """Statistics, counted as feedback arrives."""

    smoothing: Literal["none", "laplace", "bayesian"] = setting(
        "laplace", "Of an item's lift: none, adding `item_prior`, or adding a prior fitted to all items."
    )
    item_prior: float = setting(4.0, "Clicks' worth of belief that an item is average.", gt=0, le=1e6)
    user_prior: float = setting(2.0, "The same for a user with a topic or a format.", gt=0, le=1e6)
    half_life_days: float = setting(30.0, "Days in which old counts lose half their weight.", ge=0.1, le=1e6)
    refresh_hours: float = setting(
        6.0,
        "Hours between refreshes of the items' features, counted from midnight. 0 is every tick.",
        ge=0,
        le=24,
    )
    stale: bool = setting(False, "The counts behind all features stand still. They catch up when this ends.")
    adjust_for_position: bool = setting(True, "Expects of each exposure the logged CTR of its position.")
    adjust_for_placement: bool = setting(
        True,
        "Expects of a placed item its placement's CTR, so that a poor audience is not held against it.",
    )

    def refresh_at(self, tick: int, ticks_per_day: int) -> int:
        """The number of the latest refresh."""
        if not self.refresh_hours:
            return tick
        day, since_midnight = divmod(tick, ticks_per_day)
        return day * math.ceil(24 / self.refresh_hours) + int(
            since_midnight * 24 / ticks_per_day / self.refresh_hours + 1e-9
        )


class Statistics(NamedTuple):
    """Counts are pairs of clicks and expected clicks."""

    item: PerItem[Floats]
    exposures: PerItem[Longs]
    """All that each item has had; these never fade."""
    user_topic: PerUser[Floats]
    user_format: PerUser[Floats]
    profile: PerUser[Floats]
    """The sum of the content vectors that the user clicked."""
    recent: RecentItems
    position: Doubles
    """Clicks and exposures by position: of the funnel's items, of all items, then of each placement's."""

    def fade(self, settings: FeatureSettings) -> None:
        for counts in (self.item, self.user_topic, self.user_format, self.profile, self.position):
            counts *= 0.5 ** (1 / settings.half_life_days)

    def add(
        self,
        settings: FeatureSettings,
        catalogue: Catalogue,
        requests: Requests,
        shown: Examples,
        clicks: Bools,
        rows: Ints,
    ) -> Floats:
        """Returns the clicks expected of each impression. A request of weight 0 leaves its items alone.

        `rows` gives, for each impression, its row of `position`.
        """
        expected, adjust = (
            floats(*clicks.shape),
            (settings.adjust_for_position, settings.adjust_for_placement),
        )
        _count(self, catalogue, requests, shown, clicks, rows, *adjust, expected)
        return expected

    def item_prior(self, settings: FeatureSettings) -> float:
        if settings.smoothing != "bayesian":
            return settings.item_prior if settings.smoothing == "laplace" else _NO_PRIOR
        return fitted_prior(self.item[:, 0], self.item[:, 1], settings.item_prior)

    def item_lift(self, settings: FeatureSettings) -> Floats:
        return lift(self.item[:, 0], self.item[:, 1], self.item_prior(settings))

    def item_doubt(self, settings: FeatureSettings) -> Floats:
        """The standard deviation of each item's lift, under the gamma posterior that smoothing stands for."""
        return np.asarray(1 / np.sqrt(self.item[:, 0] + self.item_prior(settings)))


def lift(amounts: NDArray[Any], expected: NDArray[Any], prior: float) -> Floats:
    return np.asarray(np.log((amounts + prior) / (expected + prior)), np.float32)


def fitted_prior(clicks: Floats, expected: Floats, otherwise: float) -> float:
    """The shape of a gamma prior on the items' ratios: their squared mean over their variance, less noise."""
    seen = expected > 0
    if clicks.sum() < _CLICKS_TO_FIT:
        return otherwise
    means = expected[seen] * (clicks.sum() / expected.sum())
    variance = ((clicks[seen] - means) ** 2 - clicks[seen]).sum() / (means**2).sum()
    return float(1 / np.clip(variance, 0.01, 10))


def no_statistics(topics: int, dimensions: int) -> Statistics:
    return Statistics(
        floats(0, 2),
        np.zeros(0, np.int64),
        floats(0, topics, 2),
        floats(0, 2, 2),
        floats(0, dimensions),
        no_items(),
        np.zeros((FIRST_PLACEMENT, MAX_SLATE, 2)),
    )


@kernel
def _count(
    statistics: Statistics,
    catalogue: Catalogue,
    requests: Requests,
    shown: Examples,
    clicks: Bools,
    rows: Ints,
    by_position: bool,
    by_placement: bool,
    expectations: Floats,
) -> None:
    for row in range(len(clicks)):
        user = requests.users[row]
        for position in range(clicks.shape[1]):
            item, click = shown.items[row, position], clicks[row, position]
            if item == EMPTY:
                continue
            place, teaches = (
                min(shown.first_positions[row] + position, MAX_SLATE - 1) * by_position,
                shown.weights[row] > 0,
            )
            own = statistics.position[rows[row, position] if by_placement else FUNNEL, place]
            # Where the funnel never gets a position, all traffic still tells what that position is worth.
            overall = _smoothed_ctr(statistics.position[_ALL, place], _PRIOR_CTR)
            expected = _smoothed_ctr(statistics.position[FUNNEL, place], overall) if by_placement else overall
            expectations[row, position] = _smoothed_ctr(own, overall)
            statistics.exposures[item] += 1
            if teaches:
                _add(statistics.item[item], click, expectations[row, position])
            if teaches or by_placement:  # Otherwise one row serves for all that the items learn from.
                _add(own, click, 1.0)
            _add(statistics.position[_ALL, place], click, 1.0)
            _add(statistics.user_topic[user, catalogue.topic[item]], click, expected)
            _add(statistics.user_format[user, int(catalogue.format[item] > 0)], click, expected)
            if click:
                remember(statistics.recent, user, item, requests.day)
                for axis in range(catalogue.content.shape[1]):
                    statistics.profile[user, axis] += catalogue.content[item, axis]


@helper
def _smoothed_ctr(counts: Doubles, prior: float) -> float:
    return float(counts[0] + prior * _PRIOR_EXPOSURES) / float(counts[1] + _PRIOR_EXPOSURES)


@helper
def _add(pair: Floats | Doubles, clicks: float, expected: float) -> None:
    pair[0] += clicks
    pair[1] += expected
