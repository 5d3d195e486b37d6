"""Who and what exists: users join and leave, items arrive and retire."""

import math

import numpy as np

from simulator.core.arrays import Bools, Doubles, Floats, Ints, ints, slots_of
from simulator.core.draws import Draws
from simulator.core.public import Turnover, nobody, nothing
from simulator.core.recent import no_clicks
from simulator.core.tables import Vacancies, assign, reset
from simulator.world.items import make_items
from simulator.world.settings import WorldSettings
from simulator.world.topics import make_topics
from simulator.world.users import make_users

_THRESHOLD_WIDTH = 1 / 6
"""How gradually unhappiness sets in, as a share of the threshold."""


def unhappiness(satisfaction: Floats, threshold: float) -> Doubles:
    """Near 1 well below the threshold, near 0 well above it."""
    return np.asarray(
        0.5 + 0.5 * np.tanh((1 - satisfaction / threshold) / (2 * _THRESHOLD_WIDTH)), np.float64
    )


class Population:
    def __init__(self, settings: WorldSettings, makeup: Draws, luck: Draws) -> None:
        self._makeup, self._luck = makeup, luck
        self.topics = make_topics(settings.topics, makeup)
        self.audience, self.catalogue, self.recent = nobody(), nothing(), no_clicks()
        self.users = make_users(self.audience.id, 0, settings, self.topics, makeup)[1]
        self.items = make_items(self.catalogue.id, ints(0), settings, self.topics, makeup)[1]
        self._users_made = self._items_made = 0
        self._users_due = float(settings.users.count)

    def turn_over(self, day: int, settings: WorldSettings) -> Turnover:
        founding = self._items_made == 0
        if not founding:
            self._churn(day, settings)
            self._users_due += (
                settings.newcomers.enabled * settings.newcomers.daily_share * settings.users.count
            )
        user_ids = self._users_made + np.arange(math.floor(self._users_due + 1e-9) - self._users_made)
        user_slots, user_room = _find_slots(~self.users.active, len(user_ids))
        newcomers, user_truth = make_users(user_ids, day, settings, self.topics, self._makeup)

        staying = self.catalogue.live & ~self._retiring(day, settings)
        item_ids = self._items_made + np.arange(settings.items.count - staying.sum())
        item_slots, item_room = _find_slots(~staying, len(item_ids))
        # The first catalogue has the ages that steady turnover would have left it.
        ages = -np.log(self._makeup.uniform("item age", item_ids)) * settings.turnover.life_days * founding
        arrivals, item_truth = make_items(
            item_ids, day - ages.astype(np.int32), settings, self.topics, self._makeup
        )

        vacancies = Vacancies(user_slots, item_slots, user_room, item_room)
        turnover = Turnover(day, vacancies, newcomers, item_slots, arrivals)
        self.audience, self.catalogue = turnover.applied(self.audience, self.catalogue)
        self.users, self.items = reset(self.users, vacancies), reset(self.items, vacancies)
        self.recent = reset(self.recent, vacancies)
        assign(self.users, user_slots, user_truth)
        assign(self.items, item_slots, item_truth)
        self._users_made += len(user_ids)
        self._items_made += len(item_ids)
        return turnover

    def _churn(self, day: int, settings: WorldSettings) -> None:
        churn = settings.churn
        if churn.enabled:
            chance = churn.base + churn.unhappy * unhappiness(self.users.satisfaction, churn.threshold)
            self.users.active[self._luck.uniform("churn", self.audience.id, day) < chance] = False

    def _retiring(self, day: int, settings: WorldSettings) -> Bools:
        chance = settings.turnover.enabled / settings.turnover.life_days
        return self._makeup.uniform("retirement", self.catalogue.id, day) < chance


def _find_slots(free: Bools, count: int) -> tuple[Ints, int]:
    """Slots for so many, reusing the free ones first, and the number of slots that there then are."""
    reused = slots_of(free)[:count]
    room = len(free) + count - len(reused)
    return np.concatenate([reused, np.arange(len(free), room, dtype=np.int32)]), room
