"""Creators, re-uploads, and what a slot's next holder may inherit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from worlds import job, metrics, rate

from simulator.core.tables import _columns
from simulator.engine.simulation import Simulation

CREATORS = {"world.creators.enabled": True, "world.commerce.enabled": True}
REUPLOADS = {
    "world.reupload": {"enabled": True, "authors": 1, "after_days": 2},
    "world.turnover.life_days": 10,
}
CHURNING = CREATORS | {
    "world.ticks_per_day": 1,
    "world.visits.max_per_day": 1,
    "world.visits.max_pages": 2,
    "world.churn": {"base": 0.05, "unhappy": 0},
    "world.newcomers.daily_share": 0.05,
    "world.turnover.life_days": 10,
    "world.creators.items_each": 3,
    "world.creator_turnover": {"base": 0.05, "unpaid": 0, "daily_joiners": 0.05},
    "world.reupload": {"enabled": True, "after_days": 2},
    "system.objective.use": "gmv",
    "system.placement": {"floor": {"use": "exposure_floor"}, "pins": {"use": "pinned"}},
    "system.training.publish_after_days": 1.5,
}


def creators_of(simulation):
    return simulation.world.mechanisms["creators"]


def test_a_year_of_turnover_runs_in_level_memory():
    simulation, sizes = Simulation(job(CHURNING, users=100, items=300, days=365)), []
    for first in range(0, 365, 73):
        simulation.run(first, first + 73)
        sizes.append(len(pickle.dumps((simulation.world, simulation.systems))))
    population = simulation.world.population
    assert min(population.audience.id.max() / 100, creators_of(simulation).ever_joined / 100) > 15
    assert population.catalogue.id.max() > 25 * 300
    assert max(sizes[2:]) < 1.15 * max(sizes[:2])


def slot_columns(state):
    for column, indexed in _columns(state) if hasattr(state, "_fields") else ():
        yield from [(column, indexed)] if indexed else slot_columns(column)


@pytest.mark.parametrize("ranker", ["embedding", "logistic", "neural", "personalised", "prectr"])
def test_no_newcomer_inherits_anything_from_a_slots_last_holder(ranker):
    changes = CHURNING | {"world.search.enabled": True, "system.rank.use": ranker}
    changes["arms.test.rollout"] = {"share": {1: 0.5}}
    simulation, checked = Simulation(job(changes, users=60, items=100, days=10)), []
    begin_day = simulation.systems.begin_day

    def check(turnover, delays):
        begin_day(turnover, delays)
        slots = {"users": turnover.vacancies.users, "items": turnover.vacancies.items}
        population, states = simulation.world.population, []
        for system in simulation.systems.running:
            states += [system.store.statistics, *system.store.states.values()]
            for path, learner in system.learners.items():
                if path != "placement.pins":  # A campaign picks its members at dawn.
                    states += [learner.learning, learner.published, *(state for _, state in learner.waiting)]
        for column, indexed in (
            each for state in [*states, population.recent] for each in slot_columns(state)
        ):
            assert (column[slots[indexed.by]] == indexed.fill).all()
            assert not (indexed.names_items and np.isin(column, slots["items"]).any())
            checked.append(column.any() and len(slots[indexed.by]))
        assert not population.items.clicks[turnover.arrival_slots].any()
        assert (population.users.appetite[slots["users"]] == 1).all()
        newest = creators_of(simulation).roster.posts == 0
        assert not np.isin(
            population.catalogue.author,
            creators_of(simulation).roster.id[newest & (creators_of(simulation).roster.id > 33)],
        ).any()

    simulation.systems.begin_day = check
    simulation.run(0, 10)
    assert np.count_nonzero(checked) > 200


def test_the_creators_funnel_narrows_and_income_adds_up():
    table = metrics(CREATORS | {"world.creator_turnover.enabled": False}, users=200, items=300)
    total = table.groupby("metric").numerator.sum()
    clicks, sales, deep = (
        total[f"creator_{stage}"] for stage in ("clicks", "conversions", "deep_conversions")
    )
    assert total["creator_audience"] > clicks > sales > deep > 0
    assert (clicks, sales) == (total["ctr"], total["cvr"])
    assert total["creator_income"] == total["income_per_item"] == clicks + 3 * sales + 10 * deep


def test_those_who_leave_are_the_ill_paid_and_so_the_less_skilled():
    harsh = {
        "world.creator_turnover": {"unpaid": 0.3, "threshold": 4, "daily_joiners": 0},
        "world.ticks_per_day": 1,
        "world.visits.max_per_day": 1,
    }
    table = metrics(CREATORS | harsh | {"world.creators.items_each": 4}, users=400, items=600, days=25)
    assert rate(table, "creator_retention", (24, 25)) < 0.6
    assert rate(table, "creator_skill", (24, 25)) > rate(table, "creator_skill", (0, 1)) + 0.2
    assert rate(table, "live_items", (24, 25)) < 570


def test_creators_move_to_the_topic_that_is_shown():
    only_one = {
        "system.recall.channels": {"hot": {"use": "hot", "where": {"topics": [3]}}},
        "world.topics.count": 4,
    }
    simulation = Simulation(
        job(CREATORS | only_one | {"world.topic_chasing.daily_chance": 1}, items=600, days=15)
    )
    simulation.run(0, 1)
    before = (creators_of(simulation).roster.topic == 3).mean()
    simulation.run(1, 15)
    assert (creators_of(simulation).roster.topic == 3).mean() > before + 0.3


def test_a_world_whose_creators_all_left_runs_on_with_nothing_to_show():
    gone = {"world.creator_turnover": {"base": 1, "daily_joiners": 0}, "world.turnover.life_days": 1}
    table = metrics(CHURNING | gone | {"system.duplicates.enabled": True})
    assert (
        rate(table, "live_items", (1, 3))
        == rate(table, "exposures", (1, 3))
        == 0
        < rate(table, "requests", (1, 3))
    )


def test_a_reupload_is_the_same_work_under_a_new_id_and_leaves_other_arrivals_as_they_were():
    works = []
    for changes in (REUPLOADS, REUPLOADS | {"world.reupload": {}}):
        simulation = Simulation(job(changes, users=60, items=200, days=9))
        simulation.run(0, 9)
        catalogue, truth = simulation.world.population.catalogue, simulation.world.population.items
        columns = {"quality": truth.quality, "author": catalogue.author, "made": truth.made_day}
        works.append(pd.DataFrame(columns, truth.origin)[catalogue.live].sort_index())
        if changes is REUPLOADS:
            times = simulation.world.mechanisms["reupload"].items.times_posted_before
            assert np.count_nonzero(times) > 10 and times.max() == 3
            assert np.array_equal(catalogue.birth_day - truth.made_day, 2 * times)
    pd.testing.assert_frame_equal(*works)


@pytest.mark.parametrize("inherits", [False, True])
def test_a_spotted_reupload_inherits_the_old_record_and_gets_no_new_floor(inherits):
    floor = {"use": "exposure_floor", "exposures": 5, "within_days": 1, "include_live": False}
    changes = REUPLOADS | {"system.placement.floor": floor, "segments.again.items.reuploaded": True}
    changes |= {
        "world.reupload.disguise": 0.01,
        "system.duplicates": {"enabled": inherits, "similarity": 0.99},
    }
    table = metrics(changes, users=100, items=300, days=8)
    assert (rate(table, "channel_share.floor", (4, 8), "again") == 0) == inherits
    if inherits:
        assert (rate(table, "reuploads_caught"), rate(table, "honest_caught")) == (1, 0)


def test_a_loose_check_catches_honest_items():
    table = metrics(
        REUPLOADS | {"system.duplicates": {"enabled": True, "similarity": 0.6}}, items=300, days=5
    )
    assert rate(table, "honest_caught") > 0.3
