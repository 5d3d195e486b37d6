"""How exposure is spread over the catalogue."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import Doubles
from simulator.world.measuring import Family, Members, Reading, Traffic, gini, tally


def rank_correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Spearman's coefficient. Importing SciPy's would cost each worker more than a quick run does."""
    a, b = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((a * a).sum() * (b * b).sum())
    return float((a * b).sum() / spread) if spread else np.nan


def _centred_ranks(values: NDArray[Any]) -> Doubles:
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - (sizes + len(values)) / 2)[groups], np.float64)


class Concentration(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {"exposures": tally(traffic.slates, len(members.items))}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        exposures, quality = (
            totals["exposures"][members.items],
            members.population.items.quality[members.items],
        )
        yield Reading("exposure_gini", gini(exposures))
        yield Reading("quality_correlation", rank_correlation(exposures, quality))
        yield Reading("live_items", len(exposures))
        yield Reading("exposures_per_item", exposures.sum(), len(exposures))
        yield Reading("coverage", (exposures > 0).sum(), len(exposures))
        yield Reading(
            "top_share", np.sort(exposures)[::-1][: math.ceil(len(exposures) / 100)].sum(), exposures.sum()
        )
        gems = exposures[np.argsort(-quality)[: math.ceil(len(quality) / 10)]]
        yield Reading("buried_gems", (gems * len(exposures) < exposures.sum()).sum(), len(gems))
