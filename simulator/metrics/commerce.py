"""Sales, credited to the day of the click that led to them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY
from simulator.core.batches import Served
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Commerce(Family):
    def digest(self, served: Served) -> dict[str, NDArray[Any]]:
        return {name: served.audit[name] for name in ("spend", "deep") if name in served.audit}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if "spend" not in traffic.extras:
            return {}
        spend, shown = traffic.extras["spend"][traffic.clicks], traffic.slates[traffic.slates != EMPTY]
        premium = members.population.catalogue.premium[shown].sum()
        return {
            "sums": np.array(
                [spend.sum(dtype=float), np.count_nonzero(spend), len(spend), premium, len(shown)]
            ),
            "deep": traffic.extras["deep"][traffic.clicks].sum(),
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        gmv, sales, clicks, premium, exposures = totals["sums"]
        yield Reading("gmv_per_user", gmv, members.ever_joined)
        yield Reading("sales_per_user", sales, members.ever_joined)
        yield Reading("cvr", sales, clicks)
        yield Reading("deep_cvr", totals["deep"], sales)
        yield Reading("conversion", sales, exposures)
        yield Reading("premium_share", premium, exposures)
