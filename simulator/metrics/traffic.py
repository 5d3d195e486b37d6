"""What a family of metrics is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints
from simulator.metrics.census import Members


class Traffic(NamedTuple):
    """Served requests, a row each."""

    users: Ints
    slates: Ints
    sources: Ints
    clicks: Bools
    watch_seconds: Floats
    values: Doubles
    """The oracle's five values."""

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
        """Numbers or arrays that add up over the parts."""

    @abstractmethod
    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        """The day's readings."""
