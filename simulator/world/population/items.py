"""Items: what is true of them, and how new ones are made."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, Longs, ints
from simulator.core.draws import Draws
from simulator.core.public import LONG, SHORT, Catalogue
from simulator.core.tables import PerItem
from simulator.kernels.vectors import padded_vectors
from simulator.world.population.tables import Table
from simulator.world.population.topics import Topics, unit_length
from simulator.world.settings import AttractionSettings, CoreSettings

_ITEMS_AN_AUTHOR, _TAGS_AN_ITEM = 10, 3
_LOG_SPREAD = 0.5
"""Of an item's length, and of the time that it stays fresh."""


class Authorship(NamedTuple):
    author: Longs
    topic: Ints
    skill: Doubles
    skill_share: float
    """Of the variance of quality."""
    polish: Doubles | float = 0.0
    """Added to the score behind the premium flag, which it makes no better."""


class Works(NamedTuple):
    """Items that are to be made."""

    origins: Longs
    authorship: Authorship | None = None
    """With none, topics and authors are drawn."""

    def without_skill(self) -> "Works":
        return self._replace(authorship=self.authorship and self.authorship._replace(skill_share=0.0))


class ItemTruth(NamedTuple):
    origin: PerItem[Longs]
    """Names the work, and keys its draws. Ids would not do: they shift between arms whose supply differs."""
    made_day: PerItem[Ints]
    clicks: PerItem[Longs]
    vector: PerItem[Floats]
    length: PerItem[Floats]
    """The vector has length 1, and the match is multiplied by this. It is at most 1."""
    row: PerItem[Ints]
    """In the world's table, if it has one."""
    quality: PerItem[Floats]
    shelf_life: PerItem[Floats]
    """How long it stays fresh, against the typical item."""


def make_items(
    works: Works,
    birth_day: Ints,
    settings: CoreSettings,
    topics: Topics,
    draws: Draws,
    known: Table,
) -> tuple[Catalogue, ItemTruth]:
    """What is not `known` is drawn. Their ids are given once all of the day's arrivals are known."""
    items, watch, (origins, authorship) = settings.items, settings.watch, works
    quality = known.get("quality", draws.normal("item quality", origins))
    if authorship:
        author, topic, skill, share, _ = authorship
        topic = known.get("category", topic)
        quality = math.sqrt(share) * skill + math.sqrt(1 - share) * quality
    else:
        topic = known.get("category", topics.pick(draws.uniform("item topic", origins)))
        # Cubing the draw makes a few of a topic's authors prolific.
        authors = np.ceil(topics.shares * items.count / _ITEMS_AN_AUTHOR)[topic]
        author = (draws.uniform("item author", origins) ** 3 * authors).astype(np.int64) * len(
            topics.shares
        ) + topic
    vector = unit_length(
        topics.directions[topic] + items.topic_noise * settings.noise(draws, "item vector", origins)
    )
    vector = known.get("vector", vector)
    is_long = known.get("format", draws.uniform("item format", origins) < items.long_share)
    typical_seconds = np.where(is_long, watch.long_seconds, watch.short_seconds)
    content = unit_length(vector + items.content_noise * settings.noise(draws, "item content", origins))
    content = known.get("content", content)
    nearest_tags = np.argsort(np.einsum("id,td->it", content, topics.tags))[:, -_TAGS_AN_ITEM:]
    signal = items.premium_signal
    polish = signal * quality + math.sqrt(1 - signal**2) * draws.normal("item polish", origins)
    premium = polish + (authorship.polish if authorship else 0) > NormalDist().inv_cdf(
        min(max(1 - items.premium_share, 1e-15), 1 - 1e-15)
    )
    price = np.exp(items.price_spread * draws.normal("item price", origins)) * (1 + premium)
    public = Catalogue(
        id=np.zeros_like(origins),
        live=np.ones(len(origins), np.bool_),
        birth_day=birth_day,
        topic=topic,
        author=author,
        tags=(1 << nearest_tags).sum(axis=1),
        format=np.where(is_long, LONG, SHORT).astype(np.float32),
        seconds=(typical_seconds * np.exp(_LOG_SPREAD * draws.normal("item length", origins))).astype(
            np.float32
        ),
        bid=np.exp(items.bid_spread * draws.normal("item bid", origins)).astype(np.float32),
        price=known.get("price", price).astype(np.float32),
        premium=premium,
        content=content,
    )
    truth = ItemTruth(
        origin=origins,
        made_day=birth_day,
        clicks=np.zeros(len(origins), np.int64),
        vector=padded_vectors(vector),
        length=known.get("length", np.ones(len(origins))).astype(np.float32),
        row=known.get("row", ints(len(origins))).astype(np.int32),
        quality=quality.astype(np.float32),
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
