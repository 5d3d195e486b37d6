"""The 16 basic features, which every model shares."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import (
    Floats,
    Ints,
    aligned,
    filled,
    floats,
    ints,
    single,
    unsigned,
)
from simulator.core.batches import Requests
from simulator.core.jit import helper, kernel
from simulator.core.public import DIMENSIONS, Audience, Catalogue
from simulator.kernels.columns import dots, transpose
from simulator.kernels.lanes import LANES, Lanes, load, maximum, splat, store, total
from simulator.kernels.prefetch import prefetch
from simulator.kernels.recent_clicks import fetch_clicks, list_clicks
from simulator.recommender.features.statistics import FeatureSettings, Statistics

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
    rows, expected = aligned(len(catalogue.id), len(FEATURES)), statistics.item[:, 1]
    rows.fill(0)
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
    columns: Floats
    """The content of 16 candidates, by dimension."""
    matches: Floats
    """Their match with the profile, and with the nearest click."""
    profile: Floats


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
    features = aligned(*items.shape, len(FEATURES))
    topics, spaces = statistics.user_topic.shape[1], aligned(DIMENSIONS + 3, LANES)
    work = _Working(aligned(topics, LANES), floats(2), ints(LANES), spaces[3:], spaces[1:3], spaces[0])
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
        _fetch_user(statistics, requests.users[min(row + 1, len(items) - 1)])
        own = items[row, : filled(items[row])]
        for column in range(len(own)):
            prefetch(catalogue.content, own[column])
            prefetch(item_rows, own[column])
            prefetch(features, (row, column))
        latest = _describe_user(statistics, prior, audience, catalogue, user, requests.day, work)
        profile = load(statistics.profile, user)
        store(work.profile, 0, profile / math.sqrt(total(profile * profile) + 1.0))
        for start in range(0, len(own), LANES):
            transpose(catalogue.content, own, start, work.columns, 0)
            store(work.matches, 0, dots(work.columns, work.profile))
            store(work.matches, 1, _nearest_click(work.columns, catalogue.content, work.latest[:latest]))
            for lane in range(min(LANES, len(own) - start)):
                column = unsigned(start + lane)
                item, nearest = unsigned(own[column]), work.matches[1, lane]
                of_topic = load(work.topic_rows, catalogue.topic[item])
                store(features, (row, column), load(item_rows, item) + of_topic)
                features[row, column, 11] = work.format_lifts[unsigned(catalogue.format[item] > 0)]
                features[row, column, 12] = work.matches[0, lane]
                features[row, column, 13] = nearest
                features[row, column, 14] = nearest * nearest
        for column in range(len(own), items.shape[1]):
            store(features, (row, column), 0.0)


@helper
def _fetch_user(statistics: Statistics, user: int) -> None:
    for topic in range(0, statistics.user_topic.shape[1], LANES // 2):
        prefetch(statistics.user_topic, (user, topic))
    prefetch(statistics.user_format, user)
    prefetch(statistics.profile, user)
    fetch_clicks(statistics.recent, user)


@helper
def _nearest_click(columns: Floats, content: Floats, latest: Ints) -> Lanes:
    """The highest cosine with one of the latest 16 clicks. Those not yet made count as 0."""
    nearest = splat(0.0 if len(latest) < LANES else -np.inf)
    for back in range(0, len(latest), 2):  # Two at a time share the loads.
        one, other = (
            content[unsigned(latest[back])],
            content[unsigned(latest[min(back + 1, len(latest) - 1)])],
        )
        one_even, one_odd, other_even, other_odd = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for axis in range(0, DIMENSIONS, 2):
            even, odd = load(columns, axis), load(columns, axis + 1)
            one_even, one_odd = one_even + even * one[axis], one_odd + odd * one[axis + 1]
            other_even, other_odd = other_even + even * other[axis], other_odd + odd * other[axis + 1]
        nearest = maximum(nearest, maximum(one_even + one_odd, other_even + other_odd))
    return nearest


@helper
def _describe_user(
    statistics: Statistics,
    prior: float,
    audience: Audience,
    catalogue: Catalogue,
    user: int,
    day: int,
    work: _Working,
) -> int:
    """Fills the rows and the latest clicks. Returns how many of those there are."""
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

    for back in range(list_clicks(statistics.recent, user, day - 1, catalogue.birth_day, work.latest)):
        rows[unsigned(catalogue.topic[unsigned(work.latest[back])]), 15] += 1 / LANES
    latest = list_clicks(statistics.recent, user, -(2**31), catalogue.birth_day, work.latest)
    for back in range(latest):
        rows[unsigned(catalogue.topic[unsigned(work.latest[back])]), 7] += 1 / LANES
    return latest
