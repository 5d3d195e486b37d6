"""Measures a run day by day, for every segment. It only ever reads."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import ints
from simulator.core.batches import Feedback, Requests, Served
from simulator.core.public import Turnover
from simulator.metrics.census import Census, Members
from simulator.metrics.channels import Channels
from simulator.metrics.concentration import Concentration
from simulator.metrics.definitions import describe
from simulator.metrics.engagement import Engagement
from simulator.metrics.ledger import Ledger
from simulator.metrics.regret import Regret
from simulator.metrics.segments import Segment
from simulator.metrics.traffic import Family, Traffic
from simulator.world.oracle import Values
from simulator.world.population import Population

_PART = 50_000
"""Requests that are held before they are counted."""


class Meter:
    def __init__(self, segments: dict[str, Segment], sources: list[str]) -> None:
        self._censuses = {name: Census(segment) for name, segment in {"all": Segment(), **segments}.items()}
        self._channels = Channels(sources)
        self._families: list[Family] = [Engagement(), Concentration(), Regret(), self._channels]
        self._held: list[Traffic] = []
        self._held_requests = 0
        self._rows: list[tuple[int, str, str, float, float]] = []
        self.ledger = Ledger()

    def begin_day(self, turnover: Turnover, population: Population, sources: list[str]) -> None:
        self._day, self._channels.serving = turnover.day, sources
        self._members: dict[str, Members] = {
            name: census.take(turnover, population) for name, census in self._censuses.items()
        }
        self._totals: dict[tuple[str, Family], dict[str, Any]] = defaultdict(lambda: defaultdict(int))
        self.ledger.begin_day(population)

    def record(self, requests: Requests, served: Served, feedback: Feedback, values: Values) -> None:
        if self._held_requests >= _PART:
            self._count()
        self._held.append(
            Traffic(requests.users, served.slates, served.sources, *feedback, np.column_stack(values))
        )
        self._held_requests += len(requests.users)

    def end_day(self) -> None:
        self._count()
        for (name, family), totals in self._totals.items():
            segment = self._censuses[name].segment
            for metric, amount, per in family.read(totals, self._members[name]):
                scope = describe(metric).scope
                if not ((scope == "users" and segment.items) or (scope == "items" and segment.users)):
                    self._rows.append((self._day, name, metric, amount, np.nan if per is None else per))

    def columns(self) -> dict[str, NDArray[Any]]:
        day, segment, metric, amount, per = (np.array(column) for column in zip(*self._rows, strict=True))
        is_rate = ~np.isnan(per)
        value = np.divide(amount, per, out=np.where(is_rate, np.nan, amount), where=per > 0)
        numerator = np.where(is_rate, amount, np.nan)
        return {
            "day": day,
            "segment": segment,
            "metric": metric,
            "value": value,
            "numerator": numerator,
            "denominator": per,
        }

    def _count(self) -> None:
        traffic = (
            Traffic(*map(np.concatenate, zip(*self._held, strict=True))) if self._held else _no_traffic()
        )
        self._held, self._held_requests = [], 0
        self.ledger.count(traffic)
        for name, members in self._members.items():
            segment = self._censuses[name].segment
            part = traffic.of_users(members) if segment.users else traffic
            part = part.of_items(members) if segment.items else part
            for family in self._families:
                totals = self._totals[name, family]
                for key, amount in family.count(part, members).items():
                    totals[key] += amount


def _no_traffic() -> Traffic:
    slots = ints(0, 1)
    return Traffic(
        ints(0), slots, slots, slots > 0, slots.astype(np.float32), np.zeros((0, len(Values._fields)))
    )
