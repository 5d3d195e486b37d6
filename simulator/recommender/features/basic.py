"""The 16 basic features, which every model shares."""

import math
from typing import TYPE_CHECKING, NamedTuple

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
from simulator.core.public import Audience, Catalogue
from simulator.core.threads import by_rows
from simulator.kernels.prefetch import prefetch
from simulator.kernels.recent_items import fetch_latest, list_latest
from simulator.kernels.vectors import (
    LEAST_WIDTH,
    WidthHint,
    add,
    divide,
    dot,
    expect,
    fill,
    likeness,
    padded_width,
    width_hint,
    working_space,
)
from simulator.recommender.features.groups import FeatureGroup, feature_group
from simulator.recommender.features.statistics import FeatureSettings, Statistics

if TYPE_CHECKING:
    from simulator.recommender.serving.view import Batch

_KINDS: dict[str, str | None] = {
    **dict.fromkeys(("item_lift", "item_evidence", "item_freshness", "item_format"), "item"),
    **dict.fromkeys(("topic_lift", "topic_evidence", "topic_share", "topic_recent_share"), "history"),
    **dict.fromkeys(("topic_is_tag", "user_lift", "user_evidence"), "user"),
    **dict.fromkeys(
        ("format_lift", "profile_match", "nearest_click", "nearest_click_squared", "topic_just_clicked"),
        "history",
    ),
}
FEATURES = tuple(_KINDS)
"""A lift is log(clicks / expected clicks), smoothed toward 0. Evidence rises to 1 with expected clicks."""

ITEM_FEATURES = tuple(name for name, kind in _KINDS.items() if kind == "item")
"""They depend on the item alone."""
(
    _ITEM_LIFT, _ITEM_EVIDENCE, _FRESHNESS, _FORMAT,
    _TOPIC_LIFT, _TOPIC_EVIDENCE, _TOPIC_SHARE, _RECENT_SHARE,
    _IS_TAG, _USER_LIFT, _USER_EVIDENCE, _FORMAT_LIFT,
    _PROFILE_MATCH, _NEAREST, _NEAREST_SQUARED, _JUST_CLICKED,
) = range(len(FEATURES))  # fmt: skip
_LATEST = 16
"""Clicks that the recent features look back on."""
_TOPICS_A_LINE = 8

_FRESH_DAYS = 7.0


def item_features(
    statistics: Statistics, settings: FeatureSettings, catalogue: Catalogue, day: int
) -> Floats:
    """A feature row for each item, with only the item's own features set."""
    rows, expected = aligned(len(catalogue.id), len(FEATURES)), statistics.item[:, 1]
    rows.fill(0)
    rows[:, _ITEM_LIFT] = statistics.item_lift(settings)
    rows[:, _ITEM_EVIDENCE] = expected / (expected + settings.item_prior)
    rows[:, _FRESHNESS] = np.exp((catalogue.birth_day - day).astype(np.float32) / _FRESH_DAYS)
    # Centred on what was shown. Else a system that has shown one format takes it for the intercept.
    rows[:, _FORMAT] = catalogue.format - (catalogue.format * expected).sum() / max(expected.sum(), 1e-9)
    return rows


class _Working(NamedTuple):
    topic_rows: Floats
    format_lifts: Floats
    latest: Ints
    columns: Floats
    matches: Floats
    """The candidates' match with the profile, and with the nearest click."""
    profile: Floats
    hint: WidthHint


@feature_group("basic")
class BasicFeatures(FeatureGroup):
    """They are made of the statistics that every recommender keeps, so the group has no state of its own."""

    features = _KINDS
    order = 0

    def compute(self, state: None, prepared: None, items: Ints, batch: "Batch") -> Floats:
        view, features = batch.view, aligned(*items.shape, len(FEATURES))
        catalogue, width = view.padded_catalogue, view.padded_catalogue.content.shape[1]
        known = (
            view.statistics,
            view.feature_settings.user_prior,
            view.audience,
            catalogue,
            view.item_features,
        )

        def describe(part: slice) -> None:
            work = _Working(
                aligned(view.topics, len(FEATURES)),
                floats(2),
                ints(_LATEST),
                working_space(width),
                floats(2, padded_width(items.shape[1])),
                floats(width),
                width_hint(catalogue.content),
            )
            _pair_features(*known, batch.requests.rows(part), items[part], work, features[part])

        by_rows(describe, len(items))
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
    expect(work.hint, catalogue.content.shape[1])
    expect(work.hint, len(work.columns))
    expect(work.hint, len(work.profile))
    expect(LEAST_WIDTH, features.shape[2])
    expect(LEAST_WIDTH, work.topic_rows.shape[1])
    for row in range(len(items)):
        user = requests.users[row]
        _fetch_user(statistics, requests.users[min(row + 1, len(items) - 1)])
        own = items[row, : filled(items[row])]
        for column in range(len(own)):
            prefetch(catalogue.content, own[column])
            prefetch(item_rows, own[column])
            prefetch(features, (row, column))
        latest = _describe_user(statistics, prior, audience, catalogue, user, requests.day, work)
        for axis in range(statistics.profile.shape[1]):
            work.profile[axis] = statistics.profile[user, axis]
        divide(work.profile, work.profile, math.sqrt(dot(work.profile, work.profile) + 1.0))
        least = 0.0 if latest < _LATEST else -np.inf  # Clicks that are not yet made count as a cosine of 0.
        likeness(
            work.matches, catalogue.content, own, work.profile, work.latest[:latest], least, work.columns
        )
        for column in range(len(own)):
            item, nearest, out = unsigned(own[column]), work.matches[1, column], features[row, column]
            add(out, item_rows[item], work.topic_rows[unsigned(catalogue.topic[item])])
            out[_FORMAT_LIFT] = work.format_lifts[unsigned(catalogue.format[item] > 0)]
            out[_PROFILE_MATCH], out[_NEAREST], out[_NEAREST_SQUARED] = (
                work.matches[0, column],
                nearest,
                nearest * nearest,
            )
        for column in range(len(own), items.shape[1]):
            fill(features[row, column], 0.0)


@helper
def _fetch_user(statistics: Statistics, user: int) -> None:
    for topic in range(0, statistics.user_topic.shape[1], _TOPICS_A_LINE):
        prefetch(statistics.user_topic, (user, topic))
    prefetch(statistics.user_format, user)
    prefetch(statistics.profile, user)
    fetch_latest(statistics.recent, user)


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
        fill(rows[topic], 0.0)
        rows[topic, _TOPIC_LIFT] = _lift(counts[0], counts[1], prior)
        rows[topic, _TOPIC_EVIDENCE] = counts[1] / (counts[1] + prior)
        rows[topic, _TOPIC_SHARE] = math.sqrt(counts[0] / (clicks + prior))
        rows[topic, _USER_LIFT] = user_lift
        rows[topic, _USER_EVIDENCE] = expected / (expected + 4 * prior)
    for tag in range(audience.tags.shape[1]):
        rows[audience.tags[user, tag], _IS_TAG] = 1.0

    for back in range(list_latest(statistics.recent, user, day - 1, catalogue.birth_day, work.latest)):
        rows[unsigned(catalogue.topic[unsigned(work.latest[back])]), _JUST_CLICKED] += 1 / _LATEST
    latest = list_latest(statistics.recent, user, -(2**31), catalogue.birth_day, work.latest)
    for back in range(latest):
        rows[unsigned(catalogue.topic[unsigned(work.latest[back])]), _RECENT_SHARE] += 1 / _LATEST
    return latest
