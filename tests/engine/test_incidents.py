import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import FIXED_POPULATION, job, metrics, rate, scenarios, watch

from simulator.engine.simulation import Simulation, advance, run_job

DOWN = {"system.rank": {"use": "formula"}, "system.recall.channels.two_tower": None}
FAULTS = {
    "down": DOWN,
    "off": {"system.rank.enabled": False},
    "lost": {"system.logs.lost": {"share": 0.5}},
    "lost clicks": {"system.logs.lost": {"share": 0.5, "signal": "click"}},
    "late": {"system.logs.late": {"hours": 30, "share": 0.5}},
    "late clicks": {"system.logs.late": {"hours": 30, "signal": "click"}},
    "stale": {"system.features.stale": True},
    "bad model": {"system.bad_models": ["rank", "two_tower"]},
}
STILL = FIXED_POPULATION | {"world.turnover.enabled": False, "system.features.half_life_days": 1e6}


def struck(change, start=1, days=2):
    return {"arms.a.incidents.x": {"start": start, "days": days, "change": change}}


@given(scenarios, st.integers(0, 2))
def test_an_incident_of_no_length_or_no_change_changes_nothing(scenario, start):
    plain, tick = metrics(scenario), 1 / scenario["world.ticks_per_day"]
    for incident in (
        struck({"system.slate_size": 50, "system.logs.lost.share": 1}, start, days=0),
        struck({}, start + tick * (tick < 1), days=tick),
    ):
        pd.testing.assert_frame_equal(metrics(scenario | incident), plain, check_exact=True)


@given(scenarios, st.sampled_from([name for name in FAULTS if name not in ("down", "off", "bad model")]))
def test_the_metrics_count_what_happened_whatever_the_log_says(scenario, fault):
    simulation, pages = watch(job(scenario | struck(FAULTS[fault]), days=5))
    table = pd.DataFrame(simulation.tables().metrics)
    assert table[table.metric == "clicks"].value.sum() == sum(
        page.truth.signals["click"].sum() for page in pages
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_an_incident_acts_from_its_first_tick(fault):
    plain, own = (
        watch(job(changes, users=80, days=4))[1] for changes in ({}, struck(FAULTS[fault], start=1.5))
    )
    same = [np.array_equal(a.served.slates, b.served.slates) for a, b in zip(plain, own, strict=False)]
    assert own[same.index(False)].requests.tick in (6, 7)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_run_that_is_paused_in_an_incident_gives_the_same_numbers(fault):
    the_job = job(
        struck(FAULTS[fault], 0.5, 2.25) | {"world.commerce.enabled": True, "system.rank.target": "gmv"},
        days=5,
    )
    simulation = None
    for day in range(1, 6):
        simulation = advance(
            the_job, day, lambda: None, simulation and pickle.loads(pickle.dumps(simulation))
        )
    np.testing.assert_equal(simulation.tables().metrics, advance(the_job, 5, lambda: None).tables().metrics)


def test_a_stage_comes_back_with_all_that_it_has_learned():
    simulation = Simulation(job(struck(DOWN), days=4))
    simulation.run(0, 1)
    regulars = dict(simulation.recommender.learners)
    learned = regulars["rank"].learning.users.copy()
    simulation.run(1, 2)
    assert simulation.recommender.learners["rank"].stage.use == "formula"
    assert "recall.two_tower" not in simulation.recommender.learners
    assert not np.array_equal(regulars["rank"].learning.users[: len(learned)], learned)
    simulation.run(2, 4)
    assert all(simulation.recommender.learners[path] is each for path, each in regulars.items())
    shares = pd.DataFrame(simulation.tables().metrics).query("metric == 'channel_share.two_tower'").value
    assert [*(shares > 0)] == [True, False, False, True]


def test_channels_keep_their_credit_when_one_is_down_for_part_of_a_day():
    table = metrics(struck({"system.recall.channels.two_tower.enabled": False}, 1.25, 0.75), users=200)
    share = rate(table, "pass_through.two_tower", (1, 2)) / rate(table, "pass_through.two_tower", (2, 3))
    assert 0.1 < share < 0.4


def test_a_bad_model_serves_while_the_good_one_goes_on_learning():
    plain, own = (
        metrics(each, users=200, items=400, days=7) for each in ({}, struck(FAULTS["bad model"], 4, 1))
    )
    assert rate(own, "ctr", (4, 5)) < 0.9 * rate(plain, "ctr", (4, 5))
    assert rate(own, "ctr", (5, 7)) > 0.95 * rate(plain, "ctr", (5, 7))


def logged_and_true(changes, days, users=300):
    """Clicks and exposures, as the recommender has counted them and as they were."""
    simulation, pages = watch(job(STILL | changes, users=users, items=300, days=days))
    statistics = simulation.recommender.store.statistics
    true = [
        sum(page.feedback.clicks.sum() for page in pages),
        sum((page.served.slates >= 0).sum() for page in pages),
    ]
    return np.array([statistics.item[:, 0].sum(), statistics.exposures.sum()]) / true


@pytest.mark.parametrize(
    ("lost", "left"),
    [
        ({"share": 0.3}, [0.7, 0.7]),
        ({"share": 0.3, "signal": "click"}, [0.7, 1]),
        ({"share": 0.3, "signal": "watch"}, [1, 1]),
        ({"share": 1, "users.tenure_days": [0, 2]}, [0.5, 0.5]),
    ],
)
def test_the_log_loses_its_stated_share(lost, left):
    random = {
        "system.recall.channels": {"any": {"use": "random"}},
        "system.rank": None,
        "world.attraction.base": -3,
    }
    random["world.visits.satisfaction_effect"] = 0
    assert logged_and_true(random | {"system.logs.lost": lost}, 4) == pytest.approx(left, abs=0.03)


@pytest.mark.parametrize("fault", ["late", "late clicks", "stale"])
def test_what_is_late_or_stale_is_all_counted_in_the_end(fault):
    assert logged_and_true(struck(FAULTS[fault], 1, 1), 2)[0] < 0.8
    assert logged_and_true(struck(FAULTS[fault], 1, 1), 4) == pytest.approx([1, 1], abs=1e-4)


def test_a_late_page_teaches_nothing_about_the_next_holder_of_a_slot():
    changes = {"system.logs.late.hours": 48, "world.turnover.life_days": 1}
    assert not watch(job(changes, days=5))[0].recommender.store.statistics.exposures.any()


@pytest.mark.parametrize(
    ("logs", "least", "most"),
    [
        ({"lost": {"signal": "sale", "share": 0.5}}, 0.35, 0.65),
        ({"lost": {"share": 0.5}}, 0.35, 0.65),
        ({"late": {"signal": "sale", "hours": 48}}, 0.2, 0.7),
        ({"late": {"signal": "sale", "hours": 200}}, 0, 0),
    ],
)
def test_faults_reach_late_signals_too(logs, least, most):
    def sales(changes):
        shop = {
            "world.commerce": {"enabled": True, "base": 0, "delay_days": 0.5},
            "system.objective.use": "gmv",
        }
        simulation = watch(job(STILL | shop | changes, users=300, days=4))[0]
        return simulation.recommender.store.states["shop"].sales[:, 0].sum()

    assert least <= sales({"system.logs": logs}) / sales({}) <= most


@pytest.mark.parametrize("fault", ["lost", "late", "stale"])
def test_a_floor_is_reported_by_what_was_really_shown(fault):
    floor = {"system.placement.floor": {"use": "exposure_floor", "exposures": 30, "within_days": 4}}
    tables = run_job(job(STILL | floor | struck(FAULTS[fault], 1, 3), users=60, items=200, days=4))
    missing = np.maximum(30 - tables.items["exposures"], 0).mean() / 30
    assert 0 < missing == pytest.approx(rate(pd.DataFrame(tables.metrics), "floor_shortfall"))
