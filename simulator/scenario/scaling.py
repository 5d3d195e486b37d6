"""`world.scale_from`: a small world with a real platform's ratios."""

import math
from bisect import bisect_left
from typing import Self

import numpy as np
from pydantic import model_validator

from simulator.core.settings import Settings, refusal, setting
from simulator.scenario.job import Setup
from simulator.scenario.keys import Tree
from simulator.world.behaviour.traffic import expected_traffic
from simulator.world.schema import WorldSettings
from simulator.world.settings import MAX_ITEMS, MAX_LIFE_DAYS, MAX_PAGES, VisitSettings

_KEPT_WITHIN = 0.05
FEWEST_ITEMS = 400
"""With fewer, users run out of items that they like, and come less."""


class Dashboard(Settings):
    """Four figures of a real platform."""

    daily_users: float = setting(..., "Users who come on a day.", gt=0, le=1e15)
    impressions_per_day: float = setting(..., "Items shown in a day.", gt=0, le=1e15)
    live_items: float = setting(..., "Items that can be shown.", ge=1, le=1e15)
    new_items_per_day: float = setting(..., "Items that arrive in a day.", ge=1e-6, le=1e15)

    @model_validator(mode="after")
    def _check_ratios(self) -> Self:
        if self.impressions_per_day < self.daily_users:
            raise refusal(
                "impressions_per_day", "is less than `daily_users`, though each of them sees an item"
            )
        if self.new_items_per_day > self.live_items:
            raise refusal("new_items_per_day", "is more than `live_items`, but items live a day or longer")
        return self


def scaled_world(real: Dashboard, setup: Setup) -> Tree:
    """The settings that keep the ratios at the world's own number of users."""
    world, size = setup.world, setup.system.slate_size
    visits = _visits_for(real.impressions_per_day / real.daily_users, world, size)
    life_days = min(real.live_items / real.new_items_per_day, MAX_LIFE_DAYS)
    share = expected_traffic(world, visits).requests * size / real.impressions_per_day
    return {
        "visits": visits.model_dump(include={"per_day", "next_page", "max_pages"}),
        "turnover": {"enabled": True, "life_days": life_days},
        "items": {"count": min(max(round(real.live_items * share), 1), MAX_ITEMS)},
    }


def compare(real: Dashboard, setup: Setup) -> list[str]:
    """Real against simulated ratios, a sentence each."""
    world, system = setup.world, setup.system
    traffic, items = expected_traffic(world), world.items.count
    impressions = traffic.requests * system.slate_size
    quota = sum(channel.quota for channel in system.recall.channels.values() if channel.enabled)
    ratios = {
        "Impressions per daily user": (
            real.impressions_per_day / real.daily_users,
            impressions / traffic.users,
        ),
        "Impressions per new item": (
            real.impressions_per_day / real.new_items_per_day,
            impressions * world.turnover.life_days / items,
        ),
        "Days that an item lives": (real.live_items / real.new_items_per_day, world.turnover.life_days),
        "Live items for each place in the recall quotas": (
            real.live_items / max(quota, 1),
            items / max(quota, 1),
        ),
        "Impressions a day to train on": (real.impressions_per_day, impressions),
    }
    visits, enough = world.visits, math.ceil(world.users.count * FEWEST_ITEMS / items)
    cramped = (
        f"Users soon run out of so few items, and come less than this says; raise users.count to {enough:,}."
    )
    return [
        f"Set from the real platform, the world has {world.users.count:,} users, {items:,} items, "
        f"turnover.life_days {world.turnover.life_days:.4g}, and visits of per_day {visits.per_day:g}, "
        f"next_page {visits.next_page:g} and max_pages {visits.max_pages}.",
        *(
            f"{name}: {_figure(theirs)} real, {_figure(ours)} simulated; "
            f"{'kept' if abs(ours / theirs - 1) < _KEPT_WITHIN else 'NOT kept'}."
            for name, (theirs, ours) in ratios.items()
        ),
        *([cramped] if items < FEWEST_ITEMS else []),
    ]


def _visits_for(impressions: float, world: WorldSettings, slate_size: int) -> VisitSettings:
    """Multiplies the default wish to visit, and the default odds of turning a page, by one factor."""
    usual = VisitSettings(satisfaction_effect=world.visits.satisfaction_effect)

    def each_sees(visits: VisitSettings) -> float:
        traffic = expected_traffic(world, visits)
        return traffic.requests * slate_size / traffic.users

    max_pages = usual.max_pages if impressions <= 1.5 * each_sees(usual) else MAX_PAGES
    choices = []
    for factor in np.geomspace(0.03, 60, 800).tolist():
        odds = factor * usual.next_page / (1 - usual.next_page)
        changes = {"per_day": round(factor * usual.per_day, 4), "next_page": round(odds / (1 + odds), 4)}
        choices.append(usual.model_copy(update=changes | {"max_pages": max_pages}))
    return choices[min(bisect_left(choices, impressions, key=each_sees), len(choices) - 1)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
