"""A stage that a launch brings in has learned from the log, and its shadow changes nothing until then."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from worlds import job, metrics, rate, scenarios

from simulator.engine.simulation import Simulation, run_job, warm_up
from simulator.plugins import Ranker, component, exposures_in
from simulator.scenario.load import load_scenario

SHOP = {"world.commerce.enabled": True}
PAIRWISE = {"system.rank.loss": "pairwise"}


def clicks(table):
    return table[(table.metric == "clicks") & (table.segment == "all")].value.tolist()


def launched(way, change):
    return {
        "an arm": {"warmup.days": 3, "arms.a": change},
        "a timeline": {"arms.a.timeline.3": change},
        "a rollout": {"arms.a.rollout": {"share": {3: "50%"}, "change": change}},
        "a rollout apart": {"arms.a.rollout": {"share": {3: "50%"}, "change": change, "training": "apart"}},
    }[way]


WAYS = ["an arm", "a timeline", "a rollout", "a rollout apart"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("training", [{}, {"every_days": 2, "publish_after_days": 1.5}])
def test_renaming_a_channel_changes_no_click(way, training):
    base = {"system.recall.channels": {"old": {"use": "two_tower", "quota": 20}}, "system.training": training}
    rename = {"system.recall.channels": {"old": None, "new": {"use": "two_tower", "quota": 20}}}
    renamed, kept = (metrics(base | launched(way, change), days=6) for change in (rename, {}))
    assert rate(renamed, "channel_share.new") > 0
    assert clicks(renamed) == clicks(kept)


@pytest.mark.parametrize(
    "cold", [{"system.training.shadow": False}, {"system.rank.train_when_disabled": False}]
)
def test_a_new_loss_does_not_lose_unless_it_is_asked_to_start_cold(cold):
    def regret(change):
        study = PAIRWISE | {"warmup.days": 12, "arms.a": change}
        return rate(metrics(study, users=300, items=300, days=1), "regret")

    today, new = regret({}), {"system.rank.loss": "pointwise"}
    assert regret(new) < 1.05 * today < 1.2 * today < regret(new | cold)


@pytest.mark.parametrize("way", WAYS)
def test_a_plugin_has_trained_on_every_earlier_day_when_it_first_serves(way):
    first_served = []

    @component("counting")
    class Counting(Ranker):
        """Counts the days on which it had something to learn from."""

        def blank(self, view):
            return {"days": 0}

        def train(self, state, log, view):
            state["days"] += len(exposures_in(log, view).clicks) > 0

        def score(self, state, items, features, batch):
            first_served.append((state["days"], features.shape[2]))
            return features[..., 0]

    metrics(launched(way, {"system.rank.use": "counting"}), days=4)
    assert first_served[0] == (3, 16)


@pytest.mark.parametrize(
    ("base", "change", "path"),
    [
        ({"system.prerank": None}, {"system.prerank.use": "light"}, "prerank"),
        ({"system.rank": None}, {"system.rank.use": "embedding"}, "prerank"),
        ({}, {"system.recall.channels.two_tower.learns_from": "prerank"}, "recall.two_tower"),
    ],
)
def test_a_stage_that_learns_another_stages_order_learns_it_in_the_shadow(base, change, path):
    simulation = warm_up(job(base | launched("an arm", change)))
    next(simulation.rounds(0, 1))
    assert np.abs(simulation.recommender.learners[path].published.users[:, :16]).sum() > 1


def test_a_learned_blend_and_the_shops_statistics_are_warm_at_their_launch():
    change = {"system.objective": {"use": "gmv", "learned": True}}
    simulation = warm_up(job(SHOP | launched("an arm", change), users=100))
    next(simulation.rounds(0, 1))
    blend = simulation.recommender.learners["objective"].published.blend
    assert (blend.weights[0, blend.mask > 0] != 1).all()
    assert simulation.recommender.view(0).feature_states["shop"].sales[:, 0].sum() > 0


@pytest.mark.parametrize("shadow", [True, False])
def test_a_stage_may_be_added_between_two_trainings(shadow):
    boost = {"system.objective": {"use": "premium_boost", "enabled": False}}
    study = {"system.training": {"every_days": 2, "shadow": shadow}}
    assert clicks(metrics(study | {"arms.a.timeline.1": boost})) == clicks(metrics(study))


def test_a_shadow_is_dropped_once_no_launch_needs_it():
    simulation = Simulation(job({"arms.a.timeline.1": PAIRWISE}))
    simulation.run(0, 1)
    assert len(simulation.recommender.courses.by_key) == 3
    simulation.run(1, 2)
    assert len(simulation.recommender.courses.by_key) == 2


@settings(max_examples=settings().max_examples // 2)
@given(scenarios, scenarios)
def test_an_arms_numbers_do_not_depend_on_which_other_arms_share_its_warm_up(base, other):
    change = {
        key: other[key]
        for key in ("system.rank", "system.prerank", "system.objective")
        if other["system.rank"]
    }
    change |= {
        "system.recall.channels.z": {"use": "query"},
        "world.commerce.enabled": True,
        "world.search.enabled": True,
    }
    change = {key: value for key, value in change.items() if value or key == "system.objective"}
    study = base | {"title": "t", "days": 2, "warmup.days": 3}
    for arm in ({}, SHOP | {"system.rank": {"use": "logistic"}, "system.objective": None}):
        alone, beside = (
            pd.DataFrame(run_job(load_scenario(study | {"arms": arms}).job("a", 0)).metrics)
            for arms in ({"a": arm}, {"a": arm, "b": change})
        )
        pd.testing.assert_frame_equal(alone, beside, check_exact=True)
