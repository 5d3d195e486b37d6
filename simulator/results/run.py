"""A finished run, as analysis and reporting see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
class Daily:
    """One metric of one arm and segment, as replicate × day arrays. NaN where nothing was measured."""

    value: NDArray[np.float64]
    numerator: NDArray[np.float64]
    denominator: NDArray[np.float64]

    @property
    def is_rate(self) -> bool:
        return not np.isnan(self.denominator).all()


@dataclass(frozen=True)
class Run:
    study: Study
    launches: list[Launch]
    metrics: pd.DataFrame
    """arm, replicate, day, segment, metric, value, numerator, denominator."""
    items: pd.DataFrame
    """arm, replicate, item_id, topic, format, quality, birth_day, days_live, exposures, clicks."""
    manifest: dict[str, Any]

    def daily(self, arm: str, metric: str, segment: str = "all") -> Daily:
        grids = np.full((3, self.study.replicates, self.study.days), np.nan)
        rows = self._rows.get((arm, segment, metric))
        if rows is not None:
            replicate, day, *measures = (column[rows] for column in self._columns)
            grids[:, replicate, day] = measures
        return Daily(*grids)

    @property
    def measured(self) -> list[tuple[str, str, str]]:
        """Every (arm, segment, metric) that has rows."""
        return list(self._rows)

    @cached_property
    def _rows(self) -> dict[Any, Any]:
        return dict(self.metrics.groupby(["arm", "segment", "metric"], sort=False, observed=True).indices)

    @cached_property
    def _columns(self) -> list[NDArray[Any]]:
        names = ("replicate", "day", "value", "numerator", "denominator")
        return [self.metrics[name].to_numpy() for name in names]
