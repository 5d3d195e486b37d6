"""How often users are shown what they were shown before."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Ints, Longs, filled, ints, unsigned
from simulator.core.jit import kernel
from simulator.world.measuring import Family, Members, Reading, Traffic
from simulator.world.population.population import Population

WEEK = 7


class _Shown(NamedTuple):
    """User by user, each item and the last day that it was shown."""

    starts: Longs
    items: Ints
    days: NDArray[np.int16]


class PastWeek:
    """Every pair of user and item that was shown today or on the 6 days before."""

    def __init__(self) -> None:
        self._shown = _Shown(np.zeros(1, np.int64), ints(0), np.zeros(0, np.int16))

    def note(self, day: int, users: Ints, slates: Ints, population: Population) -> Bools:
        """For requests in the order that they were served. Returns which of the impressions are repeats."""
        joined, born, old = population.audience.join_day, population.catalogue.birth_day, self._shown
        room, repeats = old.starts[-1] + slates.size, np.zeros(slates.shape, np.bool_)
        self._shown = _Shown(
            np.zeros(len(joined) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.int16)
        )
        rows, places = np.argsort(users, kind="stable"), np.full(len(born), -1, np.int64)
        _merge(old, day, joined, born, users, rows, slates, places, self._shown, repeats)
        return repeats


@kernel
def _merge(
    old: _Shown,
    day: int,
    joined: Ints,
    born: Ints,
    users: Ints,
    rows: Longs,
    slates: Ints,
    places: Longs,
    new: _Shown,
    repeats: Bools,
) -> None:
    """`rows` go by user. `places` is working space: where each item was last written."""
    end = taken = 0
    for user in range(len(joined)):
        first, since = end, max(day + 1 - WEEK, joined[user])
        for place in (
            range(old.starts[user], old.starts[user + 1]) if user + 1 < len(old.starts) else range(0)
        ):
            item, shown = old.items[np.uint64(place)], old.days[np.uint64(place)]
            if shown >= since and shown >= born[unsigned(item)]:  # Otherwise a slot has changed hands since.
                new.items[np.uint64(end)], new.days[np.uint64(end)], places[unsigned(item)] = item, shown, end
                end += 1
        while taken < len(rows) and users[rows[taken]] == user:
            row, taken = rows[taken], taken + 1
            for position in range(filled(slates[row])):
                item = slates[row, position]
                repeats[row, position] = places[item] >= first
                if places[item] < first:
                    places[item], end = end, end + 1
                new.items[places[item]], new.days[places[item]] = item, day
        new.starts[user + 1] = end


class Repeats(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        shown = traffic.slates != EMPTY
        return {"repeats": np.array([traffic.digests["repeats"][shown].sum(), shown.sum()])}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        yield Reading("repeat_share", *totals["repeats"])
