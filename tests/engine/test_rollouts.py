from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds import job, metrics, rate, scenarios

from simulator.engine.simulation import Simulation

FLOOR = {"system.placement.floor": {"use": "exposure_floor", "exposures": 20}}


def split(share, change=FLOOR, training="shared", **others):
    return {"arms.test.rollout": {"share": share, "change": change, "training": training}, **others}


def sides_by_day(the_job):
    simulation, served = Simulation(the_job), defaultdict(lambda: defaultdict(set))
    for current in simulation.rounds(0, the_job.days):
        ids = simulation.world.population.audience.id[current.requests.users]
        served[current.requests.day][current.system is simulation.systems.treated] |= set(ids)
    return simulation, served


def test_a_user_stays_on_one_side_and_stays_treated_as_the_ramp_widens():
    churning = {"world.churn.base": 0.1, "world.newcomers.daily_share": 0.1}
    ramp = {1: "10%", 3: "50%", 5: "90%", 7: "0%", 8: "50%"}
    simulation, served = sides_by_day(job(split(ramp, **churning), users=300, days=9))
    treated, held = ([served[day][side] for day in range(9)] for side in (True, False))
    assert not treated[0] and not treated[7]
    for day in range(1, 7):
        assert not treated[day] & set().union(*held[day:7])
    for day, share in ((2, 0.1), (4, 0.5), (6, 0.9)):
        assert len(treated[day]) / len(treated[day] | held[day]) == pytest.approx(share, abs=0.09)
    assert not (treated[8] & held[4] or held[8] & treated[4])
    table = pd.DataFrame(simulation.tables().metrics).set_index(["metric", "segment", "day"])
    for column, metric in (("value", "clicks"), ("value", "active_users"), ("denominator", "retention")):
        counts = table[column][metric]
        assert counts["all"].equals(counts["treated"] + counts["holdout"])


@pytest.mark.parametrize("day", [0, 2])
def test_a_rollout_to_everyone_is_a_launch(day):
    launch, rollout = metrics({"arms.a.timeline": {day: FLOOR}}, days=5), metrics(split({day: 1}), days=5)
    assert rate(launch, "channel_share.floor") > 0
    pd.testing.assert_frame_equal(rollout[rollout.segment == "all"].reset_index(drop=True), launch)


def test_a_rollout_that_is_off_changes_nothing():
    off = metrics(split(0.5) | {"arms.test.rollout.enabled": False})
    pd.testing.assert_frame_equal(off[off.segment == "all"].reset_index(drop=True), metrics())
    assert rate(off, "clicks", segment="treated") > 0


@pytest.mark.parametrize(("training", "touched"), [("apart", False), ("shared", True)])
def test_only_shared_training_lets_the_treated_touch_the_holdout(training, touched):
    first, second = (
        metrics(split(0.5, change, training), users=60, days=4) for change in (FLOOR, {"system.rerank": None})
    )
    clicks = [
        table.value[(table.segment == "holdout") & (table.metric == "regret")] for table in (first, second)
    ]
    assert np.array_equal(*clicks) != touched


def test_each_side_is_credited_to_its_own_sources():
    change = {"system.recall.channels": {"two_tower": None, "new": {"use": "fresh", "new_for_days": 99}}}
    table = metrics(split(0.5, change))
    assert (
        rate(table, "channel_share.new", segment="treated")
        > 0
        == rate(table, "channel_share.new", segment="holdout")
    )
    shares = [rate(table, "channel_share.two_tower", segment=side) for side in ("holdout", "treated")]
    assert shares[0] > 0 == shares[1]


def test_a_rollback_keeps_what_the_treated_system_learned():
    simulation = Simulation(job(split({0: 0.5, 2: 0, 3: 0.5}, training="apart"), days=4))
    simulation.run(0, 2)
    treated, users = (
        simulation.systems.treated,
        simulation.systems.treated.learners["rank"].learning.users.copy(),
    )
    simulation.run(2, 3)
    assert simulation.systems.treated is treated
    assert users.any() and np.array_equal(treated.learners["rank"].learning.users[:20, :16], users[:20, :16])


@settings(max_examples=settings().max_examples // 2)
@given(scenarios, scenarios, st.sampled_from(["shared", "apart"]))
def test_any_two_systems_share_a_world_and_neither_shows_what_a_user_clicked_under_the_other(
    one, other, training
):
    change = {key: value for key, value in other.items() if key.startswith("system.") and value is not None}
    world = {f"world.{name}.enabled": True for name in ("commerce", "search", "enjoyment")}
    measure = {"measure": ["ranker", "position", "stages", "impressions"]}
    # Merged, two valid sets of placements need not be valid.
    change.pop("system.placement")
    if "system.rank" not in change:
        change.pop("system.objective", None)
    else:  # A value formula may need the ranker that it came with.
        change["system.objective"] = other["system.objective"]
    the_job = job(one | world | measure | split({0: 0.3, 1: 0.7, 3: 0.2}, change, training), days=4)
    simulation = Simulation(the_job)
    simulation.run(0, 4)
    tables = simulation.tables()
    log = pd.DataFrame(tables.logs.get("impressions", {"user_id": [], "item_id": [], "click": []}))
    assert len(log) == tables.items["exposures"].sum()
    for _, rows in log.groupby("user_id"):
        clicked = []
        for item, click in zip(rows.item_id, rows.click, strict=True):
            assert item not in clicked[-50:]
            clicked += [item] * click
