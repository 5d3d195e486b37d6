"""The world's settings as a scenario holds them: those of every world, and those of each mechanism."""

from typing import TYPE_CHECKING

from pydantic import create_model

from simulator.core.registry import register_all
from simulator.world.mechanisms.base import Mechanism, in_order
from simulator.world.settings import CoreSettings

register_all("simulator.world.mechanisms")

MECHANISMS = in_order()

FOUNDING = (
    "ticks_per_day",
    "dimensions",
    "topics",
    "users",
    "items",
    *(name for name, kind in MECHANISMS.items() if kind.founding),
)
"""What the world is made of. These cannot change once it runs."""

NEEDS = {
    **{key: (name,) for name, kind in MECHANISMS.items() for key in kind.groups},
    **{key: (name, other) for name, kind in MECHANISMS.items() for key, other in kind.also_needs.items()},
}
"""By dotted key, the mechanisms without which some settings do nothing."""

if TYPE_CHECKING:
    WorldSettings = CoreSettings
else:
    WorldSettings = create_model(
        "WorldSettings",
        __base__=CoreSettings,
        __module__=__name__,
        __doc__="Everything that is hidden from the recommender.",
        **{key: (group, group()) for kind in MECHANISMS.values() for key, group in kind.groups.items()},
    )


def active_in(settings: CoreSettings) -> list[type[Mechanism]]:
    return [kind for name, kind in MECHANISMS.items() if settings.is_on(name)]


def replaced_in(settings: CoreSettings) -> dict[str, str]:
    """By dotted key, the settings that do nothing in such a world, and the mechanism that replaces each."""
    return {key: kind.name for kind in active_in(settings) for key in kind.replaces}


def delays_in(settings: CoreSettings) -> dict[str, float]:
    """In days, the mean for each late signal that such a world sends. Any platform knows these."""
    return {
        each.name: kind.delay_days(each.name, settings)
        for kind in active_in(settings)
        for each in kind.signals
        if each.late
    }
