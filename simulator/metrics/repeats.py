"""How often users are shown what they were shown before."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Ints, Longs
from simulator.world.measuring import Family, Members, Reading, Traffic
from simulator.world.population.population import Population

WEEK = 7


class PastWeek:
    """Every pair of user and item that was shown today or on the 6 days before."""

    def __init__(self) -> None:
        self._entries: Longs = np.zeros(0, np.int64)
        """Sorted. From the top: the user's id in 28 bits, the item's in 32, and the day modulo 8."""
        self._day = 0

    def note(self, day: int, users: Ints, slates: Ints, population: Population) -> Bools:
        """For requests in the order that they were served. Returns which of the impressions are repeats."""
        if day != self._day:
            ages = ((self._day - self._entries) & 7) + day - self._day
            self._entries, self._day = self._entries[ages < WEEK], day
        shown = slates != EMPTY
        pairs = ((population.audience.id[users, None] << 32 | population.catalogue.id[slates]) << 3)[shown]
        order = np.argsort(pairs, kind="stable")
        pairs = pairs[order]
        places = np.searchsorted(self._entries, pairs)
        known = np.append(self._entries, -1)[places] >> 3 == pairs >> 3
        again = known | (np.diff(pairs, prepend=-1) == 0)
        self._entries[places[known]] = pairs[known] | day & 7
        self._entries = np.insert(self._entries, places[~again], pairs[~again] | day & 7)
        repeats = np.zeros(slates.shape, np.bool_)
        repeats.flat[np.flatnonzero(shown)[order]] = again
        return repeats


class Repeats(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        shown = traffic.slates != EMPTY
        return {"repeats": np.array([traffic.digests["repeats"][shown].sum(), shown.sum()])}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        yield Reading("repeat_share", *totals["repeats"])
