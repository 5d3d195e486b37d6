"""Arms that are the same until some day simulate those days once, and nobody can tell from the numbers."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from runs import ROOT, SMALL_WORLD
from script_components import SCRIPT_COMPONENTS, SCRIPT_STUDY

import simulator
from simulator.engine.forks import days_of
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario

SMALL = {"system.slate_size": 4}
DECIDED = {"tests": {"t": {"change": {"system.rank.use": "neural"}, "days": 2, "ship_if": []}}}
OUTAGE = {
    "x": {"start": 1, "days": 3, "change": {"system.rank.use": "logistic", "system.logs.late.hours": 30}}
}
ARMS = {
    "same": {},
    "at_once": SMALL,
    "on_2": {"timeline": {2: SMALL}},
    "on_2_and_4": {"timeline": {2: SMALL, 4: {"system.rank.use": "logistic"}}},
    "world_on_3": {"timeline": {3: {"world.commerce.enabled": True}}},
    "channel_on_5": {"timeline": {5: {"system.recall.channels.new.use": "two_tower"}}},
    "floor_on_5": {"timeline": {5: {"system.placement.floor.use": "exposure_floor"}}},
    "test_on_3": {"rollout": {"change": {"system.rank.loss": "pairwise"}, "share": {3: 0.5}}},
    "decided": {"timeline": {1: DECIDED}},
    "forked_in_its_test": {"timeline": {1: DECIDED, 2: {"world.commerce.enabled": True}}},
    "struck": {"incidents": OUTAGE},
    "forked_in_its_incident": {"incidents": OUTAGE, "timeline": {2: SMALL}},
}
STUDY = {
    "title": "t",
    "days": 6,
    "replicates": 2,
    "warmup.days": 1,
    "world": SMALL_WORLD,
    "measure": ["item_days", "impressions", "returns", "ranker"],
    "segments": {"new": {"users": {"tenure_days": [0, 2]}}},
}


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_arm_gives_the_numbers_that_it_gives_alone(jobs):
    together = simulator.run(STUDY | {"arms": ARMS}, jobs=jobs)
    for name, arm in ARMS.items():
        alone = simulator.run(STUDY | {"arms": {name: arm}}, jobs=1)
        pairs = [
            (getattr(together, table), getattr(alone, table)) for table in ("metrics", "items", "item_days")
        ]
        pairs += [(together.decisions, alone.decisions)] * (DECIDED in arm.get("timeline", {}).values())
        for both in [*pairs, (together.logs(arm=name), alone.logs())]:
            left, right = (
                table[table.arm == name].astype(dict.fromkeys(table.select_dtypes("category"), str))
                for table in both
            )
            assert len(right)
            pd.testing.assert_frame_equal(
                left[right.columns].reset_index(drop=True),
                right.reset_index(drop=True),
                check_exact=True,
                obj=name,
            )


def test_shared_days_are_simulated_once():
    scenario = load_scenario(STUDY | {"arms": {name: ARMS[name] for name in ("same", "on_2", "on_2_and_4")}})
    # All share 3 days with the warm-up. Then `same` has 4, and the others 2 together and 2 each.
    assert days_of([scenario.job(arm, 0) for arm in scenario.timelines]) == 3 + 4 + 2 + 2 * 2
    progress = []
    run_study(scenario, 1, lambda *days: progress.append(days))
    assert progress[-1] == (26, 26)


def test_a_scripts_component_goes_through_a_fork_in_the_workers(tmp_path):
    study = SCRIPT_STUDY | {"days": 3, "arms": {"a": {}, "b": {"timeline": {1: SMALL}}}}
    compare = (
        f"one, two = (simulator.run({study}, jobs=jobs).metrics for jobs in (1, 2))\nassert one.equals(two)"
    )
    (tmp_path / "script.py").write_text(f"{SCRIPT_COMPONENTS}\nimport simulator\n{compare}", encoding="utf-8")
    subprocess.run(
        [sys.executable, tmp_path / "script.py"], env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True
    )
