"""Who and what is in a segment on a given day."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Bools
from simulator.core.public import ItemFilter, Turnover, within
from simulator.metrics.segments import Segment, UserTraits
from simulator.world.population import Population


class Members(NamedTuple):
    name: str
    segment: Segment
    users: Bools
    items: Bools
    ever_joined: int
    population: Population


class Census:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self._traits = segment.users or UserTraits()
        self._joined: Counter[int] = Counter()

    def take(self, name: str, turnover: Turnover, population: Population) -> Members:
        traits, truth, day = self._traits, population.users, turnover.day
        users = truth.active.copy()
        if traits.taste:
            users &= (truth.taste > 0) if traits.taste == "long" else (truth.taste < 0)
        if traits.activity:
            users &= truth.heavy == (traits.activity == "heavy")
        self._joined[day] = int(users[turnover.vacancies.users].sum())

        tenure = traits.tenure_days or (0, np.iinfo(np.int32).max)
        users &= within(day - population.audience.join_day, tenure)
        ever_joined = sum(
            count for joined, count in self._joined.items() if tenure[0] <= day - joined < tenure[1]
        )
        items = (self.segment.items or ItemFilter()).items(population.catalogue, day)
        return Members(name, self.segment, users, items, ever_joined, population)
