"""Topics flare up and fade."""

import math
from typing import ClassVar

import numpy as np

from simulator.core.arrays import Doubles
from simulator.core.settings import setting
from simulator.world.behaviour.attraction import Scene
from simulator.world.mechanisms.base import Host, Mechanism, mechanism
from simulator.world.settings import OffByDefault

_FADES_REMEMBERED = 5
"""How far back the flares of the first day go."""


class TrendSettings(OffByDefault):
    """A flare adds to the log-odds of a click on a topic's items. The mean over all items stays the same."""

    every_days: float = setting(60.0, "Mean days between two flares of one topic.", (20, 180), ge=1, le=1e5)
    height: float = setting(1.0, "Mean log-odds that a flare adds on its first day.", (0.3, 2), ge=0, le=10)
    fade_days: float = setting(3.0, "Days in which it falls to 37%.", (1, 10), ge=0.1, le=365)


@mechanism("trends")
class Trends(Mechanism):
    groups: ClassVar = {"trends": TrendSettings}

    def __init__(self, world: Host) -> None:
        super().__init__(world)
        self.heat: Doubles = np.zeros(world.settings.topics.count)
        """Of each topic, in log-odds."""
        self._next_day = world.day - math.ceil(_FADES_REMEMBERED * world.settings.of(TrendSettings).fade_days)

    def shape_attraction(self, scene: Scene) -> Scene:
        world, settings, catalogue = (
            self.world,
            self.world.settings.of(TrendSettings),
            self.world.population.catalogue,
        )
        for day in range(self._next_day, world.day + 1):
            flares, heights = world.makeup.uniforms("flare", np.arange(len(self.heat)), 2, day).T
            self.heat *= math.exp(-1 / settings.fade_days)
            self.heat -= (flares < 1 / settings.every_days) * settings.height * np.log(heights)
        self._next_day, heat = world.day + 1, self.heat[catalogue.topic]
        usual = heat[catalogue.live].sum() / max(catalogue.live.sum(), 1)
        return scene._replace(appeal=scene.appeal + (heat - usual).astype(np.float32))
