"""What a family of metrics is given, and what it returns. It stands here since mechanisms bring their own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints, Longs, floats, ints
from simulator.core.batches import Served
from simulator.world.population.population import Population
from simulator.world.truth import Truth, Values

Columns = dict[str, NDArray[Any]]
COHORT_DAYS = (1, 7, 30)


@dataclass(frozen=True)
class Definition:
    title: str
    definition: str
    percent: bool = False
    scope: Literal["users", "items", "both", "none"] = "users"
    """The kinds of segment that it can be split by. Every metric exists for `all`."""
    measure: str | None = None
    """The optional group that it belongs to."""
    mechanism: str | None = None
    """The part of the world that must be enabled."""
    limits: tuple[float, float] | None = None
    """The least and the most that it can be. Default: 0 and up, to 1 for a percentage."""


class Members(NamedTuple):
    """Who and what is in a segment on one day."""

    name: str
    day: int
    users: Bools
    items: Bools
    ever_joined: int
    picks_users: bool
    picks_items: bool
    population: Population
    mechanisms: Mapping[str, Any]
    """By name, those that have ever been on."""
    suspects: Ints | None = None
    """Today's arrivals that the recommender took for copies, if it checks."""


class Traffic(NamedTuple):
    """Served requests, a row each."""

    users: Ints
    slates: Ints
    sources: Ints
    values: Doubles
    """The oracle's five values."""
    random: Bools
    signals: Columns
    """A late one counts here, with the impression that led to it."""
    digests: Columns
    """What the families kept of each request."""

    @property
    def clicks(self) -> Bools:
        return self.signals["click"]

    @property
    def watch_seconds(self) -> Floats:
        return self.signals["watch"]

    @classmethod
    def joined(cls, parts: list["Traffic"]) -> "Traffic":
        if not parts:
            slates, values = ints(0, 1), np.zeros((0, len(Values._fields)))
            return cls(
                ints(0), slates, slates, values, ints(0) > 0, {"click": slates > 0, "watch": floats(0, 1)}, {}
            )
        return Traffic._make(
            {name: np.concatenate([each[name] for each in own]) for name in own[0]}
            if isinstance(own[0], dict)
            else np.concatenate(own)
            for own in zip(*parts, strict=True)
        )

    def can_join(self, other: "Traffic") -> bool:
        """The two systems of a rollout may differ in slate size, or in what they tell."""
        same_columns = (
            self.signals.keys() == other.signals.keys() and self.digests.keys() == other.digests.keys()
        )
        return same_columns and self.slates.shape[1] == other.slates.shape[1]

    def of_users(self, members: Members) -> "Traffic":
        rows = np.flatnonzero(members.users[self.users])
        return Traffic._make(
            {name: each[rows] for name, each in column.items()}
            if isinstance(column, dict)
            else column.take(rows, axis=0)
            for column in self
        )

    def of_items(self, members: Members) -> "Traffic":
        """Other items' positions read as empty."""
        inside = members.items[self.slates]
        signals = {name: values * inside for name, values in self.signals.items()}
        return self._replace(
            slates=np.where(inside, self.slates, EMPTY), sources=self.sources * inside, signals=signals
        )


class Reading(NamedTuple):
    metric: str
    amount: float
    per: float | None = None
    """The denominator of a rate."""


class Family(ABC):
    """Metrics that share their counting. A day's traffic may come in parts, whose counts are added."""

    def digest(self, served: Served, truth: Truth) -> Columns:
        """What it needs beyond the plain traffic, cut down to a few numbers for each request."""
        return {}

    @abstractmethod
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        """Numbers, arrays or lists that add up over the parts."""

    @abstractmethod
    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        """The day's readings. It is not asked on a day when it counted nothing."""


def tally(slots: Ints, size: int) -> Longs:
    """How often each slot occurs, leaving out EMPTY."""
    return np.bincount(slots.ravel() + 1, minlength=size + 1)[1:]


def gini(amounts: NDArray[Any]) -> float:
    if not amounts.any():
        return np.nan
    count = len(amounts)
    return float((np.sort(amounts) * (2 * np.arange(count) + 1 - count)).sum() / (count * amounts.sum()))
