"""Each user's latest items of some kind, such as clicked or shown, in a ring of fixed size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools, Ints, ints, unsigned
from simulator.core.jit import helper, kernel
from simulator.core.tables import PerUser
from simulator.kernels.lanes import LANES
from simulator.kernels.prefetch import prefetch

MEMORY = 64
"""Clicks that a user is remembered by."""
EXPOSURE_MEMORY = 512
"""The same for items shown. Both are powers of two."""


class RecentItems(NamedTuple):
    items: PerUser[Ints]
    days: PerUser[NDArray[np.int16]]
    total: PerUser[Ints]
    """All the user's entries so far, which also places the next one in the ring."""


def no_items(size: int = MEMORY) -> RecentItems:
    return RecentItems(ints(0, size), np.zeros((0, size), np.int16), ints(0))


@kernel
def remember_all(recent: RecentItems, users: Ints, slates: Ints, chosen: Bools, day: int) -> None:
    for row in range(len(slates)):
        for position in range(slates.shape[1]):
            if chosen[row, position] and slates[row, position] != EMPTY:
                remember(recent, users[row], slates[row, position], day)


def latest_items(recent: RecentItems, users: Ints, birth_day: Ints, count: int) -> Ints:
    """Each user's latest that are still live, latest first."""
    found = ints(len(users), count, fill=EMPTY)
    _list_all(recent, users, birth_day, found)
    return found


@kernel
def _list_all(recent: RecentItems, users: Ints, birth_day: Ints, found: Ints) -> None:
    for row in range(len(users)):
        fetch_latest(recent, users[min(row + 1, len(users) - 1)])
        list_latest(recent, users[row], -(2**31), birth_day, found[row])


@helper
def remember(recent: RecentItems, user: int, item: int, day: int) -> None:
    place = recent.total[user] & (recent.items.shape[1] - 1)
    recent.items[user, place] = item
    recent.days[user, place] = day
    recent.total[user] += 1


@helper
def fetch_latest(recent: RecentItems, user: int) -> None:
    """Starts to bring a user's latest into the cache."""
    last = recent.items.shape[1] - 1
    place = (recent.total[user] - 1) & last
    for back in (place, (place - LANES) & last):
        prefetch(recent.items, (user, back))
        prefetch(recent.days, (user, back))


@helper
def list_latest(recent: RecentItems, user: int, since_day: int, birth_day: Ints, found: Ints) -> int:
    """Writes the items from that day on, latest first, as far as they fit. Returns how many."""
    count, total, items, days = 0, recent.total[user], recent.items[user], recent.days[user]
    for back in range(min(total, len(items))):
        place = unsigned((total - 1 - back) & (len(items) - 1))
        item, day = items[place], days[place]
        if day < since_day or count == len(found):
            break
        if birth_day[unsigned(item)] <= day:  # Otherwise the slot has changed hands since.
            found[unsigned(count)] = item
            count += 1
    return count


@helper
def list_spent(
    recent: RecentItems, user: int, since_day: int, birth_day: Ints, earlier: Ints, found: Ints
) -> int:
    """Writes the items that a user is done with for now: clicked lately, or shown earlier in this visit."""
    count = list_latest(recent, user, since_day, birth_day, found)
    for column in range(len(earlier)):
        if earlier[column] != EMPTY:
            found[count] = earlier[column]
            count += 1
    return count
