"""Users come more in the evening and at the weekend."""

from typing import ClassVar

import numpy as np

from simulator.core.arrays import Doubles
from simulator.core.settings import Share, setting
from simulator.world.mechanisms.base import Mechanism, mechanism
from simulator.world.settings import OffByDefault

_WEEK, _WORKDAYS = 7, 5


class RhythmSettings(OffByDefault):
    """The wish to visit rises and falls, and keeps its mean over a week. Day 0 is a Monday."""

    daily_swing: Share = setting(
        0.7, "How far it lies above the day's mean at the peak, and below it 12 hours later.", (0.4, 0.9)
    )
    peak_hour: float = setting(19.0, "The busiest time of day.", ge=0, le=24)
    weekend: float = setting(
        1.15, "The wish on a Saturday or Sunday, against a workday's.", (0.8, 1.4), gt=0, le=100
    )


@mechanism("rhythm")
class Rhythm(Mechanism):
    groups: ClassVar = {"rhythm": RhythmSettings}

    def shape_day(self, pace: Doubles) -> Doubles:
        settings = self.world.settings.of(RhythmSettings)
        week = np.where(np.arange(_WEEK) < _WORKDAYS, 1, settings.weekend)
        turns = (np.arange(len(pace)) + 0.5) / len(pace) - settings.peak_hour / 24
        daily = 1 + settings.daily_swing * np.cos(2 * np.pi * turns)
        return np.asarray(pace * daily * week[self.world.day % _WEEK] / week.mean())
