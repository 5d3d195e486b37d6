from collections import defaultdict

import numpy as np
import pytest
from worlds import FIXED_POPULATION, NO_MODELS, job, metrics, only, rate, watch

RANDOM = only("random", quota=10) | NO_MODELS


def test_clicks_fall_with_position_and_match_the_oracle():
    pages = watch(job(RANDOM | {"world.satiation.enabled": False}, users=4000, items=300, days=8))[1]
    clicks = np.concatenate([page.feedback.clicks for page in pages])
    assert clicks.sum() == pytest.approx(sum(page.values.shown.sum() for page in pages), rel=0.02)
    assert clicks.mean(axis=0) / clicks[:, 0].mean() == pytest.approx(0.8 ** np.arange(10), abs=0.04)


def test_nobody_clicks_an_item_twice_within_the_wait_even_if_it_is_shown():
    changes = {
        "system.hide_clicked_days": 0,
        "world.attraction.repeat_after_days": 3,
        "world.attraction.base": -2,
    }
    days = defaultdict(list)
    for page in watch(job(changes, items=20, days=9))[1]:
        for row, position in np.argwhere(page.feedback.clicks):
            days[page.user_ids[row], page.item_ids[page.served.slates[row, position]]].append(
                page.requests.day
            )
    assert min(np.concatenate([np.diff(clicked) for clicked in days.values()])) == 3


def test_only_clicks_are_watched_and_long_items_for_longer():
    simulation, pages = watch(job(RANDOM | {"world.turnover.enabled": False}, users=300))
    clicks, seconds, slates = (
        np.concatenate(part)
        for part in zip(
            *((p.feedback["click"], p.feedback["watch"], p.served.slates) for p in pages), strict=True
        )
    )
    catalogue = simulation.world.population.catalogue
    assert np.array_equal(seconds > 0, clicks)
    assert (seconds <= catalogue.seconds[slates]).all()
    assert (
        seconds[clicks & (catalogue.format[slates] > 0)].mean()
        > 5 * seconds[clicks & (catalogue.format[slates] < 0)].mean()
    )


def test_a_poor_system_loses_visits_and_users():
    poor, good = (metrics(system, users=500, items=500, days=20) for system in (RANDOM, {}))
    assert rate(poor, "retention", (19, 20)) < 0.8 < rate(good, "retention", (19, 20))
    per_head = [
        rate(table, "requests", (15, 20)) / rate(table, "active_users", (15, 20)) for table in (poor, good)
    ]
    assert per_head[0] < 0.85 * per_head[1]


def test_drift_turns_peaks_toward_what_was_clicked():
    def match_with_topic_zero(enabled):
        changes = only("random", where={"topics": [0]}) | FIXED_POPULATION | {"world.drift.enabled": enabled}
        population = watch(job(changes | {"world.drift.pull": 0.1}, users=200, items=400, days=6))[
            0
        ].world.population
        return (population.users.peaks[:, 0] @ population.topics.directions[0]).mean()

    assert match_with_topic_zero(True) > match_with_topic_zero(False) + 0.02


def test_arms_share_users_items_and_luck():
    def outcomes(system):
        frozen = {f"world.{name}.enabled": False for name in ("satiation", "fatigue", "drift")}
        frozen |= {"world.clicks.decay": 1, "world.attraction.repeat_after_days": 0, "world.churn.base": 0.2}
        return {
            (page.user_ids[row], page.item_ids[item], page.requests.tick): page.feedback.clicks[row, position]
            for page in watch(job(system | frozen | {"world.newcomers.daily_share": 0.2}, 200, 30, 5))[1]
            for (row, position), item in np.ndenumerate(page.served.slates)
            if item >= 0 and page.requests.page == 0
        }

    first, second = outcomes(RANDOM), outcomes({})
    shared = first.keys() & second.keys()
    assert sum(first[key] for key in shared) > 100
    assert all(first[key] == second[key] for key in shared)


@pytest.mark.parametrize("same_world", [False, True])
def test_same_world_keeps_the_items_and_varies_the_luck(same_world):
    a, b = (watch(job({"same_world": same_world}, replicate=each))[0].tables().items for each in (0, 1))
    assert np.array_equal(a["quality"], b["quality"]) == same_world
    assert not np.array_equal(a["exposures"], b["exposures"])
