"""The truth about enjoyment and bait, and what surveys say."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from simulator.core.arrays import EMPTY
from simulator.core.batches import Served
from simulator.world.measuring import Columns, Definition, Family, Members, Reading, Traffic
from simulator.world.truth import Truth

_ANY = -math.inf, math.inf
METRICS = {
    name: Definition(title, definition, scope=scope, mechanism="enjoyment", limits=limits)  # type: ignore[arg-type]
    for name, (title, definition, scope, limits) in {
        "enjoyment_per_user": (
            "Enjoyment per user",
            "True enjoyment of a day's clicks over all users who ever joined.",
            "both",
            None,
        ),
        "enjoyment_per_click": (
            "Enjoyment per click",
            "Mean true enjoyment of a click, from 0 to 1.",
            "both",
            (0, 1),
        ),
        "survey_score": (
            "Survey score",
            "Mean answer to the survey after a click, from 1 to 5.",
            "both",
            (1, 5),
        ),
        "bait_shown": (
            "Bait shown",
            "Mean true bait of the exposures, in log-odds of a click.",
            "both",
            _ANY,
        ),
        "bait_supply": (
            "Bait in the catalogue",
            "Mean true bait of the live items. It starts near 0.",
            "items",
            _ANY,
        ),
    }.items()
}


class EnjoymentMetrics(Family):
    def digest(self, served: Served, truth: Truth) -> Columns:
        return {} if truth.enjoyment is None else {"enjoyment": truth.enjoyment}

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        own = members.mechanisms.get("enjoyment")
        if own is None or not own.settings.enabled:
            return {}
        none, shown = (
            np.zeros(traffic.slates.shape),
            traffic.slates[traffic.slates != EMPTY],
        )  # For a day with no traffic.
        enjoyed, answers = (
            traffic.digests.get("enjoyment", none)[traffic.clicks],
            traffic.signals.get("survey", none),
        )
        return {
            "enjoyment_per_click": np.array([enjoyed.sum(), len(enjoyed)]),
            "survey_score": np.array([answers.sum(dtype=float), np.count_nonzero(answers)]),
            "bait_shown": np.array([own.bait[shown].sum(dtype=float), len(shown)]),
        }

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        yield Reading("enjoyment_per_user", totals["enjoyment_per_click"][0], members.ever_joined)
        yield from (Reading(name, *rate) for name, rate in totals.items())
        bait = members.mechanisms["enjoyment"].bait[members.items]
        yield Reading("bait_supply", bait.sum(dtype=float), len(bait))
