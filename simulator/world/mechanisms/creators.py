"""Creators: they publish, earn, follow the money from topic to topic, and leave when it does not pay."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Doubles, Ints, Longs
from simulator.core.draws import Draws
from simulator.core.public import Catalogue
from simulator.core.tables import joined
from simulator.world.population.items import Authorship, ItemTruth
from simulator.world.population.topics import Topics
from simulator.world.population.users import unhappiness
from simulator.world.settings import WorldSettings

_HOPE = 2.0
"""What a newcomer expects to be paid, in multiples of the threshold."""


class Roster(NamedTuple):
    """The active creators, by rising id."""

    id: Longs
    skill: Doubles
    topic: Ints
    pay: Doubles
    """A moving average of daily income for each live item."""
    posts: Longs


class Creators:
    def __init__(self, settings: WorldSettings, topics: Topics, makeup: Draws, luck: Draws) -> None:
        self._topics, self._makeup, self._luck = topics, makeup, luck
        self._founders = max(round(settings.items.count / settings.creators.items_each), 1)
        self._due, self.ever_joined = float(self._founders), 0
        self.roster = self._recruits(settings)
        self._topic_pay = np.full(len(topics.shares), self.roster.pay[0])

    def back_catalogue(self, origins: Longs) -> Authorship:
        """Shares the first items out at random."""
        return self._by((self._makeup.uniform("first author", origins) * self._founders).astype(np.int64))

    def places_of(self, authors: Longs) -> tuple[Longs, Bools]:
        """Where each stands in the roster, and whether they are still there."""
        return np.searchsorted(self.roster.id, authors), np.isin(authors, self.roster.id)

    def take_stock(
        self, day: int, settings: WorldSettings, catalogue: Catalogue, truth: ItemTruth, unit: float
    ) -> None:
        """Acts on yesterday's income. `unit` is what pay is measured in."""
        earned, rate = truth.earned[catalogue.live] / unit, settings.income.rate
        places, active = self.places_of(catalogue.author[catalogue.live])
        _follow_means(self.roster.pay, places[active], earned[active], rate)
        _follow_means(self._topic_pay, catalogue.topic[catalogue.live], earned, rate)
        if settings.topic_chasing.enabled:
            self._chase(day, settings.topic_chasing.daily_chance)
        if (turnover := settings.creator_turnover).enabled:
            chance = turnover.base + turnover.unpaid * unhappiness(self.roster.pay, turnover.threshold)
            staying = self._luck.uniform("creator leaves", self.roster.id, day) >= chance
            self._due += turnover.daily_joiners * self._founders
            stayers = Roster._make(column.compress(staying) for column in self.roster)
            self.roster = joined([stayers, self._recruits(settings)])

    def publish(self, day: int, settings: WorldSettings) -> tuple[Longs, Authorship]:
        """Today's works. Each posts just often enough to keep `items_each` live."""
        roster, rate = self.roster, settings.turnover.enabled / settings.turnover.life_days
        draws = self._makeup.uniform("posts", roster.id, day)
        counts = (rate * settings.creators.items_each + draws).astype(np.int64)
        places = np.repeat(np.arange(len(counts)), counts)
        number = roster.posts[places] + np.arange(len(places)) - (np.cumsum(counts) - counts)[places]
        roster.posts[:] += counts
        # Named by creator and number, a work is the same in every arm, whoever else has left.
        return (roster.id[places] + 1) << 32 | number, self._by(places)

    def _by(self, places: Longs) -> Authorship:
        return Authorship(self.roster.id[places], self.roster.topic[places], self.roster.skill[places])

    def _chase(self, day: int, daily_chance: float) -> None:
        """Every topic is as likely to be looked at, so only pay can favour a large one."""
        topic, pay = self.roster.topic, self._topic_pay
        looks, which, dares = self._luck.uniforms("topic chasing", self.roster.id, 3, day).T
        other = (which * len(pay)).astype(np.int32)
        moves = (looks < daily_chance) & (pay[topic] < dares * pay[other])
        topic[moves] = other[moves]

    def _recruits(self, settings: WorldSettings) -> Roster:
        ids = np.arange(self.ever_joined, math.floor(self._due + 1e-9))
        self.ever_joined += len(ids)
        topics = self._topics.pick(self._makeup.uniform("creator topic", ids))
        hope = np.full(len(ids), _HOPE * settings.creator_turnover.threshold)
        return Roster(ids, self._makeup.normal("creator skill", ids), topics, hope, np.zeros_like(ids))


def _follow_means(averages: Doubles, groups: Longs | Ints, amounts: Doubles, rate: float) -> None:
    """A group with no members keeps its average."""
    sizes, sums = (np.bincount(groups, weights, len(averages)) for weights in (None, amounts))
    averages += rate * (sizes > 0) * (sums / np.maximum(sizes, 1) - averages)
