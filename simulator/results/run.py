"""A finished run, as analysis and reporting see it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from simulator.scenario.study import Study


@dataclass(frozen=True)
class Launch:
    """A timeline entry after day 0."""

    arm: str
    day: int
    changes: dict[str, Any]
    """What differs from the day before, by dotted key."""
    channels: list[str]
    """The recall channels that start to serve."""


@dataclass(frozen=True)
class Run:
    study: Study
    launches: list[Launch]
    metrics: pd.DataFrame
    """arm, replicate, day, segment, metric, value, numerator, denominator."""
    items: pd.DataFrame
    """arm, replicate, item_id, topic, format, quality, birth_day, days_live, exposures, clicks."""
    manifest: dict[str, Any]
