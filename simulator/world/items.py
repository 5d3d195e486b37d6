"""Items: what is true of them, and how new ones are made."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints, Longs
from simulator.core.draws import Draws
from simulator.core.public import DIMENSIONS, LONG, SHORT, Catalogue
from simulator.core.tables import PerItem
from simulator.world.settings import AttractionSettings, WorldSettings
from simulator.world.topics import Topics, unit_length

_ITEMS_AN_AUTHOR, _TAGS_AN_ITEM = 10, 3
_LOG_SPREAD = 0.5
"""Of an item's length, and of the time that it stays fresh."""


class ItemTruth(NamedTuple):
    vector: PerItem[Floats]
    quality: PerItem[Floats]
    conversion_appeal: PerItem[Floats]
    shelf_life: PerItem[Floats]
    """How long it stays fresh, against the typical item."""


def make_items(
    ids: Longs, birth_day: Ints, settings: WorldSettings, topics: Topics, draws: Draws
) -> tuple[Catalogue, ItemTruth]:
    items, watch = settings.items, settings.watch
    topic = topics.pick(draws.uniform("item topic", ids))
    vector = unit_length(
        topics.directions[topic] + items.topic_noise * draws.normals("item vector", ids, DIMENSIONS)
    )
    is_long = draws.uniform("item format", ids) < items.long_share
    typical_seconds = np.where(is_long, watch.long_seconds, watch.short_seconds)
    content = unit_length(vector + items.content_noise * draws.normals("item content", ids, DIMENSIONS))
    # Cubing the draw makes a few of a topic's authors prolific.
    authors = np.ceil(topics.shares * items.count / _ITEMS_AN_AUTHOR)[topic]
    author = (draws.uniform("item author", ids) ** 3 * authors).astype(np.int64) * len(topics.shares) + topic
    nearest_tags = np.argsort(np.einsum("id,td->it", content, topics.tags))[:, -_TAGS_AN_ITEM:]
    quality, signal = draws.normal("item quality", ids), items.premium_signal
    polish = signal * quality + math.sqrt(1 - signal**2) * draws.normal("item polish", ids)
    premium = polish > NormalDist().inv_cdf(min(max(1 - items.premium_share, 1e-15), 1 - 1e-15))
    public = Catalogue(
        id=ids,
        live=np.ones(len(ids), np.bool_),
        birth_day=birth_day,
        topic=topic,
        author=author,
        tags=(1 << nearest_tags).sum(axis=1),
        format=np.where(is_long, LONG, SHORT).astype(np.float32),
        seconds=(typical_seconds * np.exp(_LOG_SPREAD * draws.normal("item length", ids))).astype(np.float32),
        bid=np.exp(items.bid_spread * draws.normal("item bid", ids)).astype(np.float32),
        price=(np.exp(items.price_spread * draws.normal("item price", ids)) * (1 + premium)).astype(
            np.float32
        ),
        premium=premium,
        content=content,
    )
    truth = ItemTruth(
        vector=vector,
        quality=quality.astype(np.float32),
        conversion_appeal=draws.normal("conversion appeal", ids).astype(np.float32),
        shelf_life=np.exp(_LOG_SPREAD * draws.normal("item shelf life", ids)).astype(np.float32),
    )
    return public, truth


def appeal_on(
    day: int, catalogue: Catalogue, truth: ItemTruth, topics: Topics, weights: AttractionSettings
) -> Floats:
    """The part of each item's log-odds that is the same for every user."""
    freshness = np.exp(
        (catalogue.birth_day - day) / (weights.fresh_days * np.maximum(truth.shelf_life, 1e-6))
    )
    appeal = weights.base + topics.appeal[catalogue.topic] + weights.quality * truth.quality
    return np.asarray(appeal + weights.freshness * freshness, np.float32)
