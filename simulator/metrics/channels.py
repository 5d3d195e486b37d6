"""What each recall channel contributed."""

from collections.abc import Iterator, Mapping
from typing import Any

from simulator.metrics.census import Members
from simulator.metrics.concentration import tally
from simulator.metrics.traffic import Family, Reading, Traffic


class Channels(Family):
    def __init__(self, names: list[str]) -> None:
        self._names = names

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        count = len(self._names)
        return {"exposures": tally(traffic.sources, count), "clicks": tally(traffic.sources[traffic.clicks], count)}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        for name, exposures, clicks in zip(self._names, totals["exposures"], totals["clicks"], strict=True):
            yield Reading(f"channel_share.{name}", exposures, totals["exposures"].sum())
            yield Reading(f"channel_ctr.{name}", clicks, exposures)
