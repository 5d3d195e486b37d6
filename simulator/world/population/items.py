"""Items: what is true of them, and how new ones are made."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, Longs, ints
from simulator.core.draws import Draws
from simulator.core.public import DIMENSIONS, LONG, SHORT, Catalogue
from simulator.core.tables import PerItem
from simulator.world.population.topics import Topics, unit_length
from simulator.world.settings import AttractionSettings, WorldSettings

_ITEMS_AN_AUTHOR, _TAGS_AN_ITEM = 10, 3
_LOG_SPREAD = 0.5
"""Of an item's length, and of the time that it stays fresh."""


class Authorship(NamedTuple):
    author: Longs
    topic: Ints
    skill: Doubles


class ItemTruth(NamedTuple):
    origin: PerItem[Longs]
    """Names the work, and keys its draws. Ids would not do: they shift between arms whose supply differs."""
    made_day: PerItem[Ints]
    reuploads: PerItem[Ints]
    """How often the work was posted before."""
    clicks: PerItem[Longs]
    earned: PerItem[Doubles]
    """Today."""
    vector: PerItem[Floats]
    quality: PerItem[Floats]
    conversion_appeal: PerItem[Floats]
    shelf_life: PerItem[Floats]
    """How long it stays fresh, against the typical item."""


def make_items(
    ids: Longs,
    origins: Longs,
    birth_day: Ints,
    authorship: Authorship | None,
    settings: WorldSettings,
    topics: Topics,
    draws: Draws,
) -> tuple[Catalogue, ItemTruth]:
    items, watch = settings.items, settings.watch
    quality = draws.normal("item quality", origins)
    if authorship:
        author, topic, skill = authorship
        quality = (
            math.sqrt(settings.creators.skill_share) * skill
            + math.sqrt(1 - settings.creators.skill_share) * quality
        )
    else:
        topic = topics.pick(draws.uniform("item topic", origins))
        # Cubing the draw makes a few of a topic's authors prolific.
        authors = np.ceil(topics.shares * items.count / _ITEMS_AN_AUTHOR)[topic]
        author = (draws.uniform("item author", origins) ** 3 * authors).astype(np.int64) * len(
            topics.shares
        ) + topic
    vector = unit_length(
        topics.directions[topic] + items.topic_noise * draws.normals("item vector", origins, DIMENSIONS)
    )
    is_long = draws.uniform("item format", origins) < items.long_share
    typical_seconds = np.where(is_long, watch.long_seconds, watch.short_seconds)
    content = unit_length(vector + items.content_noise * draws.normals("item content", origins, DIMENSIONS))
    nearest_tags = np.argsort(np.einsum("id,td->it", content, topics.tags))[:, -_TAGS_AN_ITEM:]
    signal = items.premium_signal
    polish = signal * quality + math.sqrt(1 - signal**2) * draws.normal("item polish", origins)
    premium = polish > NormalDist().inv_cdf(min(max(1 - items.premium_share, 1e-15), 1 - 1e-15))
    public = Catalogue(
        id=ids,
        live=np.ones(len(ids), np.bool_),
        birth_day=birth_day,
        topic=topic,
        author=author,
        tags=(1 << nearest_tags).sum(axis=1),
        format=np.where(is_long, LONG, SHORT).astype(np.float32),
        seconds=(typical_seconds * np.exp(_LOG_SPREAD * draws.normal("item length", origins))).astype(
            np.float32
        ),
        bid=np.exp(items.bid_spread * draws.normal("item bid", origins)).astype(np.float32),
        price=(np.exp(items.price_spread * draws.normal("item price", origins)) * (1 + premium)).astype(
            np.float32
        ),
        premium=premium,
        content=content,
    )
    truth = ItemTruth(
        origin=origins,
        made_day=birth_day,
        reuploads=ints(len(ids)),
        clicks=np.zeros(len(ids), np.int64),
        earned=np.zeros(len(ids)),
        vector=vector,
        quality=quality.astype(np.float32),
        conversion_appeal=draws.normal("conversion appeal", origins).astype(np.float32),
        shelf_life=np.exp(_LOG_SPREAD * draws.normal("item shelf life", origins)).astype(np.float32),
    )
    return public, truth


def appeal_on(
    day: int, catalogue: Catalogue, truth: ItemTruth, topics: Topics, weights: AttractionSettings
) -> Floats:
    """The part of each item's log-odds that is the same for every user."""
    freshness = np.exp((truth.made_day - day) / (weights.fresh_days * np.maximum(truth.shelf_life, 1e-6)))
    appeal = weights.base + topics.appeal[catalogue.topic] + weights.quality * truth.quality
    return np.asarray(appeal + weights.freshness * freshness, np.float32)
