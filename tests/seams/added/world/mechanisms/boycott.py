"""A new mechanism, with settings, state and a metric."""

from typing import ClassVar

import numpy as np

from simulator.core.settings import setting
from simulator.world.measuring import Definition, Family, Reading
from simulator.world.mechanisms.base import Mechanism, mechanism
from simulator.world.settings import OffByDefault


class BoycottSettings(OffByDefault):
    """Users shun the largest topic, more with every day."""

    per_day: float = setting(2.0, "Log-odds that each day takes off.")


class Shunned(Family):
    def count(self, traffic, members):
        topics = members.population.catalogue.topic[traffic.slates[traffic.clicks]]
        return {"clicks": np.array([(topics == 0).sum(), len(topics)])}

    def read(self, totals, members):
        yield Reading("shunned_share", *totals["clicks"])


@mechanism("boycott")
class Boycott(Mechanism):
    groups: ClassVar = {"boycott": BoycottSettings}
    metrics: ClassVar = {"shunned_share": Definition("Shunned share", "Of the clicks.", percent=True)}
    family = Shunned
    days = 0

    def take_stock(self, day):
        self.days += 1

    def shape_attraction(self, scene):
        loss = self.days * self.world.settings.of(BoycottSettings).per_day
        return scene._replace(appeal=(scene.appeal - loss * (scene.group == 0)).astype(scene.appeal.dtype))
