"""Who comes back: of yesterday's visitors, and of each cohort of newcomers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import Longs
from simulator.world.measuring import COHORT_DAYS, Family, Members, Reading, Traffic


class _Visitors(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {"visits": np.bincount(traffic.users, minlength=len(members.users))}

    def _ids(self, totals: Mapping[str, Any], members: Members) -> Longs:
        """Of the segment's visitors. The meter reads `all` first, so `everyone` is then today's."""
        came: Longs = members.population.audience.id[totals["visits"] > 0]
        if members.name == "all":
            self.everyone = came
        return came


class Returns(_Visitors):
    def __init__(self) -> None:
        self._yesterday: dict[str, Longs] = {}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        came = self._ids(totals, members)
        before, self._yesterday[members.name] = self._yesterday.get(members.name, came[:0]), came
        yield Reading("next_day_return", np.isin(before, self.everyone).sum(), len(before))


class Cohorts(_Visitors):
    """A cohort is the newcomers whose first visit fell on one day."""

    def __init__(self) -> None:
        self._cohorts: dict[tuple[str, int], Longs] = {}
        self._awaited = self._first_timers = np.zeros(0, np.int64)
        """Those who joined since day 0 and have not yet come; and those who first came today."""

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        came, day = self._ids(totals, members), members.day
        if members.name == "all":
            population = members.population
            ids = population.audience.id[population.users.active]
            joined = (population.audience.join_day[population.users.active] == day) & (
                ids >= population.founders
            )
            awaited = ids[joined | np.isin(ids, self._awaited)]
            first = np.isin(awaited, came)
            self._first_timers, self._awaited = awaited[first], awaited[~first]
        self._cohorts[members.name, day] = self._first_timers[np.isin(self._first_timers, came)]
        for days in COHORT_DAYS:
            cohort = self._cohorts.get((members.name, day - days), came[:0])
            yield Reading(f"retention_d{days}", np.isin(cohort, self.everyone).sum(), len(cohort))
        self._cohorts.pop((members.name, day - max(COHORT_DAYS)), None)
