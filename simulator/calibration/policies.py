"""The system that wrote the log: named by the user, or the stock one whose log looks most like it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simulator.calibration.moments import Moments
from simulator.recommender.settings import SystemSettings
from simulator.scenario.load import load_scenario

RANDOM = "random slates"
_BARE = {"prerank": None, "rank": None, "rerank": None}
STOCK: dict[str, dict[str, Any]] = {
    "the default personalised system": {},
    "a system that ranks by popularity": _BARE
    | {
        "recall.channels": {"hot": {"use": "hot", "quota": 60}, "fresh": {"use": "fresh", "quota": 20}},
        "rank": {"use": "logistic", "features": ["item"]},
    },
    RANDOM: _BARE | {"recall.channels": {"random": {"use": "random", "quota": 50}}},
}
SAME_FOR_ALL = ("hot", "fresh", "random", "premium")
HEAD_START = 4.0
"""Of the default system, in the units of `unlikeness`: another must look clearly more like the log."""
CAPPED = 0.5
"""With fewer repeats than this, the platform keeps items from coming back, and repeats say nothing."""


class Policy(NamedTuple):
    name: str
    system: SystemSettings
    named: bool = False
    warmup: int = 0
    """Its age in days when the log begins, if that is known."""
    learns: bool = True

    @property
    def personalises(self) -> bool:
        channels = self.system.recall.channels.values()
        return any(each.enabled and each.use not in SAME_FOR_ALL for each in channels)


def named_policy(scenario: str, plugins: Sequence[Path]) -> Policy:
    loaded = load_scenario(scenario, plugins=plugins)
    return Policy(f"the system of {loaded.name}", loaded.base.system, True, loaded.study.warmup.days)


def stock_policies(real: Moments) -> list[Policy]:
    """The default comes first. Each has as much random traffic as the propensities show."""
    share = round(real.figures.get("random_share", 0), 4)
    policies = []
    for name, system in STOCK.items():
        if 0 < share < 1 and name != RANDOM:
            name = f"{name}, with {share:.1%} of random traffic"
            system = system | {"placement.uniform": {"use": "random_traffic", "share": share}}
        settings = load_scenario({"title": name, "system": system}).base.system
        policies.append(Policy(name, settings, learns=name != RANDOM))
    return policies if "clicks" in real else policies[:1]


def unlikeness(real: Moments, simulated: Moments) -> float:
    """By how concentrated and how personal exposure is, each over what differs between worlds."""
    distance = ((real["exposure_gini"] - simulated["exposure_gini"]) / 0.1) ** 2
    if real.figures.get("repeats", 0) > CAPPED and "repeats" in simulated:
        distance += (math.log(real["repeats"] / simulated["repeats"]) / 0.25) ** 2
    return distance
