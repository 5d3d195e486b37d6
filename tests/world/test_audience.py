"""Repeats, hidden groups, lapsing, social proof, the feed, and creators who learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score
from worlds import FIXED_POPULATION, NO_MODELS, job, metrics, only, rate, watch

from simulator.core.errors import InputError
from simulator.engine.simulation import Simulation
from simulator.scenario.load import load_scenario
from simulator.scenario.notices import find_notices

RANDOM = only("random", quota=10) | NO_MODELS
STILL = FIXED_POPULATION | {"world.turnover.enabled": False}
FEED = {"world.feed.enabled": True, "world.visits.max_pages": 20}
LEARNING = {
    "world.creators": {"enabled": True, "items_each": 4},
    "world.creator_learning": {"enabled": True, "daily_chance": 0.5},
    "world.turnover.life_days": 8,
    "world.ticks_per_day": 1,
    "world.visits.max_per_day": 1,
}


def test_hidden_groups_only_roughly_follow_the_category():
    world = watch(job({"world.hidden_groups.enabled": True}, items=2000, days=1))[0].world
    groups, topics = world.scene.group, world.population.catalogue.topic
    assert 0.6 < normalized_mutual_info_score(topics, groups) < 0.9
    assert (world.population.users.appetite == 1).all() and (world.scene.users.appetite < 1).any()


def test_repeats_cost_clicks_only_where_users_remember_them():
    def gain_of_a_filter(remembered):
        changes = FIXED_POPULATION | {"world.repeats.enabled": remembered, "measure": ["repeat_share"]}
        plain, filtered = (
            metrics(changes | {"system.hide_seen_days": days}, users=300, items=2000, days=10)
            for days in (0, 7)
        )
        assert rate(filtered, "repeat_share") < 0.01 and rate(plain, "repeat_share") > 0.3
        return rate(filtered, "ctr") / rate(plain, "ctr")

    assert gain_of_a_filter(False) < 1 < 1.1 < gain_of_a_filter(True)


def test_newcomers_are_fragile_and_the_first_users_settled():
    changes = {
        "world.newcomers.daily_share": 0.1,
        "world.churn.enabled": False,
        "world.ticks_per_day": 1,
        "world.visits.max_per_day": 1,
    }
    changes["segments.first.users.tenure_days"] = [19, 20]
    steady, lapsing = (
        metrics(changes | {"world.lapsing.enabled": on}, users=500, items=500, days=20)
        for on in (False, True)
    )
    assert rate(steady, "retention_d7") > 0.9 * rate(steady, "retention_d1")
    assert (
        rate(lapsing, "retention_d7")
        < 0.65 * rate(lapsing, "retention_d1")
        < 0.5 * rate(steady, "retention_d1")
    )
    assert rate(lapsing, "dau", (19, 20), "first") > 0.93 * rate(steady, "dau", (19, 20), "first")
    assert rate(lapsing, "retention") == 1  # A dormant user has not left.


@pytest.mark.parametrize("comeback", [0, 0.2])
def test_a_dormant_user_stays_away_unless_they_come_back(comeback):
    def dormant(simulation, requests, served):
        days = simulation.world.mechanisms["lapsing"].users.dormant_days
        assert not days[requests.users].any()
        return set(np.flatnonzero(days))

    changes = {"world.lapsing": {"enabled": True, "comeback": comeback}, "world.newcomers.daily_share": 0.3}
    pages = watch(job(changes | {"world.churn.enabled": False}, days=12), dormant)[1]
    ever = set().union(*(page.seen for page in pages))
    assert len(ever) > 20 and bool(ever - pages[-1].seen) == bool(comeback)


def test_visible_counts_concentrate_clicks_though_slates_are_random():
    def spread(weight):
        proof = {"world.social_proof": {"enabled": True, "weight": weight}}
        clicks = watch(job(RANDOM | STILL | proof, users=600, items=200, days=10))[0].tables().items["clicks"]
        return clicks.std() / clicks.mean()

    assert spread(0.5) > 1.2 * spread(0)


def test_in_a_feed_positions_run_on_and_the_ranker_learns_them():
    changes = FEED | {
        "world.feed.keep": 0.97,
        "measure": ["position", "impressions"],
        "world.satiation.enabled": False,
    }
    tables = watch(job(changes, users=500, items=2000, days=8))[0].tables()
    log, table = pd.DataFrame(tables.logs["impressions"]), pd.DataFrame(tables.metrics)
    visits = log.groupby(["user_id", "tick"]).position
    assert (log.position == visits.cumcount() + 1).all() and log.position.max() > 100
    assert rate(table, "position_true.41") == pytest.approx(0.97**40)
    assert rate(table, "position_learned.31", (5, 8)) < 0.8 * rate(table, "position_learned.3", (5, 8))


def test_a_bored_user_leaves_the_feed_sooner_whatever_the_size_of_a_page():
    def depth(changes):
        plain = (
            FEED
            | STILL
            | {"world.visits.satisfaction_effect": 0, "world.ticks_per_day": 1, "world.visits.max_per_day": 1}
        )
        table = metrics(plain | only("random", quota=10) | NO_MODELS | changes, users=2000, items=500, days=2)
        return rate(table, "exposures") / rate(table, "dau")

    assert depth({"world.attraction.base": -15}) < 0.6 * depth({"world.attraction.base": 0})
    # A page is seen to its end, which adds half of one.
    assert depth({"system.slate_size": 4}) - 2 == pytest.approx(depth({}) - 5, rel=0.08)


def test_creators_copy_bait_only_where_it_pays():
    def style(spread):
        changes = LEARNING | {"world.enjoyment.enabled": True, "world.bait.spread": spread}
        world = watch(job(changes, users=600, items=1200, days=30))[0].world
        return world.mechanisms["enjoyment"].items.style[world.population.catalogue.live].mean()

    assert style(1) > abs(style(0)) + 0.4


def test_creators_polish_when_the_premium_flag_pays_and_it_then_tells_less():
    def flagged(channel):
        simulation = Simulation(
            job(
                LEARNING | channel | NO_MODELS | {"world.creator_learning.polish": 1},
                users=600,
                items=1200,
                days=30,
            )
        )
        simulation.run(0, 30)
        population = simulation.world.population
        premium = population.catalogue.premium & population.catalogue.live
        return premium.sum() / population.catalogue.live.sum(), population.items.quality[premium].mean()

    (share, quality), (plain_share, plain_quality) = (
        flagged(only("random", where={"premium": True})),
        flagged(only("random")),
    )
    assert share > 2 * plain_share and quality < plain_quality


def test_what_a_feed_replaces_is_pointed_out_or_refused():
    scenario = load_scenario({"title": "t", "world.clicks.decay": 0.5} | FEED)
    [notice] = find_notices(scenario.study, scenario.base, scenario.timelines)
    assert "`world.clicks.decay` can have no effect, because `world.feed` replaces it" in notice.text
    real = {"daily_users": 1e3, "impressions_per_day": 3e4, "live_items": 4e3, "new_items_per_day": 200}
    with pytest.raises(InputError, match=r"which `world\.feed` replaces"):
        job(FEED | {"world.scale_from": real})


def test_regret_in_enjoyment_is_refused_where_attention_depends_on_the_items_above():
    claim = {"say": "s", "metric": "enjoyment_regret", "arm": "b", "expect": "lower"}
    study = {
        "world.enjoyment.enabled": True,
        "arms": {"a": {}, "b": {"system.rerank": None}},
        "claims": [claim],
    }
    assert "enjoyment_regret" in job(study).measure
    with pytest.raises(InputError, match="attention that goes by position alone, unlike 'cascade'"):
        job(study | {"world.clicks.use": "cascade"})
