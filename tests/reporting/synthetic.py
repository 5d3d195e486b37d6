"""Made-up runs, so that the report is tested without the simulator."""

from itertools import product

import numpy as np
import pandas as pd

from simulator.metrics.definitions import METRICS
from simulator.results.run import Launch, Run
from simulator.scenario.study import Study

COUNTS = {"requests", "exposures", "clicks", "active_users", "exposure_gini", "quality_correlation"}


def make_run(launches=(), channels=("hot", "tower"), items=40, deserted=False, **settings):
    """`deserted` is a run in which nothing was ever shown."""
    world = {"users": {"count": 100}, "items": {"count": items}}
    study = Study(**{"title": "A study", "days": 12, "replicates": 3, "world": world} | settings)
    rng = np.random.default_rng(0)
    names = [
        *(name for name in METRICS if METRICS[name].mechanism != "enjoyment"),
        *(f"channel_{kind}.{name}" for kind in ("share", "ctr") for name in channels),
    ]
    keys = product(study.arms, range(study.replicates), range(study.days), ["all", *study.segments], names)
    metrics = pd.DataFrame(keys, columns=["arm", "replicate", "day", "segment", "metric"])
    rank = metrics["arm"].map({arm: index for index, arm in enumerate(study.arms)})
    value = 0.3 + 0.04 * rank + 0.002 * metrics["day"] + rng.normal(0, 0.01, len(metrics))
    value = value.mask(metrics["metric"] == "regret_policy", -value / 10)
    is_rate = ~metrics["metric"].isin(COUNTS)
    denominator = pd.Series(rng.integers(500, 1500, len(metrics)) * (not deserted)).where(is_rate)
    metrics["value"] = np.nan if deserted else value
    metrics["numerator"] = value * denominator
    metrics["denominator"] = denominator

    keys = product(study.arms, range(study.replicates), range(items))
    table = pd.DataFrame(keys, columns=["arm", "replicate", "item_id"])
    table = table.assign(topic=0, format="short", birth_day=0, clicks=0, quality=rng.normal(size=len(table)))
    table["days_live"] = rng.integers(1, study.days + 1, len(table))
    table["exposures"] = rng.poisson(table["days_live"] * np.exp(table["quality"]) * (not deserted))
    manifest = {"format_version": 1, "versions": {"numpy": "2.0"}, "timings": {"seconds": 1.5}}
    return Run(study, list(launches), metrics, table, manifest)


def claim(arm, **more):
    return {"say": f"{arm} wins", "metric": "clicks_per_user", "arm": arm, "expect": "higher"} | more


def launch(arm, day, channel):
    return Launch(arm, day, {f"system.recall.channels.{channel}.enabled": True}, [channel])


def paired_run(**settings):
    """Two arms, a control for each, and a verdict of every kind."""
    arms = {
        "old": {"timeline": {4: {"system.recall.channels.tower.enabled": True}}},
        "new": {"system.slate_size": 12},
        "old_control": {"like": "old", "world.churn.enabled": False},
        "new_control": {"like": "new", "world.churn.enabled": False},
    }
    claims = [
        claim("new", days=(6, 12)),
        claim("new", say="new loses", expect="lower", metric="retention", segment="fans"),
        claim("new", say="churn matters", minus={"arm": "new_control", "versus": "old_control"}),
    ]
    launches = [launch("old", 2, "hot"), launch("old", 4, "tower"), launch("new", 8, "tower")]
    segments = {"fans": {"users": {"taste": "long"}}}
    return make_run(launches, **{"arms": arms, "claims": claims, "segments": segments} | settings)


AWKWARD = [
    "_hidden",
    "a$_$b",
    "<script>alert(1)</script>",
    "先上长视频",
    "../" + "very_long_name_" * 20 + "end",
]


def awkward_run(arms=13):
    names = [*AWKWARD, *(f"arm {index}" for index in range(arms - len(AWKWARD)))]
    return make_run(
        [
            *(launch(name, 3, AWKWARD[1]) for name in AWKWARD),
            Launch(names[0], 5, {"system.slate_size": 5}, []),
        ],
        channels=AWKWARD[:2],
        title=AWKWARD[2],
        notes=[AWKWARD[2]],
        days=8,
        arms={name: {} for name in names},
        segments={AWKWARD[1]: {"users": {"taste": "long"}}},
        claims=[claim(name, segment=AWKWARD[1]) for name in [*AWKWARD[1:], AWKWARD[1]]],
    )
