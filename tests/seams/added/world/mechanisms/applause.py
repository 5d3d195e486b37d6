"""A new signal, and another that comes late."""

from typing import ClassVar

from simulator.core.settings import Share, setting
from simulator.core.signals import Signal
from simulator.world.mechanisms.base import Mechanism, mechanism
from simulator.world.settings import OffByDefault


class ApplauseSettings(OffByDefault):
    """Users applaud the long items that they click, and some return them later."""

    returned: Share = setting(0.5, "Chance that a clicked short item is returned.")


@mechanism("applause")
class Applause(Mechanism):
    groups: ClassVar = {"applause": ApplauseSettings}
    signals = (
        Signal("clap", "flag", "The user applauded."),
        Signal("return", "flag", "Sent back.", late=True),
    )

    def respond(self, response):
        long = self.world.population.catalogue.format[response.slates] > 0
        response.send("clap", response.clicks & long)
        chance = self.world.settings.of(ApplauseSettings).returned
        response.send("return", response.clicks & ~long & (response.luck("return") < chance))

    @classmethod
    def delay_days(cls, signal, settings):
        return 0.5
