"""Who comes, and who comes back: of yesterday's visitors, and of each cohort of newcomers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import Longs
from simulator.world.measuring import COHORT_DAYS, Family, Members, Reading, Traffic


class Visitors(Family):
    """A cohort is the newcomers whose first visit fell on one day. The meter reads `all` first."""

    def __init__(self, returns: bool) -> None:
        """`returns` asks for `next_day_return` too."""
        self._yesterday: dict[str, Longs] | None = {} if returns else None
        self._cohorts: dict[tuple[str, int], Longs] = {}
        self._everyone = self._awaited = self._first_timers = np.zeros(0, np.int64)
        """Who came today; who joined since day 0 and has not yet come; and who first came today."""

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {
            "requests": np.bincount(traffic.users, minlength=len(members.users)),
            "seconds": traffic.watch_seconds.sum(dtype=np.float64),
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        came, name, day = members.population.audience.id[totals["requests"] > 0], members.name, members.day
        if name == "all":
            self._welcome(came, members)
        yield Reading("dau", len(came))
        yield Reading("time_spent", totals["seconds"], len(came))
        self._cohorts[name, day] = self._first_timers[np.isin(self._first_timers, came)]
        for days in COHORT_DAYS:
            yield self._came_back(f"retention_d{days}", self._cohorts.get((name, day - days), came[:0]))
        self._cohorts.pop((name, day - max(COHORT_DAYS)), None)
        if self._yesterday is not None:
            yield self._came_back("next_day_return", self._yesterday.get(name, came[:0]))
            self._yesterday[name] = came

    def _came_back(self, metric: str, ids: Longs) -> Reading:
        return Reading(metric, np.isin(ids, self._everyone).sum(), len(ids))

    def _welcome(self, came: Longs, members: Members) -> None:
        population = members.population
        ids, join_day = (
            column[population.users.active]
            for column in (population.audience.id, population.audience.join_day)
        )
        awaited = ids[
            ((join_day == members.day) & (ids >= population.founders)) | np.isin(ids, self._awaited)
        ]
        first = np.isin(awaited, came)
        self._everyone, self._first_timers, self._awaited = came, awaited[first], awaited[~first]
