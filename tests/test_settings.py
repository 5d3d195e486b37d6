"""No setting is dead: changing any number, switch or choice changes some result."""

from functools import cache
from json import dumps, loads
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from worlds import job

from benchmarks.components import PATHS
from simulator.core.registry import COMPONENTS, Component
from simulator.core.settings import Settings
from simulator.engine.simulation import run_job
from simulator.recommender.settings import SystemSettings
from simulator.world.settings import WorldSettings

LIVELY = {
    "world.commerce.enabled": True,
    "world.search.enabled": True,
    "world.churn.base": 0.05,
    "world.churn.threshold": 2.0,
    "world.churn.unhappy": 0.3,
    "world.newcomers.daily_share": 0.1,
    "world.turnover.life_days": 10,
    "world.attraction.base": -4,
}
PLACED = {"system.placement.own": {"use": "random_traffic", "share": 0.3}}
ALONGSIDE = {
    "adjust_for_placement": PLACED,
    "least_propensity": {"system.rank.position.treatment": "ipw"},
    "serve_at": {"system.objective.use": "weighted_sum"},
    "delay_days": {"system.objective.use": "gmv"},
    "normalise": {"system.recall.merge.limit": 20},
    "relevance_step": {"system.rank.pretraining": 1},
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
}
OTHER_VALUES |= {"max_share": 0.05, "leaves": 2, "new_for_days": 1, "least_propensity": 0.9, "exposures": 2}


def other_value(name, field, value):
    if get_origin(field.annotation) is Literal:
        return next((choice for choice in get_args(field.annotation) if choice != value), None)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return OTHER_VALUES.get(name, value // 2 or 2)
    return OTHER_VALUES.get(name, value / 2 or 0.5) if isinstance(value, float) else None


def changes_of(model, path, base):
    for name, field in model.model_fields.items():
        key = f"{path}.{name}"
        if isinstance(field.default, Settings) and not isinstance(field.default, Component):
            yield from changes_of(type(field.default), key, base)
        # `train_when_disabled` acts only over a timeline, and has a test of its own.
        elif name not in ("use", "train_when_disabled"):
            value = other_value(name, field, base.get(key, field.default))
            if value is not None:
                label = f"{base.get(f'{path}.use', '')} {key}".strip()
                yield pytest.param(base | ALONGSIDE.get(name, {}), key, value, id=label)


def every_change():
    yield from changes_of(
        WorldSettings, "world", LIVELY | {"world.users.count": 60, "world.items.count": 200}
    )
    yield from changes_of(SystemSettings, "system", LIVELY)
    for role, components in COMPONENTS.items():
        for use, component in components.items():
            yield from changes_of(component, PATHS[role], LIVELY | {f"{PATHS[role]}.use": use})


@cache
def outcome(changes):
    return run_job(job(loads(changes), users=60, items=200, days=5)).metrics["value"]


@pytest.mark.parametrize(("base", "key", "value"), list(every_change()))
def test_a_setting_changes_some_result(base, key, value):
    before, after = outcome(dumps(base)), outcome(dumps(base | {key: value}))
    assert not np.array_equal(before, after, equal_nan=True)
