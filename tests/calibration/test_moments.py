import numpy as np
import pandas as pd
import pytest

from simulator.calibration.attention import Curve, against_top, smooth, within_groups
from simulator.calibration.database import open_database
from simulator.calibration.knobs import knobs_for, why_no_curve
from simulator.calibration.moments import measure
from simulator.calibration.reading.log import read_log
from simulator.calibration.reading.options import LogFile
from simulator.calibration.sizing import MEASURED_ROWS, MIN_ITEMS, size_for
from simulator.calibration.spans import measure_log
from simulator.calibration.spread import item_spread
from simulator.world.measuring import gini

ATTENTION = np.array([1, 0.6, 0.5, 0.2])


def moments_of(**columns):
    with open_database() as database:
        database.connection.register("log", pd.DataFrame(columns))
        return measure(database, "log", frozenset(columns))


def sorted_log(rows, ctr=0.3):
    """Better items are put on top more often. Each position can show each item, with a known chance."""
    rng, merit = np.random.default_rng(0), np.linspace(0.2, 1, 10)
    chances = merit ** np.array([[2], [1], [0], [-1]])
    chances /= chances.sum(axis=1, keepdims=True)
    position = rng.integers(4, size=rows)
    item = (rng.random((rows, 1)) > chances.cumsum(axis=1)[position]).sum(axis=1)
    click = rng.random(rows) < ctr * merit[item] * ATTENTION[position]
    return {"item_id": item, "position": position + 1, "click": click, "propensity": chances[position, item]}


def test_comparing_within_items_and_weighting_both_undo_the_sorting():
    moments = moments_of(**sorted_log(400_000))
    assert moments.curves["ctr"][-1] / moments.curves["ctr"][0] < 0.7 * ATTENTION[-1]
    assert moments.by_item.values == pytest.approx(ATTENTION, rel=0.06)
    assert moments.by_propensity.values == pytest.approx(ATTENTION, rel=0.06)
    assert why_no_curve(moments) is None


def test_comparing_within_tastes_undoes_personalising_and_satiation():
    rng, requests = np.random.default_rng(1), 40_000
    user = np.repeat(rng.integers(300, size=requests), 4)
    position = np.tile(np.arange(4), requests)
    suits = rng.random(len(user)) < np.array([0.8, 0.6, 0.4, 0.2])[position]
    category = (user + ~suits) % 2
    above = pd.Series(category).groupby([np.arange(len(user)) // 4, category]).cumcount().to_numpy()
    log = {
        "user_id": user,
        "item_id": 2 * rng.integers(20, size=len(user)) + category,
        "category": category,
        "position": position + 1,
        "click": rng.random(len(user)) < np.where(suits, 0.6, 0.15) * 0.85**above * ATTENTION[position],
    }
    moments = moments_of(**log, request_id=np.arange(len(user)) // 4)
    assert moments.by_item.values[-1] < 0.5 * ATTENTION[-1]
    assert moments.by_taste.values == pytest.approx(ATTENTION, rel=0.08)
    assert moments_of(**log, request_id=user).by_taste is None  # A session's id is not a slate's.


def test_a_thin_log_and_a_frozen_one_get_no_curve():
    assert "too few clicks" in why_no_curve(moments_of(**sorted_log(10_000, ctr=0.01)))
    frozen = sorted_log(40_000)
    assert "seldom change position" in why_no_curve(moments_of(**frozen | {"item_id": frozen["position"]}))


def test_the_stated_error_of_a_curve_is_its_scatter():
    rng = np.random.default_rng(2)
    shown = rng.integers(1, 400, size=(40, 2)).astype(float)
    means = shown * rng.uniform(0.01, 0.1, (40, 1)) * [1, 0.5]
    curves = [within_groups(shown, rng.poisson(means).astype(float)) for _ in range(300)]
    assert np.std([curve.logs[0] for curve in curves]) == pytest.approx(curves[0].error(), rel=0.15)


def test_smoothing_keeps_the_simplest_falling_curve():
    exact = np.full(4, 1e-5)
    assert smooth(against_top(0.7 ** np.arange(4.0), exact))[1] == {"use": "position_based", "decay": 0.7}
    assert smooth(against_top(ATTENTION, exact))[1]["attention"] == ATTENTION.tolist()
    assert smooth(against_top(ATTENTION, np.full(4, 0.1)))[1]["use"] == "position_based"
    bump = smooth(against_top(np.array([1, 1.2, 0.3, 0.5]), exact))[1]["attention"]
    assert bump == sorted(bump, reverse=True) and bump[0] == 1


def test_joined_curves_count_by_their_precision():
    joined = Curve(np.array([-1.0]), np.array([[1.0]])).joined(Curve(np.array([-2.0]), np.array([[3.0]])))
    assert (joined.logs[0], joined.covariance[0, 0]) == pytest.approx((-1.25, 0.75))


@pytest.mark.parametrize("spread", [0.3, 0.8])
def test_under_even_traffic_the_spread_is_the_true_one_without_noise_or_groups(spread):
    rng, groups = np.random.default_rng(3), np.arange(4000) % 2
    clicks = rng.poisson(4 * (1 + 3 * groups) * rng.gamma(spread**-2, spread**2, 4000))
    assert item_spread(clicks.astype(float), np.ones(4000), groups) == pytest.approx(spread, rel=0.07)


def test_shares_agree_with_the_metric_and_anonymous_rows_count_as_traffic():
    item = np.random.default_rng(4).zipf(1.7, 3000) % 100
    user = pd.array([None if row % 3 == 0 else row % 50 for row in range(3000)])
    moments = moments_of(item_id=item, user_id=user)
    assert moments["exposure_gini"] == pytest.approx(gini(np.unique(item, return_counts=True)[1]))
    assert (moments["known_users"], moments["users"]) == (50, 75)


def test_three_columns_leave_users_and_time_undetermined():
    log = sorted_log(40_000)
    moments = moments_of(item_id=np.arange(40_000) % 97, position=log["position"], click=log["click"])
    fitted = {knob.key for knob, reason in knobs_for(moments, size_for(moments)) if not reason}
    assert fitted == {"users.count", "items.count", "attraction.quality", "attraction.base"}


def test_a_large_log_gets_a_small_world_with_its_ratios():
    moments = moments_of(**sorted_log(1000))
    moments.curves["shown"] = np.full(4, 1e7)
    moments.figures |= {"rows": 4e7, "users": 2e5, "items": 1e5, "days": 30}
    size = size_for(moments)
    assert size.traffic == size.catalogue == MEASURED_ROWS / 4e7
    moments.figures["items"] = 1000
    assert size_for(moments).catalogue * 1000 == MIN_ITEMS


@pytest.mark.parametrize(("stay", "users"), [(360, 60), (90, 240)])
def test_a_long_log_is_measured_whole_in_spans(tmp_path, stay, users):
    day, user = np.nonzero(np.random.default_rng(5).random((360, 60)) < 0.2)
    log = {"user": user + 60 * (day // stay), "item": np.arange(len(day)) % 70, "day": day}
    pd.DataFrame(log).to_csv(tmp_path / "log.csv", index=False)
    with open_database() as database:
        moments = measure_log(database, read_log(database, LogFile(tmp_path / "log.csv")))
    size = size_for(moments)
    assert (moments["rows"], size.days) == (len(day), 90)
    assert moments["return_rate"] == pytest.approx(0.19, abs=0.01)
    assert (size.users, size.catalogue * moments["items"]) == pytest.approx((users, 70))
