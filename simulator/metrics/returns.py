"""Who comes back the next day."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import Longs
from simulator.metrics.census import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Returns(Family):
    def __init__(self) -> None:
        self._yesterday: dict[str, Longs] = {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {"visits": np.bincount(traffic.users, minlength=len(members.users))}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        """The meter reads `all` first, so everyone who came today is known by then."""
        came = members.population.audience.id[totals["visits"] > 0]
        if members.name == "all":
            self._today = came
        before, self._yesterday[members.name] = self._yesterday.get(members.name, came[:0]), came
        yield Reading("next_day_return", np.isin(before, self._today).sum(), len(before))
