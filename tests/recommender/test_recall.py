import numpy as np
import pytest
from scipy.stats import chisquare
from worlds import batch_for, only, present

from simulator.core.batches import Candidates
from simulator.core.recent import MEMORY
from simulator.recommender.embeddings import score, sides
from simulator.recommender.merge.priority import Priority


def recall(changes, **size):
    recommender, batch = batch_for(changes, **size)
    learner = recommender.learners["recall.only"]
    return (
        learner.stage.recall(learner.stage.prepare(learner.learning, batch.view), batch),
        learner.learning,
        batch,
    )


def assert_top(found, scores, hidden):
    for row, items in enumerate(found.items):
        scores[row, present(hidden[row])] = -np.inf
        assert np.sort(scores[row, items]) == pytest.approx(np.sort(scores[row])[-len(items) :], abs=1e-5)


def test_the_tower_finds_exactly_what_its_model_scores_highest():
    found, state, batch = recall(only("two_tower", quota=20), items=700)
    every_item = np.tile(np.arange(700, dtype=np.int32), (len(found.items), 1))
    scores = score(sides(state, batch.view, item_features=True), batch.view, batch.requests.users, every_item)
    assert_top(found, scores, batch.hidden)


def test_hot_finds_the_best_smoothed_ctr():
    found, _, batch = recall(only("hot", quota=20), items=700)
    clicks, expected = batch.view.statistics.item.T
    prior = batch.view.feature_settings.item_prior
    assert_top(found, np.tile((clicks + prior) / (expected + prior), (len(found.items), 1)), batch.hidden)


def test_i2i_finds_the_nearest_neighbours_of_the_last_click():
    changes = only("i2i", quota=3, triggers=1, neighbours=80) | {"world.turnover.enabled": False}
    found, _, batch = recall(changes, items=400)
    recent, content = batch.view.statistics.recent, batch.view.catalogue.content
    users = np.flatnonzero(recent.clicks)
    last = recent.items[users, (recent.clicks[users] - 1) % MEMORY]
    assert len(users) > 10
    assert_top(
        Candidates(found.items[users], found.scores[users]), content[last] @ content.T, batch.hidden[users]
    )


def test_random_is_uniform():
    found, _, _ = recall(only("random", quota=5) | {"world.attraction.base": -15}, users=2000, days=1)
    assert chisquare(np.bincount(found.items.ravel(), minlength=80)).pvalue > 0.001


def test_priority_puts_each_channel_above_the_next_and_keeps_its_order():
    _, batch = batch_for(days=1)
    first = Candidates(np.array([[1, 2, -1]], np.int32), np.array([[-50, -3, -np.inf]], np.float32))
    second = Candidates(np.array([[3, 2, 4]], np.int32), np.array([[90, 99, 95]], np.float32))
    merged = Priority().merge([first, second], batch)
    assert present(merged.items[0, np.argsort(-merged.scores[0])]) == [2, 1, 4, 3]
