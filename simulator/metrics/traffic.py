"""What a family of metrics is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints, floats, ints
from simulator.core.batches import Served
from simulator.metrics.segments import Members
from simulator.world.oracle.values import Values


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
    extras: dict[str, NDArray[Any]]
    """What the families digested of each request."""

    @classmethod
    def joined(cls, parts: list["Traffic"]) -> "Traffic":
        if not parts:
            slots, values = ints(0, 1), np.zeros((0, len(Values._fields)))
            return cls(ints(0), slots, slots, slots > 0, floats(0, 1), values, ints(0) > 0, {})
        extras = {name: np.concatenate([part.extras[name] for part in parts]) for name in parts[0].extras}
        return Traffic._make([*map(np.concatenate, zip(*(part[:-1] for part in parts), strict=True)), extras])

    def of_users(self, members: Members) -> "Traffic":
        rows = np.flatnonzero(members.users[self.users])
        extras = {name: column[rows] for name, column in self.extras.items()}
        return Traffic._make([*(column.take(rows, axis=0) for column in self[:-1]), extras])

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

    def digest(self, served: Served) -> dict[str, NDArray[Any]]:
        """What it needs of the audit, cut down to a few numbers for each request."""
        return {}

    @abstractmethod
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        """Numbers, arrays or lists that add up over the parts."""

    @abstractmethod
    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        """The day's readings. It is not asked on a day when it counted nothing."""
