"""Small versions of the cheap rows of `make validation`, and proof that they can fail."""

import numpy as np
import pytest

from tools.validation import click_models, coverage, lock_in, musiclab, regret
from tools.validation.__main__ import page
from tools.validation.section import Row, Section, scenario, simulate


def verdicts(rows):
    return [row.verdict for row in rows]


def test_clicks_by_position_match_the_closed_forms():
    assert verdicts(click_models.check("days=6").rows) == ["agrees"] * 4


def test_a_click_model_that_never_stops_is_caught(monkeypatch):
    monkeypatch.setattr(
        "simulator.world.behaviour.click_models.reached", lambda goes_on: np.ones(goes_on.shape)
    )
    assert verdicts(click_models.check("days=1").rows)[-1] == "disagrees"


def test_greedy_locks_in_as_often_as_calculated():
    assert verdicts(lock_in.check("replicates=50", "days=2").rows) == ["agrees"] * 2


def test_a_bandit_that_never_locks_in_is_caught():
    section = lock_in.check(
        "replicates=25", "days=2", "system.placement.random={use: random_traffic, share: 1}"
    )
    assert verdicts(section.rows) == ["disagrees"] * 2


def test_regret_flattens_only_for_a_system_that_learns():
    arms = "arms.by_ctr=null", "arms.by_lift.system.rank=null", "arms.thompson=null"
    run = simulate(scenario("regret", "sweep=null", "replicates=5", "system.explore=null", *arms))
    assert regret.late_over_early(run, "by_lift").mean == pytest.approx(1, abs=0.1)
    assert regret.late_over_early(run, "ucb").mean < 0.5


def test_the_musiclab_file_holds_the_fit_to_the_shuffled_list():
    market = musiclab.shuffled_market()
    assert (market.listens, market.downloaded, market.gini) == pytest.approx((3.5, 0.4, 0.19), rel=0.05)


def test_musiclab_measures_on_a_worked_example():
    market = musiclab.Market(0, 0, np.array([[1, 0], [0.5, 0.5], [0.5, 0.5]]))
    assert (market.gini, market.unpredictability) == pytest.approx((1 / 6, 1 / 3))


def test_intervals_cover_the_closed_form_and_not_a_wrong_effect():
    loaded = scenario("coverage", "days=1")
    short, long = (coverage.clicks_on_random_slates(loaded, arm) for arm in ("short", "long"))
    studies = coverage.judge_studies(coverage.only_claims(loaded, [1]), 20)
    intervals = [study[0].effect.difference for study in studies]
    assert coverage.covered(intervals, long - short) >= 0.8
    assert coverage.covered(intervals, 2 * (long - short)) < 0.5


def test_the_page_leads_with_what_does_not_agree():
    rows = [Row("a", "1", "1", True), Row("b", "1", "2", np.False_), Row("c", "1", "?", None)]
    assert "| 1 of 3 | b (disagrees); c (inconclusive) |" in page([Section("Title", rows, "")], "")


def test_the_retraining_scenario_is_valid():
    assert len(scenario("retraining").study.claims) == 2
