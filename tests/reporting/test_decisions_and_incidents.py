"""Decisions and incidents, from the scenario to the run folder and the page."""

import numpy as np
import pandas as pd
import pytest
from runs import SMALL_WORLD

import simulator
from simulator.analysis.ab_tests import outcome
from simulator.analysis.incidents import damage
from simulator.results.run import Incident, Run
from simulator.runs.simulate import run_study
from simulator.scenario.load import load_scenario
from simulator.scenario.study import Study

NAME = "<b>&"
STUDY = {
    "title": "t",
    "days": 7,
    "replicates": 2,
    "world": SMALL_WORLD | {"users.count": 200},
    "arms": {
        "team": {
            "timeline": {
                1: {
                    "tests": {
                        NAME: {"change": {"system.slate_size": 20}, "days": 3},
                        "tiny": {"share": 0.01, "days": 1},
                    }
                }
            }
        },
        "outage": {"incidents": {NAME: {"start": 2, "days": 2, "change": {"system.rank": None}}}},
    },
}


def test_a_run_that_is_stopped_and_resumed_has_the_same_decisions_and_page(tmp_path, no_charts):
    def interrupt(done, total):
        if done > 0.7 * total:
            raise KeyboardInterrupt

    whole = simulator.run(STUDY, jobs=1)
    with pytest.raises(KeyboardInterrupt):
        simulator.run(STUDY, jobs=1, out=tmp_path / "run", on_progress=interrupt)
    simulator.run(STUDY, jobs=1, resume=tmp_path / "run")
    stored = simulator.load(tmp_path / "run")
    assert len(whole.decisions) == 4
    pd.testing.assert_frame_equal(stored.decisions, whole.decisions, check_exact=True)
    pd.testing.assert_frame_equal(stored.metrics, whole.metrics, check_exact=True)
    page = (tmp_path / "run" / "report.html").read_text()
    for words in (
        "The decisions",
        "The incidents",
        "against outage_unharmed",
        "tiny could not be read in 2 of 2",
    ):
        assert words in page
    assert NAME not in page and "Launch of" not in page


def test_a_claim_can_compare_shipping_with_an_arm_that_has_no_such_test():
    arms = {"plain": {}, "team": {"timeline": {1: {"tests": {"t": {"days": 1, "ship_if": []}}}}}}
    claim = {"say": "s", "metric": "shipped.t", "days": [2, 7], "arm": "team", "expect": "higher"}
    few, enough = (
        simulator.run(STUDY | {"arms": arms, "claims": [claim], "replicates": count}, jobs=1).claims.iloc[0]
        for count in (5, 6)
    )
    assert (few.difference, few.verdict, enough.verdict) == (1, "inconclusive", "holds")
    assert "differs in 5 of 5 replicates" in few.finding


def test_a_ramp_that_was_rolled_back_is_read_on_the_days_that_it_ran():
    ramp = {"change": {"system.slate_size": 1}, "share": 0.5, "guardrails": [{}]}
    run = run_study(
        load_scenario(STUDY | {"world": SMALL_WORLD | {"users.count": 600}, "arms": {"a": {"rollout": ramp}}})
    )
    assert (
        outcome(run, "a", "clicks_per_user").days == (0, run.decisions.day.max())
        and run.decisions.day.max() < 6
    )


@pytest.mark.parametrize(
    ("losses", "during", "after", "days"),
    [
        ([0, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0], 1, 0, 0),
        ([0, 0.5, 0.5, 0.2, 0.1, 0, 0, 0, 0, 0], 1, 0.3, 2),
        ([0, 0.5, 0, -0.1, 0, 0, 0.1, 0.1, 0.1, 0.1], 0.5, 0.3, None),
    ],
)
def test_the_loss_is_in_days_worth_and_a_rebound_is_no_recovery(losses, during, after, days):
    rows = [
        (arm, replicate, day, "all", "dau", (1 + replicate) * (1 - loss * (arm == "a")), np.nan, np.nan)
        for arm in "ab"
        for replicate in range(3)
        for day, loss in enumerate(losses)
    ]
    table = pd.DataFrame(
        rows, columns=["arm", "replicate", "day", "segment", "metric", "value", "numerator", "denominator"]
    )
    run = Run(Study(title="t", days=10, replicates=3, arms={"a": {}, "b": {}}), [], table, pd.DataFrame(), {})
    found = damage(run, [Incident("a", "x", 1.5, 2.25, "b")], "dau")
    assert (found.during.mean, found.after.mean, found.total.mean) == pytest.approx(
        (during, after, during + after)
    )
    assert found.days_to_recover == days
