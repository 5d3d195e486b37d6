import numpy as np
import pandas as pd
import pytest
from worlds import FIXED_POPULATION, NO_MODELS, batch_for, job, metrics, only, rate, watch

from simulator.core.tables import Vacancies
from simulator.engine.simulation import Simulation
from simulator.recommender.models.embeddings import score, sides
from simulator.recommender.training import log
from simulator.recommender.training.targets import examples_of


def test_the_default_system_is_a_good_recommender():
    default, random, hot = (
        metrics(system | FIXED_POPULATION, users=2000, items=2000, days=20)
        for system in ({}, only("random", quota=10) | NO_MODELS, only("hot", quota=10) | NO_MODELS)
    )
    assert rate(default, "clicks_per_request") > 2.5 * rate(random, "clicks_per_request")
    assert rate(default, "clicks_per_request") > 1.4 * rate(hot, "clicks_per_request")
    assert rate(default, "regret", (15, 20)) < 0.6 * rate(default, "regret", (0, 3))
    assert 0.03 < rate(default, "ctr") < 0.15


def test_the_preranker_learns_the_rankers_order():
    def agreement(trained):
        changes = {"system.prerank.enabled": False, "system.prerank.train_when_disabled": trained}
        recommender, batch = batch_for(changes, users=300, items=300, days=10)
        ranked = recommender.serve(batch.requests).served.ranked
        model = sides(recommender.learners["prerank"].learning, batch.view, item_features=True)
        scores = score(model, batch.view, batch.requests.users, ranked)
        rows = [row[np.isfinite(row)] for row in scores]
        return np.mean([row[:9] > row[-9:] for row in rows])

    assert agreement(trained=False) < 0.8 < 0.9 < agreement(trained=True)


@pytest.mark.parametrize(
    ("training", "first_day"), [({}, 1), ({"publish_after_days": 2}, 3), ({"every_days": 2}, 2)]
)
def test_a_model_serves_only_once_it_is_published(training, first_day):
    trained, frozen = (metrics({"system.training": each}, days=5) for each in (training, {"enabled": False}))
    differs = (trained.value != frozen.value) & trained.value.notna()
    assert trained.day[differs].min() == first_day


@pytest.mark.parametrize(
    ("change", "kept"), [({"quota": 5}, True), ({"neighbours": 5}, False), ({"use": "two_tower"}, False)]
)
def test_a_timeline_change_keeps_what_was_learned_unless_its_shape_changes(change, kept):
    simulation = Simulation(job({"arms": {"a": {"timeline": {2: {"system.recall.channels.i2i": change}}}}}))
    simulation.run(0, 2)
    before = simulation.recommender.learners["recall.i2i"]
    simulation.run(2, 3)
    assert (simulation.recommender.learners["recall.i2i"] is before) == kept


def test_a_reused_slot_is_wiped_in_every_snapshot_and_neighbour_list():
    recommender = watch(job({"system.training.publish_after_days": 1}, days=4))[0].recommender
    tower, i2i = recommender.learners["recall.two_tower"], recommender.learners["recall.i2i"]
    item = np.bincount(i2i.published.items[i2i.published.items >= 0]).argmax()
    user = np.abs(tower.published.users).sum(axis=1).argmax()
    vacancies = Vacancies(np.array([user]), np.array([item]), 100, 100)
    for learner in (tower, i2i):
        learner.begin_day(vacancies, recommender.view(0))
        assert learner.waiting
    for state in (tower.learning, tower.published, tower.waiting[0][1]):
        assert not state.users[user].any() and not state.items[item].any() and len(state.users) == 100
    for state in (i2i.learning, i2i.published, i2i.waiting[0][1]):
        assert item not in state.items and (state.items[item] == -1).all()


def test_training_skips_what_was_logged_of_a_slots_earlier_holder():
    simulation, pages = watch(job({"system.training.every_days": 9, "world.turnover.life_days": 2}))
    view = simulation.recommender.view(pages[-1].requests.tick)
    examples = examples_of(simulation.recommender.log, "clicks", view)
    for page, shown in zip(pages, examples, strict=True):
        same_item = page.item_ids[page.served.slates] == view.catalogue.id[page.served.slates]
        same_user = (page.user_ids == view.audience.id[page.requests.users])[:, None]
        assert np.array_equal(shown.items, np.where(same_item & same_user, page.served.slates, -1))
    assert (examples[0].items == -1).any()


def test_a_full_log_is_learned_at_once_and_served_only_on_schedule(monkeypatch):
    whole = watch(job(users=200, items=300, days=6))
    monkeypatch.setattr(log, "MAX_BYTES", 100_000)
    parts = watch(
        job(users=200, items=300, days=6), lambda simulation, *_: 64 * simulation.recommender.log._examples
    )
    assert 50_000 < max(page.seen for page in parts[1]) <= 100_000
    first_day = [[page.served.slates for page in run[1] if page.requests.day == 0] for run in (whole, parts)]
    assert all(np.array_equal(*pair) for pair in zip(*first_day, strict=True))
    regrets = [rate(pd.DataFrame(run[0].tables().metrics), "regret", (4, 6)) for run in (whole, parts)]
    assert regrets[1] == pytest.approx(regrets[0], rel=0.15)
