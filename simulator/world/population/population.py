"""Who and what exists: users join and leave, items arrive and retire."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Ints, floats, ints, slots_of
from simulator.core.draws import Draws
from simulator.core.public import Audience, Catalogue, Turnover, nobody, nothing
from simulator.core.tables import Vacancies, assign, joined, reset
from simulator.kernels.recent_items import no_items
from simulator.world.population.items import ItemTruth, Works
from simulator.world.population.source import PopulationSource
from simulator.world.population.users import unhappiness
from simulator.world.settings import CoreSettings

_USERS_AT_ONCE = 20_000
"""Making a user takes several times the memory that they then need."""


class Supply(NamedTuple):
    """Which slots keep their items today, and the items that arrive."""

    staying: Bools
    public: Catalogue
    hidden: ItemTruth


class Population:
    def __init__(self, settings: CoreSettings, source: PopulationSource, makeup: Draws, luck: Draws) -> None:
        self.source, self._makeup, self._luck = source, makeup, luck
        self.topics = source.topics
        self.audience, self.catalogue, self.recent = nobody(), nothing(settings.dimensions), no_items()
        self.users = source.users(self.audience.id, 0, settings)[1]
        self.items = source.items(Works(self.catalogue.id), ints(0), settings)[1]
        self.arrivals = ints(0)
        """The slots of today's new items."""
        self._users_made = self._items_made = self._works_made = 0
        self.founders = settings.users.count
        """Users with a lower id were there on the first day."""
        self._users_due = float(settings.users.count)

    @property
    def is_new(self) -> bool:
        """Whether the first users and items are yet to come."""
        return self._items_made == 0

    @property
    def reposted(self) -> Bools:
        """For each item slot, whether its work was posted before."""
        return self.items.made_day < self.catalogue.birth_day

    @property
    def every_slot(self) -> Vacancies:
        users, items = len(self.audience.id), len(self.catalogue.id)
        return Vacancies(np.arange(users, dtype=np.int32), np.arange(items, dtype=np.int32), users, items)

    def retirements(self, day: int, settings: CoreSettings) -> tuple[Bools, Works]:
        """Which slots keep their items, and a new work for each item that the catalogue then lacks."""
        retiring = settings.turnover.enabled / settings.turnover.life_days
        staying = self.catalogue.live & (
            self._makeup.uniform("retirement", self.items.origin, day) >= retiring
        )
        return staying, Works(self._works_made + np.arange(settings.items.count - staying.sum()))

    def make(self, day: int, works: Works, settings: CoreSettings) -> tuple[Catalogue, ItemTruth]:
        """The first catalogue has the ages that steady turnover would have left it."""
        ages = (
            -np.log(self._makeup.uniform("item age", works.origins))
            * settings.turnover.life_days
            * self.is_new
        )
        self._works_made += len(works.origins)
        return self.source.items(works, day - ages.astype(np.int32), settings)

    def turn_over(self, day: int, supply: Supply, settings: CoreSettings) -> Turnover:
        if not (is_new := self.is_new):
            self._churn(day, settings)
            self._users_due += (
                settings.newcomers.enabled * settings.newcomers.daily_share * settings.users.count
            )
        user_slots, user_room = _find_slots(
            ~self.users.active, math.floor(self._users_due + 1e-9) - self._users_made
        )
        arrivals = supply.public._replace(id=self._items_made + np.arange(len(supply.public.id)))
        self._items_made += len(arrivals.id)
        self.arrivals, item_room = _find_slots(~supply.staying, len(arrivals.id))

        filled = Vacancies(user_slots, self.arrivals, user_room, item_room)
        self.users, self.items, self.recent = (
            reset(self.users, filled),
            reset(self.items, filled),
            reset(self.recent, filled),
        )
        assign(self.items, self.arrivals, supply.hidden)
        newcomers = self._welcome(user_slots, day, settings)
        vacated = np.union1d(slots_of(self.catalogue.live & ~supply.staying), self.arrivals)
        records = self.source.records(supply.hidden) if is_new else floats(0, 2)
        turnover = Turnover(day, filled._replace(items=vacated), newcomers, self.arrivals, arrivals, records)
        self.audience, self.catalogue = turnover.applied(self.audience, self.catalogue)
        return turnover

    def _welcome(self, slots: Ints, day: int, settings: CoreSettings) -> Audience:
        parts = [nobody()]
        for start in range(0, len(slots), _USERS_AT_ONCE):
            own = slots[start : start + _USERS_AT_ONCE]
            public, truth = self.source.users(self._users_made + np.arange(len(own)), day, settings)
            assign(self.users, own, truth)
            parts.append(public)
            self._users_made += len(own)
        return joined(parts)

    def _churn(self, day: int, settings: CoreSettings) -> None:
        churn = settings.churn
        if churn.enabled:
            chance = churn.base + churn.unhappy * unhappiness(self.users.satisfaction, churn.threshold)
            self.users.active[self._luck.uniform("churn", self.audience.id, day) < chance] = False


def _find_slots(free: Bools, count: int) -> tuple[Ints, int]:
    """Slots for so many, reusing the free ones first, and the number of slots that there then are."""
    reused = slots_of(free)[:count]
    room = len(free) + count - len(reused)
    return np.concatenate([reused, np.arange(len(free), room, dtype=np.int32)]), room
