"""Smoothed statistics of the recommender's own log, and the features that every model shares."""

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
    filled,
    floats,
    ints,
    single,
    unsigned,
)
from simulator.core.batches import MAX_SLATE, MAX_SOURCES, Requests
from simulator.core.jit import helper, kernel
from simulator.core.lanes import LANES, largest, load, lowest_bit, splat, store, total
from simulator.core.public import DIMENSIONS, Audience, Catalogue
from simulator.core.recent import RecentClicks, list_clicks, no_clicks, remember
from simulator.core.settings import Settings, setting
from simulator.core.tables import PerItem, PerUser
from simulator.recommender.draft import Draft

FEATURES = (
    "item_lift",
    "item_evidence",
    "item_freshness",
    "item_format",
    "topic_lift",
    "topic_evidence",
    "topic_share",
    "topic_recent_share",
    "topic_is_tag",
    "user_lift",
    "user_evidence",
    "format_lift",
    "profile_match",
    "nearest_click",
    "nearest_click_squared",
    "topic_just_clicked",
)
"""A lift is log(clicks / expected clicks), smoothed toward 0. Evidence rises to 1 with expected clicks."""

ITEM_FEATURES = 4
"""The first so many depend on the item alone."""

_NO_PRIOR = 0.001
"""Just enough to keep an item with no clicks at a finite lift."""
_CLICKS_TO_FIT = 100
_FRESH_DAYS = 7.0
_PRIOR_CTR, _PRIOR_EXPOSURES = 0.05, 20.0


class FeatureSettings(Settings):
    """Statistics, counted as feedback arrives."""

    smoothing: Literal["none", "laplace", "bayesian"] = setting(
        "laplace", "Of an item's lift: none, adding `item_prior`, or adding a prior fitted to all items."
    )
    item_prior: float = setting(4.0, "Clicks' worth of belief that an item is average.", gt=0, le=1e6)
    user_prior: float = setting(2.0, "The same for a user with a topic or a format.", gt=0, le=1e6)
    half_life_days: float = setting(30.0, "Days in which old counts lose half their weight.", ge=0.1, le=1e6)
    adjust_for_position: bool = setting(True, "Expects of each exposure the logged CTR of its position.")
    adjust_for_placement: bool = setting(
        True,
        "Expects of a placed item its placement's CTR, so that a poor audience is not held against it.",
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
    recent: RecentClicks
    position: Doubles
    """Clicks and exposures by position: of the funnel's slots, then of each placement's."""

    def fade(self, settings: FeatureSettings) -> None:
        for counts in (self.item, self.user_topic, self.user_format, self.profile, self.position):
            counts *= 0.5 ** (1 / settings.half_life_days)

    def add(
        self, settings: FeatureSettings, catalogue: Catalogue, requests: Requests, shown: Draft, clicks: Bools
    ) -> Floats:
        """Returns the clicks expected of each slot. A request of weight 0 teaches nothing about its items."""
        expected, adjust = (
            floats(*clicks.shape),
            (settings.adjust_for_position, settings.adjust_for_placement),
        )
        _count(self, catalogue, requests, shown, clicks, *adjust, expected)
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


def no_statistics(topics: int) -> Statistics:
    return Statistics(
        floats(0, 2),
        np.zeros(0, np.int64),
        floats(0, topics, 2),
        floats(0, 2, 2),
        floats(0, DIMENSIONS),
        no_clicks(),
        np.zeros((1 + MAX_SOURCES, MAX_SLATE, 2)),
    )


def item_features(
    statistics: Statistics, settings: FeatureSettings, catalogue: Catalogue, day: int
) -> Floats:
    """A feature row for each item, with only the item's own features set."""
    rows, expected = floats(len(catalogue.id), len(FEATURES)), statistics.item[:, 1]
    rows[:, 0] = statistics.item_lift(settings)
    rows[:, 1] = expected / (expected + settings.item_prior)
    rows[:, 2] = np.exp((catalogue.birth_day - day).astype(np.float32) / _FRESH_DAYS)
    # Centred on what was shown. Else a system that has shown one format takes it for the intercept.
    rows[:, 3] = catalogue.format - (catalogue.format * expected).sum() / max(expected.sum(), 1e-9)
    return rows


class _Working(NamedTuple):
    topic_rows: Floats
    format_lifts: Floats
    latest: Ints
    latest_content: Floats
    """By dimension and click."""


def pair_features(
    statistics: Statistics,
    settings: FeatureSettings,
    audience: Audience,
    catalogue: Catalogue,
    item_rows: Floats,
    requests: Requests,
    items: Ints,
) -> Floats:
    """Features by request, candidate and name."""
    features = np.empty((*items.shape, len(FEATURES)), np.float32)
    work = _Working(
        floats(statistics.user_topic.shape[1], LANES), floats(2), ints(LANES), floats(DIMENSIONS, LANES)
    )
    _pair_features(
        statistics, settings.user_prior, audience, catalogue, item_rows, requests, items, work, features
    )
    return features


@kernel
def _count(
    statistics: Statistics,
    catalogue: Catalogue,
    requests: Requests,
    shown: Draft,
    clicks: Bools,
    by_position: bool,
    by_placement: bool,
    expectations: Floats,
) -> None:
    for row in range(len(clicks)):
        user = requests.users[row]
        for position in range(filled(shown.items[row])):
            item, click, placer = (
                shown.items[row, position],
                clicks[row, position],
                shown.placed_by[row, position],
            )
            usual = statistics.position[0, position * by_position]
            own = statistics.position[
                1 + lowest_bit(placer) if placer and by_placement else 0, position * by_position
            ]
            expected = _smoothed_ctr(usual)
            expectations[row, position] = _smoothed_ctr(own)
            statistics.exposures[item] += 1
            if shown.weights[row] > 0:
                _add(statistics.item[item], click, _smoothed_ctr(own))
                _add(own, click, 1.0)
            _add(statistics.user_topic[user, catalogue.topic[item]], click, expected)
            _add(statistics.user_format[user, int(catalogue.format[item] > 0)], click, expected)
            if click:
                remember(statistics.recent, user, item, requests.day)
                store(
                    statistics.profile, user, load(statistics.profile, user) + load(catalogue.content, item)
                )


@helper
def _smoothed_ctr(counts: Doubles) -> float:
    return float(counts[0] + _PRIOR_CTR * _PRIOR_EXPOSURES) / float(counts[1] + _PRIOR_EXPOSURES)


@helper
def _add(pair: Floats | Doubles, clicks: float, expected: float) -> None:
    pair[0] += clicks
    pair[1] += expected


@helper
def _lift(clicks: float, expected: float, prior: float) -> float:
    return math.log(single((clicks + prior) / (expected + prior))) if expected > 0 else 0.0


@kernel
def _pair_features(
    statistics: Statistics,
    prior: float,
    audience: Audience,
    catalogue: Catalogue,
    item_rows: Floats,
    requests: Requests,
    items: Ints,
    work: _Working,
    features: Floats,
) -> None:
    for row in range(len(items)):
        user = requests.users[row]
        _describe_user(statistics, prior, audience, catalogue, user, requests.day, work)
        profile = load(statistics.profile, user)
        profile = profile / math.sqrt(total(profile * profile) + 1.0)
        for column in range(items.shape[1]):
            if items[row, column] == EMPTY:
                store(features, (row, column), 0.0)
                continue
            item = unsigned(items[row, column])
            even, odd = splat(0.0), splat(0.0)
            for axis in range(0, DIMENSIONS, 2):
                even += load(work.latest_content, axis) * catalogue.content[item, axis]
                odd += load(work.latest_content, axis + 1) * catalogue.content[item, axis + 1]
            nearest = largest(even + odd)
            store(
                features, (row, column), load(item_rows, item) + load(work.topic_rows, catalogue.topic[item])
            )
            features[row, column, 11] = work.format_lifts[int(catalogue.format[item] > 0)]
            features[row, column, 12] = total(profile * load(catalogue.content, item))
            features[row, column, 13] = nearest
            features[row, column, 14] = nearest * nearest


@helper
def _describe_user(
    statistics: Statistics,
    prior: float,
    audience: Audience,
    catalogue: Catalogue,
    user: int,
    day: int,
    work: _Working,
) -> None:
    formats, rows = statistics.user_format[user], work.topic_rows
    clicks, expected = formats[0, 0] + formats[1, 0], formats[0, 1] + formats[1, 1]
    user_lift = _lift(clicks, expected, prior)
    for kind in range(2):
        work.format_lifts[kind] = _lift(formats[kind, 0], formats[kind, 1], prior)
    for topic in range(len(rows)):
        counts = statistics.user_topic[user, topic]
        store(rows, topic, 0.0)
        rows[topic, 4] = _lift(counts[0], counts[1], prior)
        rows[topic, 5] = counts[1] / (counts[1] + prior)
        rows[topic, 6] = math.sqrt(counts[0] / (clicks + prior))
        rows[topic, 9] = user_lift
        rows[topic, 10] = expected / (expected + 4 * prior)
    for tag in range(audience.tags.shape[1]):
        rows[audience.tags[user, tag], 8] = 1.0

    for axis in range(DIMENSIONS):
        store(work.latest_content, axis, 0.0)
    for back in range(list_clicks(statistics.recent, user, -(2**31), catalogue.birth_day, work.latest)):
        item = work.latest[back]
        rows[catalogue.topic[item], 7] += 1 / LANES
        for axis in range(DIMENSIONS):
            work.latest_content[axis, back] = catalogue.content[item, axis]
    for back in range(list_clicks(statistics.recent, user, day - 1, catalogue.birth_day, work.latest)):
        rows[catalogue.topic[work.latest[back]], 15] += 1 / LANES
