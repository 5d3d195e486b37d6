"""Signals: what users do with an impression, as a platform hears of it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Bools, Floats, Longs


@dataclass(frozen=True)
class Signal:
    name: str
    kind: Literal["flag", "amount"]
    """An amount is a float32, and 0 where nothing happened."""
    description: str
    late: bool = False
    """Whether the recommender hears of it some time after the impression."""
    column: str | None = None
    """Its name in an exported log, if not its own."""
    usual: float = 1.0
    """Of an amount, roughly. Models learn it in this unit."""
    sampled: bool = False
    """Whether it is an answer that only a few are asked for, so that 0 says nothing."""
    after_click: bool = True
    """Whether only a click can lead to it."""
    mechanism: str | None = None
    """The part of the world that sends it. It is filled in when that is registered."""

    @property
    def dtype(self) -> type:
        return np.bool_ if self.kind == "flag" else np.float32


SIGNALS: dict[str, Signal] = {
    signal.name: signal
    for signal in (
        Signal("click", "flag", "The user opened the item.", after_click=False),
        Signal("watch", "amount", "Seconds watched after a click.", column="watch_seconds", usual=100),
    )
}
"""A mechanism of the world adds its own."""


class Feedback(dict[str, NDArray[Any]]):
    """The signals that come at once, by name, each with the shape of the slates."""

    @property
    def clicks(self) -> Bools:
        return self["click"]


class LateSignal(NamedTuple):
    """News of one signal, about impressions of one earlier batch of requests."""

    signal: str
    tick: int
    """At which it arrives."""
    shown: tuple[int, int, int]
    """The tick, spell and page of those requests."""
    user_ids: Longs
    item_ids: Longs
    amounts: Floats
    """A flag counts as 1."""

    def rows(self, rows: Bools) -> "LateSignal":
        return self._replace(
            user_ids=self.user_ids[rows], item_ids=self.item_ids[rows], amounts=self.amounts[rows]
        )
