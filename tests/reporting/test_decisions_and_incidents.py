"""Decisions and incidents, from the scenario to the run folder and the page."""

import numpy as np
import pandas as pd
import pytest
from runs import SMALL_WORLD

import simulator
from simulator.analysis.incidents import damage
from simulator.results.run import Incident, Run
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
