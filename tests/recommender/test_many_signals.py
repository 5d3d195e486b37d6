"""The seen-filter, the heads, the value formula, and recall from likes and follows."""

from collections import defaultdict
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import spearmanr
from worlds import FIXED_POPULATION, batch_for, job, metrics, only, present, rate, scenarios, watch

from simulator.core.errors import InputError
from simulator.core.tables import Vacancies, reset
from simulator.kernels.adagrad import SUM_KEPT
from simulator.recommender.models.heads import Clicks, Heads, fit_heads, predict_heads, serving_heads
from simulator.recommender.stages.objective.value_formula import ValueFormula
from simulator.recommender.stages.roles import Predictions
from simulator.recommender.training.after_clicks import relative_watch
from simulator.world.behaviour.attraction import slate_enjoyment

ON = {"world.enjoyment.enabled": True}
HEADS = ON | {"system.rank.use": "multi_task"}
STILL = FIXED_POPULATION | {"world.turnover.enabled": False}


def check_the_filter(the_job, days):
    """Returns how many repeats there were beyond its reach."""
    seen, beyond = defaultdict(list), 0
    for page in watch(the_job)[1]:
        for user, recalled, slate in zip(
            page.user_ids, page.served.recalled, page.served.slates, strict=True
        ):
            in_reach = {item for item, day in seen[user][-512:] if page.requests.day - day < days}
            assert not in_reach & set(page.item_ids[present(recalled) + present(slate)])
            beyond += len({item for item, _ in seen[user]} & set(page.item_ids[present(slate)]))
            seen[user] += [(item, page.requests.day) for item in page.item_ids[present(slate)]]
    return beyond


@given(scenarios, st.integers(1, 3))
def test_the_seen_filter_misses_nothing_within_its_reach(scenario, days):
    check_the_filter(job(scenario | {"system.hide_seen_days": days}), days)


@pytest.mark.parametrize(("days", "size"), [(2, 5), (99, 60)])
def test_its_reach_ends_after_its_days_or_after_512_items(days, size):
    changes = STILL | {"system.hide_seen_days": days, "system.slate_size": size}
    assert check_the_filter(job(changes, users=5, items=900, days=8), days)


def test_a_filter_that_is_launched_knows_what_was_shown_before():
    table = metrics({"measure": ["repeats"], "arms.a.timeline.3.system.hide_seen_days": 7}, items=900, days=4)
    assert rate(table, "repeat_share", (2, 3)) > 0.1 and rate(table, "repeat_share", (3, 4)) == 0


def test_the_heads_serve_their_formula_and_step_down_its_gradient():
    rng, kinds, one = np.random.default_rng(0), np.float32([1, 0, 1]), np.zeros(1, np.int32)
    state = reset(Heads.blank(3, 16), Vacancies(one, one, 1, 1))
    for table in state:
        table[:, 0], table[:, 1] = 0.2 * rng.normal(size=table[:, 0].shape), 1e6 / SUM_KEPT
    features, length, labels = (
        np.float32(rng.normal(size=(1, 16))),
        np.float32([0.7]),
        np.float32([[1, 2.5, 0]]),
    )

    def logits(weights, items, users):
        terms = items[0] + features[0] @ weights[:16]
        return (
            terms[:3] + users[0, :3] + length * weights[16, :3] + weights[17, :3] + weights[18, :3] * terms[3]
        )

    def loss(*tables):
        z = logits(*tables)
        return (np.where(kinds, np.logaddexp(0, z), np.exp(z)) - labels[0] * z).sum()

    used = [0, 1, 2, -1]
    tables = [table[:, 0, used].astype(float) for table in state]
    serving = serving_heads(state, length, kinds, np.float32([3, 3, 3]))
    served = predict_heads(serving, np.int32([0, 1, 2]), one, one[None], features[None], np.float32([[0.5]]))
    z = logits(*tables)
    assert np.ravel(served) == pytest.approx(1.5 * np.where(kinds, expit(z), np.exp(z)), rel=1e-5)

    stepped = deepcopy(state)
    fit_heads(
        stepped,
        Clicks(one, one, features, np.ones((1, 3), np.float32), labels),
        length,
        kinds,
        1.0,
        1,
        SUM_KEPT,
    )
    sizes = np.full((19, 4), 0.3), np.array([[0.3, 0.3, 0.3, 0.7]]), np.ones((1, 4))
    sizes[0][17] = 1
    for table, after, size in zip(tables, stepped, sizes, strict=True):
        for place in np.ndindex(table.shape):
            before, own = loss(*tables), table[place]
            table[place] += 1e-6
            slope, table[place] = (loss(*tables) - before) / 1e-6, own
            assert (own - after[:, 0, used][place]) * 1e3 == pytest.approx(
                size[place] * slope, rel=0.01, abs=2e-3
            )


@pytest.fixture(scope="module")
def served():
    changes = HEADS | STILL | {"world.commerce.enabled": True, "system.training.publish_after_days": 0}
    found = defaultdict(list)

    def predict(simulation, requests, served):
        if requests.day < 12:
            return None
        recommender, world = simulation.recommender, simulation.world
        learner, batch = recommender.learners["rank"], recommender.batch(requests)
        model = learner.stage.prepare(learner.published, batch.view)
        return {
            **learner.stage.predict(model, served.slates, batch.features(served.slates), batch),
            "length": world.population.catalogue.seconds[served.slates],
            "truth": slate_enjoyment(world.scene, requests, served.slates),
        }

    for page in watch(job(changes, users=800, items=400, days=16), predict)[1]:
        for name, values in (page.seen or {}).items():
            after_click = values if name in ("length", "truth") else values / page.seen["click"]
            found[name] += list(after_click[page.feedback.clicks])
            found[f"real {name}"] += list(page.truth.signals.get(name, values)[page.feedback.clicks])
    return {name: np.array(values, float) for name, values in found.items()}


@pytest.mark.parametrize(
    "signal", ["watch", "finish", "like", "follow", "share", "comment", "dislike", "sale"]
)
def test_each_head_is_calibrated(served, signal):
    real = served[f"real {signal}"]
    assert served[signal].mean() == pytest.approx(
        real.mean(), abs=0.1 * real.mean() + 3 * real.std() / len(real) ** 0.5
    )


def test_rare_signals_learn_from_the_frequent_ones_what_is_enjoyed(served):
    """An item has had about one share, and fewer answers."""
    follows = {
        name: spearmanr(served[name], served["truth"]).statistic for name in ("share", "survey", "dislike")
    }
    assert min(follows["share"], follows["survey"], -follows["dislike"]) > 0.3


def test_watch_time_corrected_for_length_tells_of_enjoyment_and_not_of_length(served):
    def follows(prediction, what):
        return spearmanr(served[prediction], served[what]).statistic

    assert follows("watch", "length") > 0.8 and abs(follows("relative_watch", "length")) < 0.2
    assert follows("relative_watch", "truth") > max(0.6, follows("watch", "truth") + 0.2)
    assert relative_watch(
        np.float32([5, 10, 10, 100, 300]), np.float32([10, 10, 10, 400, 400])
    ) == pytest.approx([1 / 6, 2 / 3, 2 / 3, 1 / 4, 3 / 4])


def test_without_an_objective_it_serves_as_the_embedding_ranker_does():
    assert rate(metrics(HEADS), "enjoyment_per_user") == rate(metrics(ON), "enjoyment_per_user")


def test_the_value_formula_is_a_sum_or_a_product_of_powers():
    click, like, dislike = np.float32([[[0.2, 0.1, -np.inf]], [[0.1, 0.5, 1]], [[0.3, 0.01, 1]]])
    given = (
        Predictions(click=click, like=click * like, dislike=click * dislike),
        np.array([[4, 2, -1]]),
        None,
        None,
    )
    weights = {"click": 1, "like": 2, "dislike": -3}
    with np.errstate(invalid="ignore"):
        summed, multiplied = (
            ValueFormula(form=form, weights=weights).value(None, *given) for form in ("sum", "product")
        )
    assert summed == pytest.approx(np.float32([[0.2 * 0.3, 0.1 * 1.97, -np.inf]]), rel=1e-5)
    assert multiplied == pytest.approx(click * like**2 / dislike**3, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (HEADS | {"system.objective.weights": {"lik": 1}}, "did you mean 'like'"),
        (HEADS | {"system.objective.weights": {"like": 0}}, "are all 0"),
        (ON | {"system.objective.weights": {"like": 1}}, "does not predict; use `multi_task`"),
        (
            {"system.rank.use": "multi_task", "system.objective.weights": {"like": 1}},
            "needs `world.enjoyment.enabled",
        ),
    ],
)
def test_a_formula_that_cannot_work_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        job(changes | {"system.objective.use": "value_formula"})


def test_following_finds_the_newest_items_of_the_authors_followed():
    changes = ON | FIXED_POPULATION | {"world.reactions.follow": 0.5, "world.turnover.life_days": 5}
    changes["system.recall.channels"] = {"own": {"use": "following", "quota": 4}, "hot": {"use": "hot"}}
    followed, pages, found = defaultdict(set), [], []

    def check(simulation, requests, served):
        for page in pages[-1:]:
            for row, position in np.argwhere(page.feedback["follow"]):
                followed[page.requests.users[row]].add(page.authors[page.served.slates[row, position]])
        catalogue, hidden = (
            simulation.world.population.catalogue,
            simulation.recommender.batch(requests).hidden,
        )
        for user, items, own in zip(
            requests.users, simulation.recommender.rank(requests).finds[0].items, hidden, strict=True
        ):
            allowed = np.setdiff1d(
                np.flatnonzero(np.isin(catalogue.author, [*followed[user]]) & catalogue.live), own
            )
            assert set(present(items)) <= set(allowed)
            assert sorted(catalogue.birth_day[present(items)]) == sorted(catalogue.birth_day[allowed])[-4:]
            found.append(len(present(items)))

    watch(job(changes, items=400, days=5), check, pages)
    assert {0, 4} <= set(found)


def test_i2i_from_likes_finds_the_neighbours_of_the_last_like():
    channel = only("i2i", quota=1, triggers=1, neighbours=80, starts_from="likes")
    recommender, batch = batch_for(
        ON | STILL | channel | {"world.reactions.like": 0.3, "world.attraction.base": -2},
        users=100,
        items=400,
        days=4,
    )
    liked, content = batch.view.feature_states["liked"], batch.view.catalogue.content
    learner, users = recommender.learners["recall.only"], np.flatnonzero(liked.total)
    found = learner.stage.recall(learner.stage.prepare(learner.learning, batch.view), batch)
    assert len(users) > 10 and liked.total.sum() < batch.view.statistics.recent.total.sum() / 2
    for user in users:
        cosines = content @ content[liked.items[user, liked.total[user] - 1]]
        cosines[present(batch.hidden[user])] = -1
        assert found.items[user, 0] == cosines.argmax()
