from simulator.core.arrays import Bools, Doubles
from simulator.core.registry import component
from simulator.world.attention import ClickModel, Luck
from simulator.world.clicks.dbn import reached


@component("cascade")
class Cascade(ClickModel):
    """The user reads from the top down, and stops at the first click."""

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * reached(1 - attraction)

    def clicks(self, attraction: Doubles, luck: Luck) -> Bools:
        drawn = luck("click") < attraction
        return drawn & (reached(~drawn) > 0)
