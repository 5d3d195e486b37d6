"""Scenario files for hypothesis, made from the schema: valid, extreme, nearly valid and mangled."""

import json
from functools import cache
from io import StringIO
from types import NoneType
from typing import Annotated, Literal, get_args, get_origin

from hypothesis import strategies as st
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML

from simulator.core.registry import COMPONENTS, Component
from simulator.core.settings import Settings
from simulator.metrics.definitions import MEASURES, METRICS
from simulator.metrics.segments import Segment
from simulator.recommender.features.basic import FEATURES
from simulator.recommender.settings import SystemSettings
from simulator.world.schema import FOUNDING, WorldSettings

NAMES = [
    "a",
    "b",
    "新",
    "=1+1",
    "$x_$",
    "<i>",
    "../up",
    "0.10",
    "no",
    "_x",
    "holdout",
    "a, b",
    "😀",
    "x" * 70,
]
ODD = [
    None,
    True,
    -1,
    0,
    0.5,
    1e308,
    2**63,
    "",
    "x",
    "5%",
    "nan",
    "\0",
    "\ud800",
    [],
    [1, 0],
    {},
    {"use": []},
]
SCRAPS = [b"\t", b": ", b"\n", b"\r\n", b"&a ", b"*a", b"<<: ", b"- ", b"[", b"}", b"'", b"\xff", b"!!", b"."]
SIZES = {"world.users.count": [12, 1, 3], "world.items.count": [40, 1, 5, 90]}
"""These alone stay below their limits."""

pick = st.sampled_from


def rarely(one_in):
    return pick([False] * (one_in - 1) + [True])


def _number(kind, metadata):
    """At its limits, beside them, or small."""
    flat = [
        inner for each in metadata for inner in (each.metadata if isinstance(each, FieldInfo) else [each])
    ]
    bounds = {
        key: getattr(each, key) for each in flat for key in ("ge", "gt", "le", "lt") if hasattr(each, key)
    }
    step = 1 if kind is int else 1e-9
    low = bounds["ge"] if "ge" in bounds else bounds.get("gt", -1e6) + step
    high = bounds["le"] if "le" in bounds else bounds.get("lt", 1e6) - step
    values = [1, 2, 3, 0.3, 0, low, high, low + step, high - step]
    return pick([kind(value) for value in values if low <= kind(value) <= high])


def values_of(kind, metadata=()):
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return values_of(parts[0], [*metadata, *parts[1:]])
    if origin is Literal:
        return pick(parts)
    if origin is tuple and parts[-1] is not ...:
        return pick([[0, 1], [0, 3], [1, 2], [2, 900]])
    if origin in (tuple, list):
        return st.lists(values_of(parts[0]), max_size=3, unique_by=repr)
    if origin is dict:
        role = getattr(parts[1], "role", "x")  # A channel and a placement may not share a name.
        names = pick(list(FEATURES) if parts[1] is float else [role, f"{role} 新/$"])
        return st.dictionaries(names, values_of(parts[1]), min_size=1, max_size=2)
    if parts:
        return st.one_of([values_of(part, metadata) for part in parts])
    if kind in (int, float):
        return _number(kind, metadata)
    if isinstance(kind, type) and issubclass(kind, Settings):
        return settings_of(kind)
    return {bool: st.booleans(), NoneType: st.none()}.get(kind, pick(NAMES))


@cache
def _value_of(model, name):
    field = model.model_fields[name]
    return values_of(field.annotation, field.metadata)


@st.composite
def settings_of(draw, model):
    chosen = {}
    if issubclass(model, Component):
        own = COMPONENTS[model.role].items()
        chosen["use"] = draw(pick(sorted(name for name, kind in own if issubclass(kind, model))))
        model = COMPONENTS[model.role][chosen["use"]]
    names = [name for name in model.model_fields if name != "use"]
    for name in draw(st.lists(pick(names), max_size=4, unique=True)) if names else ():
        chosen[name] = draw(_value_of(model, name))
    return chosen


def _keys(model, prefix):
    for name, field in model.model_fields.items():
        kind = field.annotation
        if isinstance(kind, type) and issubclass(kind, Settings) and not issubclass(kind, Component):
            yield from _keys(kind, f"{prefix}.{name}")
        else:
            key = f"{prefix}.{name}"
            yield key, pick(SIZES[key]) if key in SIZES else _value_of(model, name)


VALUES = dict([*_keys(WorldSettings, "world"), *_keys(SystemSettings, "system")])
# Values that depend on files or on other settings, where nearly all draws from the schema would be refused.
VALUES = {
    key: values
    for key, values in VALUES.items()
    if not key.endswith(".table") and key != "system.training.every_days"
}
VALUES |= {
    "system.training.every_hours": pick([None, 24, 30, 48, 2160]),
    "system.bad_models": pick([[], ["rank"]]),
}
for fault in ("lost", "late"):
    VALUES[f"system.logs.{fault}.signal"] = pick([None, "click", "watch"])
    VALUES |= {
        key: pick([None, [0]]) for key in VALUES if f"{fault}." in key and key.endswith(("topics", "tags"))
    }
SYSTEM = [key for key in VALUES if key.startswith("system")]
WORLD = [key for key in VALUES if key not in SYSTEM]
LATER = [key for key in VALUES if key.split(".")[1] not in FOUNDING]
SWEPT = {
    "system.slate_size": [1, 4, 12],
    "world.churn.enabled": [True, False],
    "world.satiation.keep": ["0%", 1, 0.5],
    "world.users.count": [1, 7],
    "system.rerank.use": ["mmr", "dpp"],
    "system.hide_clicked_days": [0, 50],
}
USUAL_METRICS = ["clicks_per_user", "ctr", "regret", "exposure_gini", "retention", "channel_share.hot"]


@st.composite
def changes(draw, keys, most):
    """The system has few keys, each with much below it, so it gets half of the draws."""
    return {key: draw(VALUES[key]) for key in draw(st.lists(pick(SYSTEM) | pick(keys), max_size=most))}


@st.composite
def _arm(draw, earlier, days):
    arm, day = draw(changes(list(VALUES), 2)), st.integers(0, days - 1)
    if earlier and draw(rarely(4)):
        arm["like"] = draw(pick(earlier))
    if draw(rarely(3)):
        arm["timeline"] = draw(st.dictionaries(day, changes(LATER, 2), max_size=2))
    if draw(rarely(4)):
        share = pick(["50%", 0, 1, 0.01, 0.99])
        arm["rollout"] = {
            "change": draw(changes(SYSTEM, 2)),
            "share": draw(share | st.dictionaries(day, share, min_size=1)),
            "training": draw(pick(["shared", "apart"])),
        }
    return arm


@st.composite
def _view(draw, study):
    """What claims and charts have in common."""
    view = {}
    if study["segments"] and draw(rarely(4)):
        view["segment"] = draw(pick(list(study["segments"])))
    if draw(rarely(3)):
        first = draw(st.integers(0, study["days"] - 1))
        view["days"] = [first, draw(st.integers(first + 1, study["days"]))]
    return view


_metrics = pick(USUAL_METRICS) | pick(list(METRICS))


@st.composite
def _claim(draw, study):
    arm, *others = draw(st.permutations(list(study["arms"])))
    tested = "rollout" in study["arms"][arm]
    claim = {"say": draw(pick(NAMES)), "metric": draw(_metrics), "arm": arm, **draw(_view(study))}
    claim["versus"] = draw(pick(others + ["holdout"] * tested or [arm]))
    claim["at"] = {key: draw(pick(values)) for key, values in study["sweep"].items()}
    claim["expect"] = draw(pick(["higher", "lower", "same", "not_lower", "not_higher"]))
    if claim["expect"] not in ("higher", "lower"):
        claim["within"] = draw(pick(["2%", 0, 1e300, "0%"]))
    if others and draw(rarely(4)):
        claim["minus"] = {"arm": others[-1], "versus": arm}
    return claim


@st.composite
def _chart(draw, study):
    kind = draw(
        pick(["daily", "gaps", "bars", "frontier", "pair", "life_cycles", *["dose"] * len(study["sweep"])])
    )
    chart = {"kind": kind, "title": draw(pick(NAMES)), **draw(_view(study))}
    if kind == "frontier":
        chart["x"] = draw(_metrics)
    elif kind in ("daily", "gaps", "bars", "dose"):
        chart["metrics"] = draw(st.lists(_metrics, min_size=1, max_size=2))
    return chart


@st.composite
def studies(draw):
    days = draw(pick([3, 1, 2, 6]))
    study = {"title": draw(pick(NAMES)), "days": days, "replicates": draw(pick([2, 1, 3]))}
    study |= {key: draw(pick(sizes)) for key, sizes in SIZES.items()}
    study |= {
        "seed": draw(pick([1, 0, 2**63 - 1])),
        "same_world": draw(rarely(4)),
        "world.ticks_per_day": 1,
        "world.visits.max_per_day": 1,
    }
    study |= {"warmup.days": draw(pick([0, 0, 2])), "scale": draw(pick([1, 1, 1, 0.01, 2]))}
    study |= {
        f"world.{name}.enabled": not draw(rarely(3))
        for name in ("commerce", "search", "creators", "reupload", "enjoyment")
    }
    many = draw(pick([0, 10, 30]))
    study |= {key: draw(VALUES[key]) for key in draw(st.lists(pick(WORLD), min_size=many, max_size=many))}
    study |= {key: draw(VALUES[key]) for key in SYSTEM if draw(rarely(4))}
    study["measure"] = draw(st.lists(pick(list(MEASURES)), max_size=4))
    study["segments"] = draw(st.dictionaries(pick(NAMES[:6]), settings_of(Segment), max_size=2))
    study["sweep"] = {
        key: SWEPT[key] for key in draw(st.lists(pick(list(SWEPT)), max_size=2)) if draw(rarely(3))
    }
    study["arms"] = {}
    for name in draw(st.lists(pick(NAMES), min_size=1, max_size=3, unique=True)):
        study["arms"][name] = draw(_arm(list(study["arms"]), days))
    study["claims"] = draw(st.lists(_claim(study), max_size=2 * (len(study["arms"]) > 1)))
    study["charts"] = draw(st.lists(_chart(study), max_size=1))
    if draw(rarely(20)):
        figures = ("daily_users", "impressions_per_day", "live_items", "new_items_per_day")
        study["world.scale_from"] = {name: draw(pick([1, 1000, 10**6, 10**9])) for name in figures}
    return study


def _places(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from _places(data[key])


@st.composite
def scenario_files(draw):
    study = json.loads(json.dumps(draw(studies())))
    damage = draw(pick(["none"] * 6 + ["value", "value", "name", "bytes"]))
    if damage in ("value", "name"):
        parent, key = draw(pick(list(_places(study))))
        if damage == "value":
            parent[key] = draw(pick(ODD))
        elif isinstance(parent, dict):
            parent[draw(pick([key[:-1], f"{key}.x", f"{key}.", "use", *NAMES]))] = parent.pop(key)
    yaml, text = YAML(typ="safe", pure=True), StringIO()
    yaml.default_flow_style, yaml.sort_base_mapping_type_on_output = False, False
    yaml.dump(study, text)
    content = text.getvalue().encode()
    if damage == "bytes":
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(pick(SCRAPS)) + content[start + draw(pick([0, 1, 9, 10**6])) :]
    return content
