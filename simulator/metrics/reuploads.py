"""What re-uploads take, and how well they are spotted."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import EMPTY, Ints
from simulator.metrics.segments import Members
from simulator.metrics.traffic import Family, Reading, Traffic


class Reuploads(Family):
    def __init__(self) -> None:
        self.suspects: Ints | None = None
        """Today's arrivals that were taken for re-uploads, if anything checks."""

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        shown, truth = traffic.slates != EMPTY, members.population.items
        again = shown & (truth.reuploads[traffic.slates] > 0)
        return {"sums": np.array([shown.sum(), again.sum(), (again & traffic.clicks).sum()])}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        exposures, on_copies, clicks = totals["sums"]
        yield Reading("reupload_traffic", on_copies, exposures)
        yield Reading("reupload_ctr", clicks, on_copies)
        arrivals = members.population.arrivals[members.items[members.population.arrivals]]
        again = members.population.items.reuploads[arrivals] > 0
        yield Reading("reupload_arrivals", again.sum(), len(arrivals))
        if self.suspects is not None:
            caught = np.isin(arrivals, self.suspects)
            yield Reading("reuploads_caught", (caught & again).sum(), again.sum())
            yield Reading("honest_caught", (caught & ~again).sum(), (~again).sum())
