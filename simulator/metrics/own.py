"""Metrics that plug-ins define."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from simulator.core.registry import Component
from simulator.world.measuring import Family, Members, Reading, Traffic
from simulator.world.population.population import Population


class Metric(Component):
    """A rate. Its docstring is its definition."""

    role: ClassVar[str] = "metric"
    percent: ClassVar[bool] = False

    @abstractmethod
    def measure(self, traffic: Traffic, population: Population) -> tuple[float, float]:
        """Numerator and denominator for a part of one day's traffic. The parts are added up."""


class OwnMetrics(Family):
    def __init__(self, metrics: tuple[Metric, ...]) -> None:
        self._metrics = metrics

    def count(self, traffic: Traffic, members: Members) -> dict[str, Any]:
        return {each.name: np.array(each.measure(traffic, members.population)) for each in self._metrics}

    def read(self, totals: Mapping[str, Any], members: Members) -> Iterator[Reading]:
        return (Reading(name, *rate) for name, rate in totals.items())
