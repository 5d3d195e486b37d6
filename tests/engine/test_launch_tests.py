"""Tests that decide a launch, guardrails and holdbacks."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from worlds import job, metrics, rate, scenarios, watch

from simulator.engine.readout import compare
from simulator.engine.simulation import advance, run_job

ONE_TICK = {"world.ticks_per_day": 1, "world.visits.max_per_day": 1}
HOT = {
    "system.recall.channels": {"hot": {"use": "hot"}},
    "system.rank": None,
    "system.rerank": None,
    "system.prerank": None,
}
SHORT = HOT | {"system.slate_size": 2, "world.attraction.base": -4, "world.visits.max_pages": 1}
BETTER, WORSE = {"system.slate_size": 10}, {"system.recall.channels.hot.where.topics": [19]}
GUARD = [{"expect": "not_lower", "within": "1%"}]


def entering(tests, day=1):
    return {f"arms.a.timeline.{day}.tests": tests}


def run(changes, users=500, days=8):
    tables = run_job(job(ONE_TICK | SHORT | changes, users=users, items=300, days=days))
    return pd.DataFrame(tables.decisions), pd.DataFrame(tables.metrics)


def without_shipping(table):
    return table[~table.metric.str.startswith("shipped")].set_index(["day", "segment", "metric"]).sort_index()


CHANGES = [
    {"system.slate_size": 30},
    {"system.recall.channels.new": {"use": "two_tower"}},
    {"system.rank": {"use": "logistic"}, "system.objective": None},
    {"system.training": {"every_hours": 30, "every_days": 1}},
]


@given(scenarios, st.sampled_from(CHANGES), st.sampled_from([0, 1]))
def test_a_rule_that_always_ships_equals_the_plain_timeline(scenario, change, share):
    """The change serves from the test's start if everyone is treated, and from its end if nobody is."""
    test = {"change": change, "share": share, "days": 2, "ship_if": [], "what_if": False}
    tested, planned = (
        without_shipping(metrics(scenario | each, days=5))
        for each in (entering({"t": test}), {f"arms.a.timeline.{1 if share else 3}": change})
    )
    pd.testing.assert_frame_equal(tested, planned, check_exact=True)


def test_users_keep_their_side_until_the_change_ships_to_all():
    pages = watch(
        job(
            entering({"t": {"change": {"system.slate_size": 3}, "days": 2, "ship_if": []}}), users=200, days=5
        )
    )[1]
    small = pd.DataFrame(
        [
            (page.requests.day, user, page.served.slates.shape[1] == 3)
            for page in pages
            for user in page.user_ids
        ],
        columns=["day", "user", "small"],
    ).drop_duplicates()
    assert [*small.groupby("day").small.mean()] == pytest.approx([0, 0.5, 0.5, 1, 1], abs=0.1)
    assert small[small.day.isin([1, 2])].groupby("user").small.nunique().max() == 1


def test_what_wins_ships_and_the_next_candidate_starts_when_the_last_has_ended():
    tests = {
        "worse": {"change": WORSE, "days": 5, "guardrails": GUARD},
        "better": {"change": BETTER, "days": 2},
        "worse_again": {"change": WORSE, "days": 2},
    }
    decisions, table = run(entering(tests), users=1500, days=11)
    assert [*decisions.outcome] == ["stopped", "shipped", "rejected"]
    assert decisions.day[0] < 6 and [*decisions.from_day[1:]] == [*decisions.day[:2]]
    assert rate(table, "exposures", (10, 11)) == 10 * rate(table, "requests", (10, 11))
    assert [*(decisions.goal_with > decisions.goal_without)] == [False, True, False]


def test_what_a_decision_would_have_given_is_the_run_with_the_other_rule():
    def decided(ship_if):
        tests = {
            "first": {"change": BETTER, "days": 2, "ship_if": ship_if},
            "next": {"change": WORSE, "days": 2},
        }
        return run(entering(tests))

    (shipped, with_it), (rejected, without) = decided([{}]), decided([{"expect": "lower"}])
    assert (shipped.outcome[0], rejected.outcome[0]) == ("shipped", "rejected")
    for decisions in (shipped, rejected):
        assert decisions.goal_with[0] == pytest.approx(rate(with_it, "clicks_per_user", (3, 8)), rel=1e-12)
        assert decisions.goal_without[0] == pytest.approx(rate(without, "clicks_per_user", (3, 8)), rel=1e-12)


def test_a_holdback_keeps_its_users_out_until_the_review():
    test = {"change": BETTER, "days": 1, "holdback": {"share": 0.3, "days": 4}}
    decisions, table = run(entering({"t": test}), users=1500)
    assert [*decisions.outcome] == ["shipped", "kept"]
    sizes = [rate(table, "exposures", days) / rate(table, "requests", days) for days in ((2, 6), (6, 8))]
    assert sizes == pytest.approx([0.7 * 10 + 0.3 * 2, 10], rel=0.05)


def test_a_holdback_rolls_back_a_launch_that_turns_out_to_lose():
    """A wide slate of items up to a day old wins while items turn over, and is empty once they stop."""
    test = {"change": BETTER | {"system.recall.channels.hot.where.age_days": [0, 2]}, "days": 2}
    world = {"world.turnover.life_days": 1, "arms.a.timeline.3.world.turnover.enabled": False}
    decisions, table = run(
        world | entering({"t": test | {"holdback": {"share": 0.3, "days": 5}}}), users=1500, days=10
    )
    assert [*decisions.outcome] == ["shipped", "rolled back"]
    assert [*table[table.metric == "shipped.t"].value] == [0, 0, 0, 1, 1, 1, 1, 1, 0, 0]
    assert rate(table, "exposures", (8, 10)) == 2 * rate(table, "requests", (8, 10))
    assert decisions.goal_with[1] == 0 < decisions.goal_without[1]


@pytest.mark.parametrize(("change", "trips"), [(BETTER, False), (WORSE, True)])
def test_a_guardrail_rolls_a_ramp_back_for_good(change, trips):
    ramp = {"arms.a.rollout": {"change": change, "share": {1: 0.3, 4: 0.5, 7: 1}, "guardrails": GUARD}}
    decisions, table = run(ramp, users=1500)
    treated = table[(table.metric == "active_users") & (table.segment == "treated")].set_index("day").value
    assert len(decisions) == trips and (treated[7] == 0) == trips
    if trips:
        assert treated[decisions.day[0] - 1] > 0 == treated[decisions.day[0] :].sum()
        assert decisions.goal_with[0] < decisions.goal_without[0]


def test_the_rule_reads_the_log_and_not_the_truth():
    hidden = BETTER | {"system.logs.lost": {"signal": "click", "share": 0.9}}
    decisions = run(entering({"t": {"change": hidden, "days": 3}}))[0]
    assert decisions.outcome[0] == "rejected" and decisions.read[0] < 0
    assert decisions.goal_with[0] > decisions.goal_without[0]


@pytest.mark.parametrize("lost", [{"share": 0.8}, {"share": 0.8, "signal": "sale"}])
def test_sales_that_the_treated_log_loses_are_missing_from_the_reading(lost):
    test = {
        "change": {"system.logs.lost": lost},
        "days": 6,
        "ship_if": [{"metric": "gmv_per_user"}],
        "what_if": False,
    }
    shop = {"world.commerce": {"enabled": True, "base": 2, "delay_days": 0.1}, "system.slate_size": 10}
    assert run(shop | entering({"t": test}), users=1500)[0].read[0] == pytest.approx(-0.8, abs=0.15)


def test_the_sides_of_a_test_share_a_pins_daily_exposures():
    pin = {
        "system.placement.pin": {"use": "pinned", "items": 5, "daily_exposures": 20},
        "world.turnover.enabled": False,
    }
    tests = {"x": {"days": 1, "ship_if": [], "holdback": {"days": 4, "share": 0.2}}, "y": {"days": 2}}
    pinned = run(pin | entering(tests))[1].query("metric == 'channel_share.pin'").numerator
    assert [*pinned] == pytest.approx([100] * 8, abs=10)


@pytest.mark.parametrize("metric", ["clicks_per_user", "ctr", "dau", "time_spent", "gmv_per_user"])
def test_the_reading_is_what_pandas_makes_of_the_exported_log(metric):
    changes = (
        ONE_TICK
        | SHORT
        | {"measure": ["impressions"], "world.commerce": {"enabled": True, "base": 1, "delay_days": 0}}
    )
    test = {"change": BETTER, "days": 3, "ship_if": [{"metric": metric}], "what_if": False}
    tables = run_job(job(changes | entering({"t": test}, day=0), users=300, items=300, days=4))
    log = pd.DataFrame(tables.logs["impressions"]).query("day < 3")
    log["spend"] *= log.day < 2  # The last day's sales have yet to arrive.
    sides = log.groupby("treated")
    users, days = sides.user_id.nunique(), log.drop_duplicates(["user_id", "day"]).groupby("treated").size()
    levels = {
        "clicks_per_user": sides.click.sum() / users,
        "ctr": sides.click.mean(),
        "dau": days / users,
        "time_spent": sides.watch_seconds.sum() / days,
        "gmv_per_user": sides.spend.sum() / users,
    }[metric]
    assert tables.decisions["read"][0] == pytest.approx(levels[True] / levels[False] - 1, rel=1e-4)


def test_earlier_clicks_narrow_the_interval_without_moving_it():
    rng, found = np.random.default_rng(0), []
    for _ in range(2000):
        keenness = rng.lognormal(size=400)
        before, clicks = rng.poisson(5 * keenness, (2, 400)).astype(float)
        clicks[:100] += 1
        found.append(
            compare([(clicks[side], np.ones(400)[side], before[side]) for side in np.s_[:100, 100:]])
        )
    differences, errors, _ = np.transpose(found)
    assert differences.mean() == pytest.approx(1, abs=0.04)
    assert errors.mean() == pytest.approx(differences.std(), rel=0.07) and errors.mean() < 0.6


def test_over_400_tests_of_nothing_a_rule_ships_at_its_error_rate():
    rules = [{"metric": "ctr"}, {}, {"error_rate": 0.2}, {"metric": "watch_time_per_user", "expect": "lower"}]
    tests = {str(place): {"days": 1, "ship_if": [rule], "what_if": False} for place, rule in enumerate(rules)}
    first = job(ONE_TICK | SHORT | entering(tests), users=250, items=60, days=6)
    shipped = sum(
        run_job(replace(first, replicate=each)).decisions["outcome"] == "shipped" for each in range(400)
    )
    for count, rule in zip(shipped, rules, strict=True):
        low, high = binom.interval(0.99, 400, rule.get("error_rate", 0.05))
        assert low <= count <= high


EVENTFUL = {
    "tests": entering(
        {
            "worse": {"change": WORSE, "days": 3, "guardrails": GUARD},
            "better": {"change": BETTER, "days": 2, "holdback": {"days": 2}},
            "ranked": {"change": {"system.rank.use": "logistic"}, "days": 2, "ship_if": []},
        }
    ),
    "ramp": {"arms.a.rollout": {"change": WORSE, "share": {1: 0.1, 3: 0.5}, "guardrails": GUARD}},
}


@given(st.sampled_from(sorted(EVENTFUL)), st.sets(st.integers(1, 8), min_size=1, max_size=3))
def test_a_run_that_is_copied_on_any_days_gives_the_same_numbers(name, days):
    the_job, whole = eventful(name)
    simulation = None
    for day in sorted(days):
        simulation = pickle.loads(pickle.dumps(advance(the_job, day, lambda: None, simulation)))
    assert whole.decisions
    np.testing.assert_equal(vars(run_job(the_job, start=simulation)), vars(whole))


@cache
def eventful(name):
    incident = {"start": 2, "days": 3, "change": {"system.logs.late": {"hours": 30, "share": 0.5}}}
    the_job = job(ONE_TICK | SHORT | EVENTFUL[name] | {"arms.a.incidents.x": incident}, users=400, days=9)
    return the_job, run_job(the_job)
