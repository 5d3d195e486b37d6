"""Newcomers are fragile, visits build a habit, and users go dormant and may come back."""

from typing import ClassVar, NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Doubles, Floats, Ints, floats, ints
from simulator.core.batches import Requests
from simulator.core.settings import Share, setting
from simulator.core.tables import PerUser, Vacancies, reset
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.settings import OffByDefault

_MOST_DISCONTENT = 4.0


class LapsingSettings(OffByDefault):
    """Users lapse at a daily rate of fragility × (1 − habit)² × a newcomer's satisfaction / their own."""

    fragility: float = setting(1.0, "That rate with no habit.", (0.5, 2), ge=0, le=20)
    habit_gain: Share = setting(
        0.3, "Share of the way to a full habit that a day with a visit goes.", (0.15, 0.5)
    )
    habit_loss: Share = setting(0.01, "Share of the habit that a day with none loses.", (0.003, 0.03))
    comeback: Share = setting(0.03, "Daily chance that a user who has just lapsed comes back.", (0.01, 0.06))
    comeback_days: float = setting(10.0, "Dormant days in which that chance halves.", (5, 30), ge=0.1, le=1e4)


class _Users(NamedTuple):
    habit: PerUser[Floats]
    came: PerUser[Bools]
    """Today."""
    dormant_days: PerUser[Ints]
    """0 for one who is not dormant."""


@mechanism("lapsing")
class Lapsing(Mechanism):
    groups: ClassVar = {"lapsing": LapsingSettings}

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.users = _Users(floats(0), np.zeros(0, np.bool_), ints(0))

    def take_stock(self, day: int) -> None:
        world, (habit, came, dormant_days) = self.world, self.users
        settings, satisfaction = world.settings.of(LapsingSettings), world.population.users.satisfaction
        habit += np.where(came, settings.habit_gain * (1 - habit), -settings.habit_loss * habit)
        came[:] = False
        discontent = 1 / np.maximum(satisfaction / world.settings.satisfaction.start, 1 / _MOST_DISCONTENT)
        # Nobody lapses before their first visit.
        lapses = -np.expm1(-settings.fragility * (1 - habit) ** 2 * discontent) * (habit > 0)
        stays_away = 1 - settings.comeback * 0.5 ** ((dormant_days - 1) / settings.comeback_days)
        draws = world.luck.uniform("lapse", world.population.audience.id, day)
        dormant_days[:] = (dormant_days + 1) * (draws < np.where(dormant_days > 0, stays_away, lapses))

    def reset_slots(self, vacancies: Vacancies) -> None:
        """Those who are there when it begins are a settled audience."""
        settled = not len(self.users.habit)
        self.users = reset(self.users, vacancies)
        self.users.habit[vacancies.users] = settled

    def wish_to_visit(self, users: Ints, wish: Doubles) -> Doubles:
        return np.asarray(wish * (self.users.dormant_days[users] == 0))

    def begin_visit(self, requests: Requests) -> Requests:
        self.users.came[requests.users] = True
        return requests
