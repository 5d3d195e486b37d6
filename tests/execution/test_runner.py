import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from simulator.core.errors import InputError
from simulator.metrics.definitions import describe
from simulator.results.folder import write_run
from simulator.results.run import Launch
from simulator.runs import plan
from simulator.runs.manifest import find_launches
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario
from simulator.scenario.references import metrics_of

LAUNCH = {"system.recall.channels.fresh": {"use": "hot"}, "system.rerank": None}
STUDY = {
    "title": "t",
    "days": 3,
    "replicates": 2,
    "world": {"users.count": 40, "items.count": 80},
    "system": {"prerank": None},
    "arms": {"a": {}, "twin": {}, "b": {"timeline": {1: LAUNCH}}},
}


@pytest.fixture(scope="module")
def run():
    return run_study(load_scenario(STUDY))


def assert_same(one, other, arm, other_arm=None):
    for left, right in (one.metrics, other.metrics), (one.items, other.items):
        left, right = (
            table[table.arm == name].drop(columns="arm").reset_index(drop=True)
            for table, name in ((left, arm), (right, other_arm or arm))
        )
        assert len(left)
        pd.testing.assert_frame_equal(left, right, check_exact=True)


def test_identical_arms_run_once_and_give_identical_numbers(run):
    assert run.manifest["jobs"] == 4
    assert_same(run, run, "a", "twin")
    assert_same(run, run_study(load_scenario(STUDY, ["arms.a=null", "arms.b=null"])), "a", "twin")


def test_other_arms_change_nothing(run):
    assert_same(run, run_study(load_scenario(STUDY, ["arms.a=null", "arms.twin=null"])), "b")


def test_workers_change_nothing_and_report_every_day(run):
    progress = []
    parallel = run_study(load_scenario(STUDY), 2, lambda *days: progress.append(days))
    assert parallel.manifest["workers"] == 2
    assert (progress[0], progress[-1]) == ((0, 10), (10, 10))  # The arms share day 0.
    for arm in STUDY["arms"]:
        assert_same(run, parallel, arm)


def test_the_stored_scenario_gives_the_same_numbers(run, tmp_path):
    write_run(run, tmp_path)
    again = run_study(load_scenario(tmp_path / "scenario.yaml"))
    for arm in STUDY["arms"]:
        assert_same(run, again, arm)


def test_every_metric_that_a_claim_may_name_is_measured(run):
    measured = {metric for arm, _, metric in run.measured if arm == "b"}
    named = {name for name in metrics_of(load_scenario(STUDY).timelines["b"]) if not describe(name).measure}
    named = {name for name in named if not describe(name).mechanism}
    assert measured == named - {
        "unpredictability",
        "floor_shortfall",
        "floor_met",
        "floor_delivered",
        "floor_on_pace",
    }


def test_launches_name_what_changed():
    changes = {"system.recall.channels.fresh.use": "hot", "system.rerank": None}
    assert find_launches(load_scenario(STUDY)) == [Launch("b", 1, changes, ["fresh"])]


def test_channel_order_makes_arms_differ():
    hot, i2i = {"x": {"use": "hot"}}, {"y": {"use": "i2i"}}
    arms = {"a": {"system.recall.channels": hot | i2i}, "b": {"system.recall.channels": i2i | hot}}
    assert plan.plan_study(load_scenario({**STUDY, "arms": arms})).twins == {"a": "a", "b": "b"}


def test_memory_limits_workers_and_then_refuses(monkeypatch):
    scenario = load_scenario(STUDY)
    needed = plan.plan_study(scenario, 1).bytes
    monkeypatch.setattr(plan, "usable_memory", lambda: needed)
    assert plan.plan_study(scenario, 4).workers == 1
    monkeypatch.setattr(plan, "usable_memory", lambda: needed - 1)
    with pytest.raises(InputError, match="GB of memory"):
        plan.plan_study(scenario)


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="rows, over the limit"):
        plan.plan_study(load_scenario(STUDY, ["days=3650", "replicates=1000"]))


def test_a_worker_loads_neither_pandas_nor_matplotlib():
    code = "import sys, simulator.execution.tasks; print({'pandas', 'matplotlib'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).strip()
        == b"set()"
    )
