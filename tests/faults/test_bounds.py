"""Kernels check no bounds, so an index that is out of them corrupts a result without a word."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import config, njit
from runs import ROOT
from worlds import metrics, scenarios

from simulator.kernels.lanes import load, total

MEASURES = ["diversity", "ranker", "stages", "position", "returns", "impressions"]
checking = pytest.mark.skipif(not config.BOUNDSCHECK, reason="run by test_with_bounds_checks_on")


@pytest.mark.skipif(config.BOUNDSCHECK, reason="they are on already")
def test_with_bounds_checks_on():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True
    )
    assert done.returncode == 0 and "2 passed" in done.stdout, done.stdout + done.stderr


@checking
def test_the_checks_catch_a_load_past_the_end():
    read = njit(lambda values, start: total(load(values, start)))
    assert read(np.ones(20, np.float32), 4) == 16
    for start in (5, -1):
        with pytest.raises(IndexError):
            read(np.ones(20, np.float32), start)


@checking
@given(scenarios, scenarios, st.sampled_from(["timeline.1", "rollout.change"]))
def test_no_generated_scenario_reads_or_writes_out_of_bounds(first, second, launch):
    assert len(metrics(first | {"measure": MEASURES}))
    # Merged, two valid sets of placements need not be valid, nor one's objective over the other's ranker.
    change = {key: value for key, value in second.items() if key.startswith("system.") and value is not None}
    arm = {launch: change | {"system.placement": {}, "system.objective": second["system.objective"]}} | (
        {"rollout.share.1": 0.5} if "rollout" in launch else {}
    )
    if "system.rank" in change:
        world = {f"world.{name}.enabled": True for name in ("commerce", "search", "enjoyment")}
        assert len(metrics(first | world | {"measure": MEASURES, "arms.a": arm}))
