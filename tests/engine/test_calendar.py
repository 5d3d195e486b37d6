import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import FIXED_POPULATION, job, metrics, rate, watch

from simulator.engine.calendar import Calendar, Phase
from simulator.engine.simulation import Simulation
from simulator.recommender.training.log import Page

STEADY = FIXED_POPULATION | {"world.visits.satisfaction_effect": 0}
HOT = {
    "system.recall.channels": {"hot": {"use": "hot"}},
    "system.rank": None,
    "system.rerank": None,
    "system.prerank": None,
}
ONE_PAGE = STEADY | HOT | {"world.visits.max_pages": 1}


def test_events_of_one_tick_run_in_the_order_of_their_phases():
    calendar, events = Calendar(-4, 4), []
    for phase in reversed(Phase):
        step = 1 if phase == Phase.TRAFFIC else 4
        calendar.repeat(phase, range(-4, 99, step), lambda tick, phase=phase: events.append((tick, phase)))
    list(calendar.steps(9))
    assert events == sorted(events)
    assert len(events) == 13 + 4 * (len(Phase) - 1)


def visits_in(changes, **size):
    pages = watch(job(ONE_PAGE | changes, **size))[1]
    rows = [(page.requests.tick, page.requests.spell, user) for page in pages for user in page.user_ids]
    return pd.DataFrame(rows, columns=["tick", "spell", "user"])


@given(st.sampled_from([1, 3, 6, 13, 24]), st.integers(1, 5), st.booleans())
def test_the_same_visits_happen_in_the_same_order_whatever_the_tick(ticks, spells, rhythm):
    changes = {"world.visits.max_per_day": spells, "world.rhythm.enabled": rhythm}
    own, usual = (visits_in(changes | {"world.ticks_per_day": each}, days=2) for each in (ticks, spells))
    assert len(own) > 20 and own[["spell", "user"]].equals(usual[["spell", "user"]])
    assert (
        (own.tick / ticks < (own.spell + 1) / spells) & (own.spell / spells < (own.tick + 1) / ticks)
    ).all()


@pytest.mark.parametrize("changes", [{}, HOT], ids=["the funnel", "the hot list"])
def test_a_finer_tick_gives_the_same_clicks(changes):
    coarse, fine = (
        metrics(changes | {"world.ticks_per_day": ticks}, users=400, items=300, days=4) for ticks in (4, 24)
    )
    for metric in ("requests", "clicks", "exposure_gini", "coverage"):
        assert rate(fine, metric) == pytest.approx(rate(coarse, metric), rel=0.04)


def test_a_rhythm_moves_visits_to_the_evening_and_the_weekend():
    rare = {"world.ticks_per_day": 8, "world.visits.per_day": 0.3, "world.users.activity_spread": 0}
    rhythm = {"world.rhythm": {"enabled": True, "daily_swing": 0.8, "peak_hour": 19.5, "weekend": 2}}
    flat, visits = (visits_in(rare | each, users=6000, items=20, days=7) for each in ({}, rhythm))
    by_hour, by_day = np.bincount(visits.tick % 8), np.bincount(visits.tick // 8)
    wanted = 1 + 0.8 * np.sinc(1 / 8) * np.cos(2 * np.pi * (np.arange(8) - 6) / 8)
    assert by_hour / by_hour.mean() == pytest.approx(wanted, abs=0.1)
    assert by_day[5:].mean() / by_day[:5].mean() == pytest.approx(2, rel=0.1)
    assert len(visits) == pytest.approx(len(flat), rel=0.04)


def test_topics_flare_and_fade_at_their_stated_rates():
    trends = {"enabled": True, "every_days": 10, "height": 1.5, "fade_days": 2}
    world = Simulation(job({"world.trends": trends, "world.topics.count": 100}, items=300)).world
    plain = Simulation(job({"world.topics.count": 100}, items=300)).world
    heat = []
    for day in range(60):
        world.begin_day(day), plain.begin_day(day)
        heat.append(world.mechanisms["trends"].heat.copy())
    jumps = np.array(heat[1:]) - np.exp(-1 / 2) * np.array(heat[:-1])
    assert jumps.min() > -1e-9 and heat[0].any()
    assert (jumps > 1e-9).mean() == pytest.approx(0.1, rel=0.15) and jumps[
        jumps > 1e-9
    ].mean() == pytest.approx(1.5, rel=0.15)
    own = heat[-1][world.population.catalogue.topic]
    assert world.scene.appeal - plain.scene.appeal == pytest.approx(own - own.mean(), abs=1e-5)


def training_of(changes, days=3, ticks=24):
    """When the ranker was trained, the newest tick that it saw, and when its models changed."""
    simulation = Simulation(job({"world.ticks_per_day": ticks} | changes, users=150, days=days))
    learner, trained, newest, published = simulation.recommender.learners["rank"], [], [], []
    train, publish = learner.train, learner.publish

    def spy_on_training(path, log, view):
        trained.append(view.tick + 1)
        newest.append(
            max((entry.requests.tick for entry in log.entries if isinstance(entry, Page)), default=None)
        )
        train(path, log, view)

    def spy_on_publishing(tick):
        before = learner.published
        publish(tick)
        published.extend([tick] * (learner.published is not before))

    learner.train, learner.publish = spy_on_training, spy_on_publishing
    simulation.run(0, days)
    return trained, newest, published


@pytest.mark.parametrize(
    ("training", "trained", "published"),
    [
        ({}, [24, 48, 72], [24, 48]),
        ({"every_hours": 1}, range(1, 73), range(1, 72)),
        ({"every_hours": 22.5}, [23, 45, 68], [23, 45, 68]),
        ({"takes_hours": 5, "publish_after_days": 0.5}, [24, 48, 72], [41, 65]),
        ({"every_hours": 2, "takes_hours": 30}, [2, 32, 62], [32, 62]),
        ({"takes_hours": 30}, [24, 72], [54]),
    ],
)
def test_a_model_serves_when_its_job_ends_and_the_next_job_waits(training, trained, published):
    found = training_of({"system.training": training})
    assert (found[0], found[2]) == ([*trained], [*published])


def test_a_training_sees_no_data_that_is_still_under_way():
    trained, newest, _ = training_of({"system.training.data_delay_hours": 5})
    assert [end - tick - 1 for end, tick in zip(trained, newest, strict=True)] == [5, 5, 5]


def test_a_new_schedule_takes_over_at_once():
    timeline = {
        0: {"system.training.every_days": 30},
        1: {"system.training": {"every_hours": 12, "every_days": None}},
    }
    assert training_of({"arms.a.timeline": timeline})[0] == [25, 37, 49, 61]


def test_every_schedule_forgets_at_the_same_pace():
    def left(training):
        simulation = Simulation(job({"system.training": training, "world.visits.per_day": 1e-9}, days=4))
        sums = simulation.recommender.learners["rank"].learning.weights[1]
        sums[:] = 1
        simulation.run(0, 4)
        return sums[0]

    assert [left(each) for each in ({"every_hours": 6}, {}, {"every_days": 4})] == pytest.approx(
        [0.95**4] * 3
    )
