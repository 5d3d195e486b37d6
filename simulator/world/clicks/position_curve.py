from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from simulator.core.arrays import Doubles
from simulator.core.batches import MAX_SLATE
from simulator.core.registry import component
from simulator.core.settings import Share, setting
from simulator.world.attention import ClickModel


@component("position_curve")
class PositionCurve(ClickModel):
    """The chance of a look at each position is given as a list."""

    attention: Annotated[tuple[Share, ...], Field(min_length=1, max_length=MAX_SLATE)] = setting(
        (1.0, 0.7, 0.55, 0.45, 0.38, 0.33, 0.29, 0.26, 0.24, 0.22),
        "From the top down, never rising. The last value holds for any further positions.",
    )

    @field_validator("attention")
    @classmethod
    def _refuse_a_rise(cls, attention: tuple[float, ...]) -> tuple[float, ...]:
        for position, (above, below) in enumerate(pairwise(attention), 2):
            if below > above:
                raise ValueError(
                    f"rises at position {position}; regret is exact only for a curve that never rises"
                )
        return attention

    def click_chances(self, attraction: Doubles) -> Doubles:
        attention: Doubles = np.take(self.attention, np.arange(attraction.shape[-1]), mode="clip")
        return attraction * attention
