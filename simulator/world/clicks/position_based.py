import numpy as np

from simulator.core.arrays import Doubles
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.world.attention import ClickModel


@component("position_based")
class PositionBased(ClickModel):
    """The chance of a look depends on the position alone."""

    decay: Share = setting(
        0.8, "Each position gets this share of the attention of the one above.", (0.65, 0.95)
    )

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * self.decay ** np.arange(attraction.shape[-1])
