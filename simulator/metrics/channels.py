"""What each recall channel contributed."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.world.measuring import Family, Members, Reading, Traffic


class Channels(Family):
    def __init__(self) -> None:
        self._days: list[tuple[int, str, list[str], float]] = []
        """For each day and segment read: the sources that served, and the exposures."""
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
        self._days.append((members.day, members.name, self.serving, exposures.sum()))
        for bit, name in enumerate(self.serving):
            found = sets & (1 << bit) > 0
            yield Reading(f"channel_share.{name}", (exposures / finders)[found].sum(), exposures.sum())
            yield Reading(f"pass_through.{name}", exposures[found].sum(), exposures.sum())
            yield Reading(
                f"pass_through_own.{name}", exposures[found & (finders == 1)].sum(), exposures.sum()
            )
            yield Reading(f"channel_ctr.{name}", clicks[found].sum(), exposures[found].sum())

    def idle(self, names: list[str]) -> Iterator[tuple[int, str, Reading]]:
        """By day and segment, the zeros of those that did not serve. Only a run's end knows all names."""
        for day, segment, serving, exposures in self._days:
            for name in (name for name in names if name not in serving):
                for family in ("channel_share", "pass_through", "pass_through_own"):
                    yield day, segment, Reading(f"{family}.{name}", 0, exposures)
                yield day, segment, Reading(f"channel_ctr.{name}", 0, 0)
