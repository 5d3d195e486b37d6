"""How users took a batch of slates: as it is being worked out, and as only metrics may know it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulator.core.arrays import EMPTY, Bools, Doubles, Ints, Longs
from simulator.core.batches import Requests
from simulator.core.signals import SIGNALS

Outcome = TypeVar("Outcome")
Luck = Callable[[str], Doubles]
"""For a purpose, a uniform draw for each impression, keyed by user, item, spell and page."""


class Values(NamedTuple):
    """Expected clicks of five slates, for each request."""

    live: Doubles
    recalled: Doubles
    preranked: Doubles
    ranked: Doubles
    shown: Doubles


class Asked(NamedTuple):
    """Which costly parts of the truth are wanted."""

    values: bool = False
    enjoyment_values: bool = False
    chances: bool = False
    sample: float = 1.0
    """The share of the requests that get their values."""


@dataclass
class Truth:
    """Arrays have the shape of the slates. The recommender never gets this."""

    values: Values
    """NaN where the oracle did not run."""
    attraction: Doubles
    signals: dict[str, NDArray[Any]] = field(default_factory=dict)
    """All that the impressions lead to, the late signals included."""
    outcomes: list[Any] = field(default_factory=list)
    """What else mechanisms made of them, each under a type of its own."""
    enjoyment: Doubles | None = None
    """What a click on each item brings or would have brought, in a world that has enjoyment."""
    enjoyment_values: Values | None = None
    """The oracle's five values in expected enjoyment. This and the rest are worked out only on request."""
    click_chances: Doubles | None = None
    click_chances_on_top: Doubles | None = None
    """What each item would have had in the first position."""

    def of(self, kind: type[Outcome]) -> Outcome | None:
        return next((outcome for outcome in self.outcomes if type(outcome) is kind), None)


class Response(NamedTuple):
    """What a mechanism is given, and adds to."""

    requests: Requests
    slates: Ints
    luck: Luck
    truth: Truth

    @property
    def clicks(self) -> Bools:
        return self.truth.signals["click"]

    def send_at(self, signal: str, impressions: tuple[Longs, ...], values: ArrayLike) -> None:
        """For the rows and positions of some impressions alone."""
        self.truth.signals[signal] = np.zeros(self.slates.shape, SIGNALS[signal].dtype)
        self.truth.signals[signal][impressions] = values

    def send(self, signal: str, values: ArrayLike) -> None:
        """A late signal reaches the recommender after its delay."""
        self.truth.signals[signal] = np.asarray(values, SIGNALS[signal].dtype) * (self.slates != EMPTY)
