"""Each user's latest clicks. The world and the recommender keep one each."""

from typing import NamedTuple

from simulator.core.arrays import EMPTY, Ints, ints, unsigned
from simulator.core.jit import helper, kernel
from simulator.core.tables import PerUser
from simulator.kernels.lanes import LANES
from simulator.kernels.prefetch import prefetch

MEMORY = 64
"""Clicks that a user is remembered by; a power of two."""


class RecentClicks(NamedTuple):
    items: PerUser[Ints]
    days: PerUser[Ints]
    clicks: PerUser[Ints]
    """All the user's clicks so far, which also places the next one in the ring."""


def no_clicks() -> RecentClicks:
    return RecentClicks(ints(0, MEMORY), ints(0, MEMORY), ints(0))


def latest_clicks(recent: RecentClicks, users: Ints, birth_day: Ints, count: int) -> Ints:
    """Each user's latest clicks on live items, latest first."""
    found = ints(len(users), count, fill=EMPTY)
    _list_latest(recent, users, birth_day, found)
    return found


@kernel
def _list_latest(recent: RecentClicks, users: Ints, birth_day: Ints, found: Ints) -> None:
    for row in range(len(users)):
        fetch_clicks(recent, users[min(row + 1, len(users) - 1)])
        list_clicks(recent, users[row], -(2**31), birth_day, found[row])


@helper
def remember(recent: RecentClicks, user: int, item: int, day: int) -> None:
    place = recent.clicks[user] & (MEMORY - 1)
    recent.items[user, place] = item
    recent.days[user, place] = day
    recent.clicks[user] += 1


@helper
def fetch_clicks(recent: RecentClicks, user: int) -> None:
    """Starts to bring a user's latest clicks into the cache."""
    place = (recent.clicks[user] - 1) & (MEMORY - 1)
    for back in (place, (place - LANES) & (MEMORY - 1)):
        prefetch(recent.items, (user, back))
        prefetch(recent.days, (user, back))


@helper
def list_clicks(recent: RecentClicks, user: int, since_day: int, birth_day: Ints, found: Ints) -> int:
    """Writes the items clicked from that day on, latest first, as far as they fit. Returns how many."""
    count = 0
    for back in range(min(recent.clicks[user], MEMORY)):
        place = (recent.clicks[user] - 1 - back) & (MEMORY - 1)
        item, day = recent.items[user, place], recent.days[user, place]
        if day < since_day or count == len(found):
            break
        if birth_day[unsigned(item)] <= day:  # Otherwise the slot has changed hands since.
            found[unsigned(count)] = item
            count += 1
    return count


@helper
def list_spent(
    recent: RecentClicks, user: int, since_day: int, birth_day: Ints, earlier: Ints, found: Ints
) -> int:
    """Writes the items that a user is done with for now: clicked lately, or shown earlier in this visit."""
    count = list_clicks(recent, user, since_day, birth_day, found)
    for column in range(len(earlier)):
        if earlier[column] != EMPTY:
            found[count] = earlier[column]
            count += 1
    return count
