"""How relevant the answers to queries truly were."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY
from simulator.core.batches import LEVELS, Served
from simulator.metrics.concentration import tally
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Search(Family):
    def digest(self, served: Served) -> dict[str, NDArray[Any]]:
        return {"levels": served.audit["levels"]} if "levels" in served.audit else {}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        if "levels" not in traffic.extras:
            return {}
        return {"levels": tally(traffic.extras["levels"][traffic.slates != EMPTY], LEVELS)}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        counts = totals["levels"]
        yield Reading("relevance", (counts * np.arange(LEVELS)).sum(), counts.sum())
        yield Reading("irrelevant_share", counts[0], counts.sum())
