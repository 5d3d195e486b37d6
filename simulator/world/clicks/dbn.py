"""Users who read from the top down, and may stop (Chapelle and Zhang, 2009)."""

import numpy as np

from simulator.core.arrays import Bools, Doubles
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.world.attention import ClickModel, Luck


@component("dbn")
class DynamicBayesianNetwork(ClickModel):
    """A click may satisfy the user, who then stops. One who is not satisfied may give up all the same."""

    satisfied: Share = setting(0.5, "Chance that a click ends the page.", (0.3, 0.8))
    persists: Share = setting(
        0.85, "Chance that an unsatisfied user looks at the next position.", (0.7, 0.95)
    )

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * reached(self.persists * (1 - self.satisfied * attraction))

    def clicks(self, attraction: Doubles, luck: Luck) -> Bools:
        drawn = luck("click") < attraction
        goes_on = (luck("persists") < self.persists) & ~(drawn & (luck("satisfied") < self.satisfied))
        return drawn & (reached(goes_on) > 0)


def reached(goes_on: Doubles | Bools) -> Doubles:
    """For each position, the product over the positions above it."""
    result = np.ones(goes_on.shape)
    np.cumprod(goes_on[..., :-1], axis=-1, out=result[..., 1:])
    return result
