"""The oracle against the definitions, written out plainly."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import job, only, present, scenarios, watch

from simulator.kernels.recent_items import MEMORY
from simulator.world.behaviour.attraction import WEAKEST_PEAK


def attraction_of_all(world, requests, row):
    population, weights, user = world.population, world.settings.attraction, requests.users[row]
    users, items, catalogue = population.users, population.items, population.catalogue
    peak_weights = users.peak_weights[user, : users.peak_count[user]]
    strengths = WEAKEST_PEAK + (1 - WEAKEST_PEAK) * peak_weights / peak_weights.max()
    match = (items.vector @ users.peaks[user, : len(strengths)].T * strengths).max(axis=1)
    odds = (
        weights.base
        + population.topics.appeal[catalogue.topic]
        + weights.match * match
        + weights.quality * items.quality
        + users.taste[user] * catalogue.format
        + weights.freshness
        * np.exp(-(requests.day - items.made_day) / (weights.fresh_days * items.shelf_life))
    )
    commerce, search = world.settings.commerce, world.settings.search
    odds -= commerce.enabled * commerce.premium_aversion * users.thrift[user] * catalogue.premium
    if search.enabled and requests.queries[row].any():
        searcher = world.mechanisms["search"].users
        levels = np.digitize(items.vector @ searcher.intent[user], [0.5, 0.7, 0.8])
        odds -= search.penalty * searcher.strictness[user] * (3 - levels) / 3
    result = users.appetite[user, catalogue.topic] / (1 + np.exp(-odds))
    recent = population.recent
    for place in range(min(recent.total[user], MEMORY)):
        item, day = recent.items[user, place], recent.days[user, place]
        if requests.day - day < weights.repeat_after_days and catalogue.birth_day[item] <= day:
            result[item] = 0
    result[present(requests.earlier[row])] = 0
    return result


def value(world, attraction, slate, size):
    topics, keep = list(world.population.catalogue.topic[list(slate)]), world.settings.satiation.keep
    pulls = [
        attraction[item] * keep ** topics[:place].count(topics[place]) for place, item in enumerate(slate)
    ]
    return world.settings.clicks.click_chances(np.array(pulls + [0.0] * (size - len(pulls)))).sum()


def best_by_trying_all(world, attraction, items, size):
    return max(value(world, attraction, slate, size) for slate in permutations(items, min(size, len(items))))


def best_by_sorting(world, attraction, items, size):
    items, topic, worth = np.array(items, int), world.population.catalogue.topic, {}
    for group in (items[topic[items] == each] for each in set(topic[items])):
        for rank, item in enumerate(group[np.argsort(-attraction[group])]):
            worth[item] = (attraction[item] * world.settings.satiation.keep**rank, -rank)
    return value(world, attraction, sorted(worth, key=worth.get, reverse=True)[:size], size)


def check(the_job, best, rows=3):
    def expected(simulation, requests, served):
        world, size, found = simulation.world, served.slates.shape[1], []
        for row in range(min(len(requests.users), rows)):
            attraction = attraction_of_all(world, requests, row)
            sets = np.flatnonzero(world.population.catalogue.live), served.recalled[row], served.ranked[row]
            found.append(
                [best(world, attraction, present(items), size) for items in sets]
                + [
                    value(world, attraction, present(s), size)
                    for s in (served.ranked[row, :size], served.slates[row])
                ]
            )
        return found

    simulation, pages = watch(the_job, expected)
    for page in pages:
        assert np.column_stack(page.values)[:rows] == pytest.approx(np.array(page.seen), abs=2e-5)
    return simulation, pages


@given(scenarios, st.integers(1, 6), st.integers(1, 3))
def test_the_oracle_equals_trying_every_slate(scenario, items, size):
    check(
        job(scenario | {"world.items.count": items, "system.slate_size": size}, days=2), best_by_trying_all, 1
    )


@given(scenarios)
def test_the_oracle_equals_sorting_every_item(scenario):
    check(job(scenario, days=2), best_by_sorting)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"world.items.topic_noise": 0, "world.users.peak_noise": 0},
        {"world.items.topic_noise": 1},
        {"world.attraction.match": 15, "world.attraction.base": -15, "world.attraction.quality": 0},
        {"world.attraction.base": 5, "world.fatigue.per_click": 1},
        {"world.topics.count": 70, "system.slate_size": 40, "world.satiation.keep": 0},
        {"world.topics.count": 1, **only("random", quota=3)},
        {"world.commerce.enabled": True, "world.search.enabled": True},
        *({"world.dimensions": count, "world.search.enabled": True} for count in (2, 17, 64, 128)),
    ],
)
def test_bounds_rule_out_no_winner_in_a_large_catalogue(changes):
    assert check(job(changes, users=25, items=3000, days=2), best_by_sorting, 4)[1]


def test_each_of_the_four_regrets_equals_its_definition():
    changes = {"system.prerank.keep": 12, "system.placement.pin.use": "pinned", "world.ticks_per_day": 1}
    simulation, pages = check(job(changes, users=20, items=600), best_by_sorting, rows=20)
    live, recalled, preranked, ranked, shown = np.concatenate([page.seen for page in pages]).sum(axis=0)
    expected = {
        "regret_recall": live - recalled,
        "regret_prerank": recalled - preranked,
        "regret_rank": preranked - ranked,
        "regret_policy": ranked - shown,
        "regret": live - shown,
    }
    reported = pd.DataFrame(simulation.tables().metrics).groupby("metric").numerator.sum()
    assert reported[list(expected)].to_dict() == pytest.approx(expected, abs=1e-3)
    # Or one could stand in for another.
    assert np.diff(sorted([0, *expected.values()])).min() > 0.01
