"""How well the ranker foresaw the clicks, on traffic that it had not yet been trained on."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY, Bools
from simulator.metrics.census import Members
from simulator.metrics.concentration import centred_ranks
from simulator.metrics.traffic import Family, Reading, Traffic


def ordered_pairs(scores: NDArray[Any], clicks: Bools) -> tuple[float, float]:
    """Of all pairs of a click and a miss, how many the scores order rightly (a tie is half), and how many."""
    pairs = float(clicks.sum()) * float((~clicks).sum())
    return float(centred_ranks(scores)[clicks].sum()) + pairs / 2, pairs


class Accuracy(Family):
    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {"parts": [traffic]}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        traffic = Traffic.joined(totals["parts"])
        judged = (traffic.slates != EMPTY) & np.isfinite(traffic.scores)
        for suffix, rows in (("", ~traffic.random), ("_random", traffic.random)):
            slots = judged & rows[:, None]
            clicks = traffic.clicks[slots]
            yield Reading(f"ranker_auc{suffix}", *ordered_pairs(traffic.scores[slots], clicks))
            yield Reading(
                f"ranker_calibration{suffix}", traffic.chances[slots].sum(dtype=float), clicks.sum()
            )
