"""Who and what exists: users join and leave, items arrive and retire."""

import math

import numpy as np

from simulator.core.arrays import Bools, Ints, ints, slots_of
from simulator.core.draws import Draws
from simulator.core.public import Audience, Catalogue, Turnover, nobody, nothing
from simulator.core.tables import Vacancies, assign, joined, reset
from simulator.kernels.recent_clicks import no_clicks
from simulator.world.mechanisms.creators import Creators
from simulator.world.mechanisms.reuploads import copies, flops
from simulator.world.population.items import Authorship, ItemTruth, make_items
from simulator.world.population.topics import make_topics
from simulator.world.population.users import make_users, unhappiness
from simulator.world.settings import WorldSettings

_USERS_AT_ONCE = 20_000
"""Making a user takes several times the memory that they then need."""


class Population:
    def __init__(self, settings: WorldSettings, makeup: Draws, luck: Draws) -> None:
        self._makeup, self._luck = makeup, luck
        self.topics = make_topics(settings.topics, makeup)
        self.creators = Creators(settings, self.topics, makeup, luck) if settings.creators.enabled else None
        self.audience, self.catalogue, self.recent = nobody(), nothing(), no_clicks()
        self.users = make_users(self.audience.id, 0, settings, self.topics, makeup)[1]
        no_ids = self.catalogue.id
        self.items = make_items(no_ids, no_ids, ints(0), None, settings, self.topics, makeup)[1]
        self.arrivals = ints(0)
        """The slots of today's new items."""
        self._users_made = self._items_made = self._works_made = 0
        self._users_due = float(settings.users.count)

    def turn_over(self, day: int, settings: WorldSettings, par: float) -> Turnover:
        """`par` is the clicks that a random slate gets."""
        if self._items_made:
            self._churn(day, settings)
            self._users_due += (
                settings.newcomers.enabled * settings.newcomers.daily_share * settings.users.count
            )
            if self.creators:
                unit = par * settings.visits.per_day * settings.users.count / settings.items.count
                self.creators.take_stock(day, settings, self.catalogue, self.items, unit)
        user_slots, user_room = _find_slots(
            ~self.users.active, math.floor(self._users_due + 1e-9) - self._users_made
        )
        staying, arrivals, item_truth = self._supply(day, settings)
        self.arrivals, item_room = _find_slots(~staying, len(arrivals.id))

        filled = Vacancies(user_slots, self.arrivals, user_room, item_room)
        self.users, self.items = reset(self.users, filled), reset(self.items, filled)
        self.recent = reset(self.recent, filled)
        assign(self.items, self.arrivals, item_truth)
        self.items.earned[:] = 0
        newcomers = self._welcome(user_slots, day, settings)
        vacated = np.union1d(slots_of(self.catalogue.live & ~staying), self.arrivals)
        turnover = Turnover(day, filled._replace(items=vacated), newcomers, self.arrivals, arrivals)
        self.audience, self.catalogue = turnover.applied(self.audience, self.catalogue)
        return turnover

    def _welcome(self, slots: Ints, day: int, settings: WorldSettings) -> Audience:
        parts = [nobody()]
        for start in range(0, len(slots), _USERS_AT_ONCE):
            own = slots[start : start + _USERS_AT_ONCE]
            public, truth = make_users(
                self._users_made + np.arange(len(own)), day, settings, self.topics, self._makeup
            )
            assign(self.users, own, truth)
            parts.append(public)
            self._users_made += len(own)
        return joined(parts)

    def _supply(self, day: int, settings: WorldSettings) -> tuple[Bools, Catalogue, ItemTruth]:
        """Which slots keep their items, and the items that arrive."""
        founding, creators, makeup = self._items_made == 0, self.creators, self._makeup
        retiring = settings.turnover.enabled / settings.turnover.life_days
        staying = self.catalogue.live & (makeup.uniform("retirement", self.items.origin, day) >= retiring)
        authorship: Authorship | None
        if creators and not founding:
            origins, authorship = creators.publish(day, settings)
        else:
            origins = self._works_made + np.arange(settings.items.count - staying.sum())
            authorship = creators.back_catalogue(origins) if creators else None
        # The first catalogue has the ages that steady turnover would have left it.
        ages = -np.log(makeup.uniform("item age", origins)) * settings.turnover.life_days * founding
        again = flops(day, settings.reupload, self.catalogue, self.items, staying, makeup)
        ids, copy_ids = np.split(self._items_made + np.arange(len(origins) + len(again)), [len(origins)])
        public, truth = make_items(
            ids, origins, day - ages.astype(np.int32), authorship, settings, self.topics, makeup
        )
        if len(again):
            copied = copies(again, copy_ids, day, settings.reupload, self.catalogue, self.items, makeup)
            public, truth = joined([public, copied[0]]), joined([truth, copied[1]])
            staying[again] = False
        self._items_made += len(public.id)
        self._works_made += len(origins)
        return staying, public, truth

    def _churn(self, day: int, settings: WorldSettings) -> None:
        churn = settings.churn
        if churn.enabled:
            chance = churn.base + churn.unhappy * unhappiness(self.users.satisfaction, churn.threshold)
            self.users.active[self._luck.uniform("churn", self.audience.id, day) < chance] = False


def _find_slots(free: Bools, count: int) -> tuple[Ints, int]:
    """Slots for so many, reusing the free ones first, and the number of slots that there then are."""
    reused = slots_of(free)[:count]
    room = len(free) + count - len(reused)
    return np.concatenate([reused, np.arange(len(free), room, dtype=np.int32)]), room
