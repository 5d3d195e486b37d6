"""The 16 basic features, which every model shares."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import (
    EMPTY,
    Floats,
    Ints,
    floats,
    ints,
    single,
    unsigned,
)
from simulator.core.batches import Requests
from simulator.core.jit import helper, kernel
from simulator.core.lanes import LANES, largest, load, splat, store, total
from simulator.core.public import DIMENSIONS, Audience, Catalogue
from simulator.core.recent import list_clicks
from simulator.recommender.statistics import FeatureSettings, Statistics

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

_FRESH_DAYS = 7.0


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
