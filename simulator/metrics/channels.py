"""What each recall channel contributed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Channels(Family):
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.serving: list[str] = []
        """Today's sources, in the order of their bits."""

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        """By the set of sources that found an item."""
        sets = 1 << len(self.serving)
        return {
            "exposures": np.bincount(traffic.sources.ravel(), minlength=sets)[1:],
            "clicks": np.bincount(traffic.sources[traffic.clicks], minlength=sets)[1:],
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        exposures, clicks = totals["exposures"], totals["clicks"]
        sets = np.arange(1, len(exposures) + 1)
        finders = np.bitwise_count(sets)
        for name in self._names:
            found = sets & (1 << self.serving.index(name) if name in self.serving else 0) > 0
            yield Reading(f"channel_share.{name}", (exposures / finders)[found].sum(), exposures.sum())
            yield Reading(f"pass_through.{name}", exposures[found].sum(), exposures.sum())
            yield Reading(
                f"pass_through_own.{name}", exposures[found & (finders == 1)].sum(), exposures.sum()
            )
            yield Reading(f"channel_ctr.{name}", clicks[found].sum(), exposures[found].sum())
