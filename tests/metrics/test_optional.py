from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss, ndcg_score, roc_auc_score
from worlds import job, metrics, present, rate, scenarios, watch

from simulator.core.batches import Candidates
from simulator.kernels.recent_items import MEMORY
from simulator.metrics.accuracy import Accuracy
from simulator.metrics.definitions import MEASURES
from simulator.metrics.funnel import agreement
from simulator.world.measuring import Traffic


@given(scenarios)
def test_measuring_more_changes_no_other_number(scenario):
    plain, full = metrics(scenario), metrics(scenario | {"measure": list(MEASURES)})
    assert len(full) > len(plain)
    pd.testing.assert_frame_equal(full[full.metric.isin(plain.metric)].reset_index(drop=True), plain)


def test_diversity_and_gems_follow_their_definitions():
    simulation, pages = watch(job({"measure": ["diversity"]}, users=60, days=1))
    tables, population = simulation.tables(), simulation.world.population
    table, users, topic = pd.DataFrame(tables.metrics), population.users, population.catalogue.topic
    shown = [
        (u, present(s))
        for page in pages
        for u, s in zip(page.requests.users, page.served.slates, strict=True)
    ]
    vectors = population.items.vector
    clicked = [
        set(population.recent.items[user, : min(population.recent.total[user], MEMORY)]) for user in range(60)
    ]
    order = np.argsort(users.peak_topics[:, 0], kind="stable")
    alike = [
        (clicked[a], clicked[b])
        for a, b in pairwise(order)
        if users.peak_topics[a, 0] == users.peak_topics[b, 0]
    ]
    exposures = tables.items["exposures"]
    wanted = {
        "slate_diversity": np.mean(
            [1 - vectors[a] @ vectors[b] for _, slate in shown for a, b in permutations(slate, 2)]
        ),
        "slate_topics": np.mean([len(set(topic[slate])) for _, slate in shown]),
        "peaks_served": np.mean(
            [peak in topic[s] for u, s in shown for peak in users.peak_topics[u, : users.peak_count[u]]]
        ),
        "interest_breadth": np.mean(1 / (users.peak_weights**2).sum(axis=1)),
        "homogenisation": sum(len(a & b) for a, b in alike) / sum(len(a | b) for a, b in alike),
        "coverage": np.mean(exposures > 0),
        "buried_gems": np.mean(exposures[np.argsort(tables.items["quality"])[-8:]] < exposures.mean()),
    }
    assert {metric: rate(table, metric) for metric in wanted} == pytest.approx(wanted, rel=1e-4)


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 10**6]))
def test_auc_log_loss_and_gauc_equal_scikit_learns_ties_included(seed, levels):
    rng = np.random.default_rng(seed)
    users, slates = rng.integers(0, 25, 60, np.int32), np.zeros((60, 4), np.int32)
    chances = (rng.integers(0, levels + 1, (60, 4)) / levels).astype(np.float32)
    clicks, random = rng.random((60, 4)) < 0.1 + 0.4 * chances, np.arange(60) < 25
    extras = {"chances": chances, "chances_on_top": chances}
    traffic = Traffic(users, slates, slates, chances, random, {"click": clicks}, extras)
    counts = Accuracy().count(traffic, None)
    read = {name: amount / (per or 1) for name, amount, per in Accuracy().read(counts, None)}

    for suffix, rows in (("", ~random), ("_random", random)):
        y, p, user = clicks[rows].ravel(), chances[rows].ravel(), users[rows].repeat(4)
        mixed = [user == each for each in set(user) if len(set(y[user == each])) == 2]
        aucs = [roc_auc_score(y[own], p[own]) for own in mixed]
        wanted = {
            "auc": roc_auc_score(y, p),
            "log_loss": log_loss(y, p),
            "calibration": p.sum() / y.sum(),
            "gauc": np.average(aucs, weights=[own.sum() for own in mixed]),
            "gauc_clicks": np.average(aucs, weights=[y[own].sum() for own in mixed]),
            "gauc_left_out": len(set(user)) - len(mixed),
        }
        assert {name: read[f"ranker_{name}{suffix}"] for name in wanted} == pytest.approx(wanted, rel=1e-5)


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 10**6]), st.integers(2, 30), st.integers(1, 12))
def test_ndcg_equals_scikit_learns_ties_included(seed, levels, count, size):
    rng = np.random.default_rng(seed)
    scores, best = rng.integers(0, levels, count).astype(np.float32), rng.permutation(count)[:size]
    gains, top = np.zeros(count), np.full((1, size), -1, np.int32)
    gains[best], top[0, : len(best)] = size - np.arange(len(best)), best
    [[ndcg, overlap, _]] = agreement(Candidates(np.arange(count, dtype=np.int32)[None], scores[None]), top)
    assert ndcg == pytest.approx(ndcg_score([gains], [scores], k=size))
    if len(set(scores)) == count:
        assert overlap == pytest.approx(np.isin(best, np.argsort(-scores)[:size]).mean())


def test_stage_measures_follow_the_funnel():
    table = metrics({"measure": ["stages"], "system.rerank": None}, users=200, items=600, days=8)
    # Now and then two scores tie, and share their ranks.
    assert min(rate(table, "overlap_rank"), rate(table, "ndcg_rank")) > 0.9999
    assert 0 < rate(table, "ndcg_recall", (5, 8)) < rate(table, "ndcg_prerank", (5, 8)) < 1
    counts = [rate(table, f"candidates_{stage}") for stage in ("recalled", "ranked", "shown")]
    assert 100 < counts[0] < 160 and counts[1:] == [60, 10]


def test_a_trained_ranker_is_calibrated_on_its_own_traffic():
    table = metrics({"measure": ["ranker"]}, users=500, items=500, days=14)
    assert rate(table, "ranker_calibration", (7, 14)) == pytest.approx(1, abs=0.08)


def test_item_days_add_up_to_the_items_totals():
    tables = watch(job({"measure": ["item_days"], "world.turnover.life_days": 3}))[0].tables()
    totals = pd.DataFrame(tables.item_days).groupby("item_id")[["exposures", "clicks"]].sum()
    items = pd.DataFrame(tables.items).set_index("item_id").query("exposures > 0")
    pd.testing.assert_frame_equal(totals, items[["exposures", "clicks"]])
