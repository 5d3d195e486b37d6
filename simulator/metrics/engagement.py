"""Clicks, watch time and other signals, and who is still there."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import EMPTY
from simulator.metrics.definitions import RATES
from simulator.world.measuring import Family, Members, Reading, Traffic


class Engagement(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {
            "requests": len(traffic.users),
            "exposures": np.count_nonzero(traffic.slates != EMPTY),
            "clicks": np.count_nonzero(traffic.clicks),
            "revenue": members.population.catalogue.bid[traffic.slates[traffic.clicks]].sum(dtype=np.float64),
            "seconds": traffic.watch_seconds.sum(dtype=np.float64),
            **{
                rate: np.count_nonzero(traffic.signals[name])
                for name, rate in RATES.items()
                if name in traffic.signals
            },
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        for name in ("requests", "exposures", "clicks"):
            yield Reading(name, totals[name])
        yield Reading("ctr", totals["clicks"], totals["exposures"])
        yield from (
            Reading(rate, totals[rate], totals["exposures"]) for rate in RATES.values() if rate in totals
        )
        yield Reading("clicks_per_request", totals["clicks"], totals["requests"])
        yield Reading("clicks_per_user", totals["clicks"], members.ever_joined)
        yield Reading("watch_time_per_user", totals["seconds"], members.ever_joined)
        yield Reading("revenue_per_user", totals["revenue"], members.ever_joined)
        yield Reading("active_users", members.users.sum())
        yield Reading("retention", members.users.sum(), members.ever_joined)
