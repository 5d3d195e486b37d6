"""What a family of metrics is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints, floats, ints
from simulator.core.batches import Feedback, Requests, Served
from simulator.metrics.census import Members
from simulator.world.oracle import Values


class Traffic(NamedTuple):
    """Served requests, a row each."""

    users: Ints
    slates: Ints
    sources: Ints
    clicks: Bools
    watch_seconds: Floats
    values: Doubles
    """The oracle's five values."""
    random: Bools
    scores: Floats
    chances: Floats

    @classmethod
    def of(cls, requests: Requests, served: Served, feedback: Feedback, values: Values) -> "Traffic":
        foresight = served.random, served.scores, served.chances
        return cls(
            requests.users,
            served.slates,
            served.sources,
            feedback.clicks,
            feedback.watch_seconds,
            np.column_stack(values),
            *foresight,
        )

    @classmethod
    def joined(cls, parts: list["Traffic"]) -> "Traffic":
        if parts:
            return cls(*map(np.concatenate, zip(*parts, strict=True)))
        slots, numbers, values = ints(0, 1), floats(0, 1), np.zeros((0, len(Values._fields)))
        return cls(ints(0), slots, slots, slots > 0, numbers, values, ints(0) > 0, numbers, numbers)

    def of_users(self, members: Members) -> "Traffic":
        rows = np.flatnonzero(members.users[self.users])
        columns: list[Any] = [column.take(rows, axis=0) for column in self]
        return Traffic(*columns)

    def of_items(self, members: Members) -> "Traffic":
        """Other items' slots read as empty."""
        inside = members.items[self.slates]
        return self._replace(
            slates=np.where(inside, self.slates, EMPTY),
            sources=self.sources * inside,
            clicks=self.clicks & inside,
            watch_seconds=self.watch_seconds * inside,
        )


class Reading(NamedTuple):
    metric: str
    amount: float
    per: float | None = None
    """The denominator of a rate."""


class Family(ABC):
    """Metrics that share their counting. A day's traffic may come in parts, whose counts are added."""

    @abstractmethod
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        """Numbers, arrays or lists that add up over the parts."""

    @abstractmethod
    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        """The day's readings."""
