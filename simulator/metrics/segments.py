"""Parts of the audience or catalogue that are measured apart."""

from typing import Literal

from simulator.core.public import ItemFilter
from simulator.core.settings import DaySpan, Settings, setting


class UserTraits(Settings):
    """Traits that no treatment can change. Users who left stay in their segment."""

    taste: Literal["short", "long"] | None = setting(None, "The format that the user prefers.")
    activity: Literal["light", "heavy"] | None = setting(None, "Below or above the median wish to visit.")
    tenure_days: DaySpan | None = setting(None, "Days since joining.")


class Segment(Settings):
    """Exposures of these items to these users."""

    users: UserTraits | None = setting(None, "Default: all users.")
    items: ItemFilter | None = setting(None, "Default: all items.")
