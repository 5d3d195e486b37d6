"""Click models: how attention falls down a slate."""

from abc import abstractmethod
from itertools import pairwise
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, field_validator

from simulator.core.arrays import Bools, Doubles
from simulator.core.batches import MAX_SLATE
from simulator.core.registry import Component, component
from simulator.core.settings import Share, setting
from simulator.world.truth import Luck


class ClickModel(Component):
    """Turns the attraction at each position into clicks."""

    role: ClassVar[str] = "click model"
    best_first: ClassVar[bool] = True
    """Whether a slate is worth most with its most attractive items first. Without that there is no oracle."""

    fixed_attention: ClassVar[bool] = False
    """Whether a look does not depend on the items above. Without that there is no regret in enjoyment."""

    @abstractmethod
    def click_chances(self, attraction: Doubles) -> Doubles:
        """The exact chance of a click at each position, which is the last axis."""

    def clicks(self, attraction: Doubles, luck: Luck) -> Bools:
        """The clicks that happen. By default the positions are independent."""
        return luck("click") < self.click_chances(attraction)

    def look_chances(self, attraction: Doubles) -> Doubles:
        """The chance that each position is looked at."""
        attraction = np.maximum(attraction, 1e-9)
        return self.click_chances(attraction) / attraction


@component("position_based")
class PositionBased(ClickModel):
    """The chance of a look depends on the position alone."""

    fixed_attention = True

    decay: Share = setting(
        0.8, "Each position gets this share of the attention of the one above.", (0.65, 0.95)
    )

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * self.decay ** np.arange(attraction.shape[-1])


@component("position_curve")
class PositionCurve(ClickModel):
    """The chance of a look at each position is given as a list."""

    fixed_attention = True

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


@component("cascade")
class Cascade(ClickModel):
    """The user reads from the top down, and stops at the first click."""

    def click_chances(self, attraction: Doubles) -> Doubles:
        return attraction * reached(1 - attraction)

    def clicks(self, attraction: Doubles, luck: Luck) -> Bools:
        drawn = luck("click") < attraction
        return drawn & (reached(~drawn) > 0)
