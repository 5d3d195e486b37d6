from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.metrics import roc_auc_score
from worlds import job, metrics, present, rate, scenarios, watch

from simulator.core.recent import MEMORY
from simulator.metrics.definitions import MEASURES

RANDOM_SLICE = {"system.placement.random": {"use": "random_traffic", "share": 0.3}}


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
        set(population.recent.items[user, : min(population.recent.clicks[user], MEMORY)])
        for user in range(60)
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


def test_auc_equals_scikit_learns_on_each_slice():
    simulation, pages = watch(job(RANDOM_SLICE | {"measure": ["ranker"]}, users=200, items=200))
    table, last = (
        pd.DataFrame(simulation.tables().metrics),
        [page for page in pages if page.requests.day == 2],
    )
    scores, random = (
        np.concatenate([getattr(p.served, name) for p in last]) for name in ("scores", "random")
    )
    clicks = np.concatenate([page.feedback.clicks for page in last])
    for metric, rows in (("ranker_auc", ~random), ("ranker_auc_random", random)):
        assert rate(table, metric, (2, 3)) == pytest.approx(
            roc_auc_score(clicks[rows].ravel(), scores[rows].ravel())
        )


def test_a_trained_ranker_is_calibrated_on_its_own_traffic():
    table = metrics({"measure": ["ranker"]}, users=500, items=500, days=14)
    assert rate(table, "ranker_calibration", (7, 14)) == pytest.approx(1, abs=0.08)


def test_item_days_add_up_to_the_items_totals():
    tables = watch(job({"measure": ["item_days"], "world.turnover.life_days": 3}))[0].tables()
    totals = pd.DataFrame(tables.item_days).groupby("item_id")[["exposures", "clicks"]].sum()
    items = pd.DataFrame(tables.items).set_index("item_id").query("exposures > 0")
    pd.testing.assert_frame_equal(totals, items[["exposures", "clicks"]])
