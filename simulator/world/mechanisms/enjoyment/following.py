"""Who follows whom. What an author posts after a follow attracts the follower more."""

import numpy as np

from simulator.core.arrays import Bools, Ints, Longs, ints, slots_of
from simulator.core.settings import Settings, setting
from simulator.core.tables import Vacancies
from simulator.world.behaviour.attraction import Favourites
from simulator.world.mechanisms.base import Host

_NEVER = 2**30


class FollowingSettings(Settings):
    """A follow lasts for good."""

    bonus: float = setting(
        1.0,
        "Log-odds of a click that the author's later items gain with the follower.",
        (0.3, 2),
        ge=0,
        le=10,
    )


class Follows:
    def __init__(self, world: Host) -> None:
        self._world = world
        self.pairs: dict[tuple[int, int], int] = {}
        """By user slot and author, the day of the follow."""

    def reset_slots(self, vacancies: Vacancies) -> None:
        gone = set(vacancies.users.tolist())
        self.pairs = {pair: day for pair, day in self.pairs.items() if pair[0] not in gone}

    def add(self, users: Ints, items: Ints, wished: Bools) -> Bools:
        """For some clicks. Returns those of the wished follows that are new."""
        new, authors = wished.copy(), self._world.population.catalogue.author[items]
        for place in np.flatnonzero(wished):
            pair = int(users[place]), int(authors[place])
            new[place] = pair not in self.pairs
            self.pairs.setdefault(pair, self._world.day)
        return new

    def favourites(self) -> Favourites:
        """For the day."""
        population, bonus = self._world.population, self._world.settings.of(FollowingSettings).bonus
        if not self.pairs:
            return Favourites(ints(0), ints(0), bonus)
        users, authors = np.array([*self.pairs]).T
        live = slots_of(population.catalogue.live)
        posted = _keys(population.catalogue.author[live], population.items.made_day[live])
        order, by_user = np.argsort(posted), np.argsort(users, kind="stable")
        days, authors = np.array([*self.pairs.values()])[by_user], authors[by_user]
        firsts, ends = (
            np.searchsorted(posted[order], keys, "right")
            for keys in (_keys(authors, days), _keys(authors, _NEVER))
        )
        counts = ends - firsts
        places = np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        starts = np.cumsum(np.bincount(users[by_user] + 1, counts, len(population.audience.id) + 1))
        return Favourites(starts.astype(np.int32), live[order[places]], bonus)


def _keys(authors: Longs, days: Ints | int) -> Longs:
    """In the order of author and then day."""
    return np.asarray((authors << 32) + days)
