"""No setting is dead: changing any of them changes some result."""

from functools import cache
from json import dumps, loads
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from worlds import job

from simulator.contracts import PATHS
from simulator.core.registry import COMPONENTS, Component
from simulator.core.settings import Settings
from simulator.engine.simulation import run_job
from simulator.metrics.segments import ItemTraits, UserTraits
from simulator.recommender.settings import SystemSettings
from simulator.scenario.keys import leaves
from simulator.scenario.rollouts import RolloutSettings
from simulator.scenario.scaling import Dashboard
from simulator.world.schema import WorldSettings

LIVELY = {
    "world.commerce.enabled": True,
    "world.search.enabled": True,
    "world.ticks_per_day": 2,
    "world.visits.max_per_day": 2,
    "world.churn.base": 0.05,
    "world.churn.threshold": 2.0,
    "world.churn.unhappy": 0.3,
    "world.newcomers.daily_share": 0.1,
    "world.turnover.life_days": 10,
    "world.attraction.base": -4,
}
CREATORS = {
    "world.creators": {"enabled": True, "items_each": 3},
    "world.creator_turnover": {"base": 0.1, "unpaid": 0.5, "threshold": 8, "daily_joiners": 0.1},
    "world.income.rate": 0.8,
    "world.topic_chasing.daily_chance": 0.5,
}
ENJOYMENT = {
    "world.enjoyment.enabled": True,
    "world.reactions": {"follow": 0.5, "share": 0.2, "comment": 0.2, "dislike": 0.2, "survey": 0.5},
}
REUPLOADS = {"world.reupload": {"enabled": True, "authors": 0.8, "after_days": 1, "max_times": 2}}
STAGES = ("clicks", "recall", "prerank", "rank", "objective", "rerank", "explore", "placement", "base")
"""They hold components, each of which is tried below."""
PLACED = {"system.placement.own": {"use": "random_traffic", "share": 0.3}}
ALONGSIDE = {
    "adjust_for_placement": PLACED,
    "least_propensity": {"system.rank.position.treatment": "ipw"},
    "serve_at": {"system.objective.use": "weighted_sum"},
    "delay_days": {"system.objective.use": "gmv"},
    "normalise": {"system.recall.merge.limit": 20},
    "relevance_step": {"system.rank.pretraining": 1},
    "propensities": {"system.rank.position.treatment": "ipw"},
    **dict.fromkeys(("creators", "income", "creator_turnover", "topic_chasing"), CREATORS),
    "shadow": {"arms.a.timeline.2.system.rank.loss": "pairwise"},
    "reupload": REUPLOADS,
    **dict.fromkeys(("enjoyment", "bait", "reactions", "following", "starts_from"), ENJOYMENT),
    **{
        name: {f"world.{name}.enabled": True} for name in ("repeats", "hidden_groups", "social_proof", "feed")
    },
    "lapsing": {"world.lapsing": {"enabled": True, "comeback": 0.8, "comeback_days": 1.0, "habit_loss": 0.5}},
    "creator_learning": CREATORS
    | ENJOYMENT
    | {"world.creator_learning": {"enabled": True, "daily_chance": 0.9}},
    "rhythm": {"world.rhythm.enabled": True},
    "guardrails": {"world.users.count": 200},
    "trends": {"world.trends": {"enabled": True, "every_days": 4.0}},
    "lost": {"system.logs.lost.share": 0.5},
    "late": {"system.logs.late.hours": 30.0},
    "duplicates": REUPLOADS | {"system.duplicates.enabled": True},
    **{name: {"system.rank.use": "prectr"} for name in ("query_noise", "rated_share", "rating_accuracy")},
}
"""What some settings need in order to matter."""
OTHER_VALUES = {
    "repeat_after_days": 0,
    "hide_clicked_days": 0,
    "pretraining": 1,
    "window": 20,
    "regrow_every": 2,
    "serve_at": 10,
    "days": 1,
    "target": "watch_time",
}
OTHER_VALUES |= {"max_share": 0.05, "leaves": 2, "new_for_days": 1, "least_propensity": 0.9, "exposures": 2}
OTHER_VALUES |= {"format": "long", "topics": [1], "not_topics": [0], "premium": False, "age_days": [1, 9]}
OTHER_VALUES |= {
    "tenure_days": [0, 2],
    "user_tags": [0],
    "limit": 20,
    "propensities": [1, 0.1],
    "apart": ["tag"],
}
OTHER_VALUES |= {"weights": {"item_lift": 0}, "features": ["item"], "positions": [2], "daily_exposures": 1}
OTHER_VALUES |= {"attention": [1, 0.1], "after_days": 2, "flop": 0, "quota": 5, "reuploaded": True}
OTHER_VALUES |= {"taste": "long", "activity": "heavy", "change": {"system.slate_size": 3}}
OTHER_VALUES |= {"every_hours": 12, "data_delay_hours": 12, "signal": "click", "bad_models": ["rank"]}
OTHER_VALUES |= {"refresh_hours": 24, "guardrails": [{"expect": "higher", "error_rate": 0.5}]}
FOR_COMPONENT = {
    "following": {
        "world.enjoyment.enabled": True,
        "world.reactions.follow": 0.9,
        "system.recall.channels.other": {"use": "hot", "quota": 15},
    },
    "value_formula": {
        "system.rank.use": "multi_task",
        "system.objective.weights": {"click": 1, "watch": 0.1},
    },
}
FIXED = {"prectr": ("target", "loss"), "exposure_floor": ("age_days",)}
"""Settings that allow one value."""


def other_value(name, field, value):
    if get_origin(field.annotation) is Literal:
        return next((choice for choice in get_args(field.annotation) if choice != value), None)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return OTHER_VALUES.get(name, value // 2 or 2)
    if isinstance(value, float):
        return OTHER_VALUES.get(name, value / 2 or 0.5)
    return {"window": 3, "quality": [0, 9]}.get(name) or OTHER_VALUES[name]


def changes_of(model, path, base, use=""):
    for name, field in model.model_fields.items():
        key, beside = f"{path}.{name}", base | dict(leaves_of(ALONGSIDE.get(name, {})))
        if isinstance(field.default, Settings) and not isinstance(field.default, Component):
            yield from changes_of(type(field.default), key, beside, use)
        elif name == "train_when_disabled":
            late = {f"{path}.enabled": False, f"arms.a.timeline.2.{path}.enabled": True}
            late["system.recall.channels.other"] = {"use": "hot", "quota": 100}
            yield pytest.param(base | late, key, False, id=f"{use} {key}")
        elif name not in (
            "use",
            "from",
            *STAGES[: None if path == "system" or use else 1],
            *FIXED.get(use, ()),
        ):
            value = other_value(name, field, base.get(key, field.default))
            value = {"click": 1, "watch": -0.1} if (use, name) == ("value_formula", "weights") else value
            yield pytest.param(beside, key, value, id=f"{use} {key}".strip())


def leaves_of(changes):
    return ((".".join(path), leaf) for path, leaf in leaves(changes))


def every_change():
    yield from changes_of(
        WorldSettings, "world", LIVELY | {"world.users.count": 60, "world.items.count": 200}
    )
    yield from changes_of(SystemSettings, "system", LIVELY)
    yield from changes_of(ItemTraits, "segments.s.items", LIVELY | REUPLOADS | {"segments.s.items": {}})
    yield from changes_of(UserTraits, "segments.s.users", LIVELY | {"segments.s.users": {}})
    test = {"arms.a.rollout.share": 0.5, "arms.a.rollout.change.system.slate_size": 5}
    yield from changes_of(RolloutSettings, "arms.a.rollout", LIVELY | test)
    real = {"daily_users": 1e3, "impressions_per_day": 3e4, "live_items": 4e3, "new_items_per_day": 200.0}
    yield from changes_of(Dashboard, "world.scale_from", dict(leaves_of({"world.scale_from": real})))
    for key, value in {"seed": 2, "scale": 0.5, "warmup.days": 1, "days": 4, "measure": ["returns"]}.items():
        yield pytest.param(LIVELY, key, value, id=key)
    yield pytest.param(LIVELY | {"scale": 0.5}, "fewest_items", 150, id="fewest_items")
    yield pytest.param(LIVELY, "same_world", True, id="same_world")
    for role, components in COMPONENTS.items():
        for use, component in components.items():
            yield from changes_of(
                component, PATHS[role], LIVELY | {f"{PATHS[role]}.use": use} | FOR_COMPONENT.get(use, {}), use
            )


@cache
def outcome(changes):
    return run_job(job(loads(changes), users=60, items=200, days=5, replicate=1)).metrics["value"]


@pytest.mark.parametrize(("base", "key", "value"), list(every_change()))
def test_a_setting_changes_some_result(base, key, value):
    rest = {name: each for name, each in base.items() if not name.startswith(f"{key}.")}
    before, after = outcome(dumps(base)), outcome(dumps(rest | {key: value}))
    assert not np.array_equal(before, after, equal_nan=True)
