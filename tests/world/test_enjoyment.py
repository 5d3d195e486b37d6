"""Enjoyment, bait, and what users do after a click."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from worlds import FIXED_POPULATION, NO_MODELS, job, metrics, only, rate, watch

from simulator.world.mechanisms.enjoyment.mechanism import satisfy

ON = {"world.enjoyment.enabled": True}
RANDOM = only("random", quota=10) | NO_MODELS | FIXED_POPULATION | {"world.turnover.enabled": False}


@pytest.fixture(scope="module")
def impressions():
    simulation, pages = watch(
        job(ON | RANDOM | {"world.reactions.survey": 0.2}, users=3000, items=2000, days=8)
    )
    world, parts = simulation.world, []
    for page in pages:
        items = page.served.slates.ravel()
        hidden = {
            "enjoyment": page.truth.enjoyment.ravel(),
            "bait": world.mechanisms["enjoyment"].bait[items],
            "quality": world.population.items.quality[items],
            "long": world.population.catalogue.format[items] > 0,
            "author": world.population.catalogue.author[items],
            "user": page.user_ids.repeat(10),
        }
        parts.append(pd.DataFrame(hidden | {name: values.ravel() for name, values in page.feedback.items()}))
    return pd.concat(parts)


def test_bait_draws_the_click_by_about_the_spread_of_real_headlines_and_disappoints(impressions):
    bands = impressions.groupby(pd.qcut(impressions.bait, 5), observed=True)[
        ["bait", "click", "enjoyment"]
    ].mean()
    spread_of_log_ctr = np.polyfit(bands.bait, np.log(bands.click), 1)[0] * impressions.bait.std()
    assert spread_of_log_ctr == pytest.approx(0.24, abs=0.05)
    assert bands.enjoyment.is_monotonic_decreasing
    assert impressions.enjoyment.between(0, 1).all()
    assert spearmanr(impressions.quality, impressions.enjoyment).statistic > 0.4


@pytest.mark.parametrize(
    ("signal", "sign"),
    [("like", 1), ("follow", 1), ("share", 1), ("finish", 1), ("watch", 1), ("dislike", -1)],
)
def test_a_signal_comes_only_after_a_click_and_is_a_noisy_view_of_enjoyment(impressions, signal, sign):
    assert not impressions[signal][~impressions.click].any()
    clicks = impressions[impressions.click]
    assert 0.05 < sign * spearmanr(clicks[signal], clicks.enjoyment).statistic < 0.6


def test_each_signal_has_its_bias(impressions):
    clicks = impressions[impressions.click]
    by_length = clicks.groupby("long")[["finish", "watch", "enjoyment"]].mean()
    assert (
        by_length.finish[False] > 2 * by_length.finish[True]
        and by_length.watch[True] > 3 * by_length.watch[False]
    )
    assert by_length.enjoyment[False] == pytest.approx(by_length.enjoyment[True], abs=0.03)
    assert clicks.comment[clicks.bait > 0.2].mean() > 1.5 * clicks.comment[clicks.bait < -0.1].mean()
    keen = clicks.groupby("user").like.agg(["size", "mean"]).query("size >= 20")
    assert (keen["mean"] == 0).mean() > ((1 - clicks.like.mean()) ** keen["size"]).mean() + 0.15
    answered = clicks[clicks.survey > 0]
    assert set(answered.survey) == {1, 2, 3, 4, 5} and len(answered) / len(clicks) == pytest.approx(
        0.2, abs=0.01
    )
    assert 0.5 < spearmanr(answered.survey, answered.enjoyment).statistic < 0.85
    assert not (clicks.like & clicks.dislike).any()
    assert not clicks[clicks.follow].duplicated(["user", "author"]).any()


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 5, 10]))
def test_satisfaction_is_the_same_however_the_items_are_cut_into_pages(seed, size):
    rng, user = np.random.default_rng(seed), np.zeros(1, np.int32)
    clicks, enjoyment = rng.random((1, 20)) < 0.3, 9 * rng.random((1, 20))
    whole, cut = np.full((2, 1), 2.3, np.float32)
    satisfy(whole, user, 1.0 + 3 * clicks, clicks, enjoyment, 35.0)
    for start in range(0, 20, size):
        own, enjoyed = (each[:, start : start + size].copy() for each in (clicks, enjoyment))
        satisfy(cut, user, 1.0 + 3 * own, own, enjoyed, 35.0)
    assert whole == cut != np.float32(2.3)


def test_short_pages_cost_satisfaction_only_without_enjoyment():
    def satisfaction(size, on):
        changes = RANDOM | {
            "system.slate_size": size,
            "world.enjoyment.enabled": on,
            "world.satiation.enabled": False,
        }
        world = watch(job(changes | {"world.users.activity_spread": 0}, users=400, items=2000, days=25))[
            0
        ].world
        return world.population.users.satisfaction.mean()

    usual = satisfaction(10, False)
    assert satisfaction(3, False) < 0.65 * usual
    assert [satisfaction(3, True), satisfaction(10, True)] == pytest.approx([usual] * 2, rel=0.15)


def test_the_same_clicks_satisfy_less_when_they_disappoint():
    plain = ON | FIXED_POPULATION | {"world.visits.satisfaction_effect": 0, "world.following.bonus": 0}
    runs = [
        watch(job(plain | {"world.bait.disappointment": each}, users=300, items=600, days=12))[0]
        for each in (0, 8)
    ]
    clicks = [rate(pd.DataFrame(run.tables().metrics), "clicks") for run in runs]
    satisfied = [run.world.population.users.satisfaction.mean() for run in runs]
    assert clicks[0] == clicks[1] and satisfied[1] < 0.95 * satisfied[0]


def test_switching_it_on_changes_no_click_but_through_bait_and_satisfaction():
    inert = {"world.bait.spread": 0, "world.following.bonus": 0}
    still = FIXED_POPULATION | {"world.visits.satisfaction_effect": 0}
    assert (
        rate(metrics(still), "ctr")
        == rate(metrics(still | ON | inert), "ctr")
        != rate(metrics(still | ON), "ctr")
    )
