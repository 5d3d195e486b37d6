"""Why no item, or no user, can meet a filter in any of some worlds."""

import math
from statistics import NormalDist

from simulator.core.public import ItemFilter
from simulator.metrics.segments import UserTraits
from simulator.scenario.study import Study
from simulator.world.schema import WorldSettings

_NEXT_TO_NONE = 0.05
"""Items that a whole replicate is expected to have."""


def why_no_item(wanted: ItemFilter, worlds: list[WorldSettings], study: Study) -> str | None:
    causes = [_why_no_item(wanted, world, study.warmup.days + study.days) for world in worlds]
    return causes[0] if all(causes) else None


def why_no_user(wanted: ItemFilter | UserTraits, worlds: list[WorldSettings], study: Study) -> str | None:
    days, tenure = study.warmup.days + study.days, getattr(wanted, "tenure_days", None)
    if getattr(wanted, "topics" if isinstance(wanted, UserTraits) else "user_tags", None) == ():
        return "its list of topics is empty"
    if tenure and tenure[0] >= days:
        return f"nobody has been there for {tenure[0]} days when the run ends"
    joining = study.world["newcomers"]["enabled"] or any(world.newcomers.enabled for world in worlds)
    if tenure and tenure[1] <= study.warmup.days and not joining:
        return "nobody joins, and the first users have been there longer by day 0"
    if getattr(wanted, "taste", None) and not any(world.users.taste_spread for world in worlds):
        return "`world.users.taste_spread` is 0"
    return None


def _why_no_item(wanted: ItemFilter, world: WorldSettings, days: int) -> str | None:
    items, life = world.items, world.turnover.life_days
    topics = set(range(world.topics.count) if wanted.topics is None else wanted.topics)
    if not topics - set(wanted.not_topics or ()):
        return "its `topics` and `not_topics` leave no topic"
    if wanted.format and items.long_share == (wanted.format == "short"):
        return f"`world.items.long_share` is {items.long_share:g}"
    if wanted.premium is not None and items.premium_share == (not wanted.premium):
        return f"`world.items.premium_share` is {items.premium_share:g}"
    if getattr(wanted, "reuploaded", None) and not world.is_on("reupload"):
        return "`world.reupload.enabled` is false"
    ever = items.count * (1 + days / life)
    if wanted.age_days and ever * math.exp(-max(wanted.age_days[0] - days, 0) / life) < _NEXT_TO_NONE:
        return f"no item gets to be {wanted.age_days[0]} days old"
    low, high = getattr(wanted, "quality", None) or (-math.inf, math.inf)
    if ever * (NormalDist().cdf(high) - NormalDist().cdf(low)) < _NEXT_TO_NONE:
        return f"true quality is standard normal, and next to no item lies between {low:g} and {high:g}"
    return None
