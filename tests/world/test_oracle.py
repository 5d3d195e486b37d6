"""The oracle against the definitions, written out plainly."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from worlds import LIFELIKE, job, only, present, scenarios, watch

from simulator.kernels.recent_items import MEMORY
from simulator.world.behaviour.attraction import WEAKEST_PEAK


def groups_of(world):
    hidden = world.mechanisms.get("hidden_groups")
    if not hidden:
        return world.population.catalogue.topic, world.population.users.appetite
    vectors = world.population.items.vector[:, : world.settings.dimensions]
    return (vectors @ hidden.centres.T).argmax(axis=1), hidden.state.appetite


def attraction_and_enjoyment(world, requests, row, earlier_pages):
    population, settings, user = world.population, world.settings, requests.users[row]
    users, items, catalogue, weights = (
        population.users,
        population.items,
        population.catalogue,
        settings.attraction,
    )
    peak_weights = users.peak_weights[user, : users.peak_count[user]]
    strengths = WEAKEST_PEAK + (1 - WEAKEST_PEAK) * peak_weights / peak_weights.max()
    match = weights.match * (items.vector @ users.peaks[user, : len(strengths)].T * strengths).max(axis=1)
    odds = (
        weights.base
        + population.topics.appeal[catalogue.topic]
        + match
        + weights.quality * items.quality
        + users.taste[user] * catalogue.format
        + weights.freshness
        * np.exp(-(requests.day - items.made_day) / (weights.fresh_days * items.shelf_life))
    )
    odds -= (
        settings.commerce.enabled
        * settings.commerce.premium_aversion
        * users.thrift[user]
        * catalogue.premium
    )
    if settings.search.enabled and requests.queries[row].any():
        searcher = world.mechanisms["search"].users
        levels = np.digitize(items.vector @ searcher.intent[user], [0.5, 0.7, 0.8])
        odds -= settings.search.penalty * searcher.strictness[user] * (3 - levels) / 3

    slot_of, passes, followed = dict(zip(catalogue.id, range(len(odds)), strict=True)), [], []
    counts = np.zeros(len(odds))
    for page in earlier_pages:
        shown, day = page.served.slates >= 0, page.requests.day
        ids, own = (
            page.item_ids[page.served.slates],
            shown & (page.user_ids == population.audience.id[user])[:, None],
        )
        passes += [(item, day) for item in ids[own & ~page.feedback.clicks]]
        followed += [
            (author, day)
            for author in page.authors[page.served.slates][own & page.feedback.get("follow", False)]
        ]
        for item in ids[page.feedback.clicks] if day < requests.day else ():
            counts[slot_of.get(item, [])] += 1
    for item, day in passes[-512:] if settings.repeats.enabled else ():
        odds[slot_of.get(item, [])] -= settings.repeats.penalty * (requests.day - day < settings.repeats.days)
    for author, day in followed:
        odds += settings.following.bonus * ((catalogue.author == author) & (items.made_day > day))
    if settings.social_proof.enabled and catalogue.live.any():
        odds += settings.social_proof.weight * (np.log1p(counts) - np.log1p(counts[catalogue.live]).mean())
    if settings.trends.enabled and catalogue.live.any():
        heat = world.mechanisms["trends"].heat[catalogue.topic]
        odds += heat - heat[catalogue.live].mean()
    enjoyment = None
    if settings.enjoyment.enabled:
        bait, own = world.mechanisms["enjoyment"].bait, settings.enjoyment
        odds += bait
        enjoyment = expit(
            own.base + own.match * match + own.quality * items.quality - settings.bait.disappointment * bait
        )

    group, appetite = groups_of(world)
    result, recent = appetite[user, group] * expit(odds), population.recent
    for place in range(min(recent.total[user], MEMORY)):
        item, day = recent.items[user, place], recent.days[user, place]
        if requests.day - day < weights.repeat_after_days and catalogue.birth_day[item] <= day:
            result[item] = 0
    result[present(requests.earlier[row])] = 0
    if settings.feed.enabled:
        result *= settings.feed.keep ** requests.earlier.shape[1]
    return result, enjoyment


def value(world, attraction, slate, size):
    groups, keep = list(world.groups[list(slate)]), world.settings.satiation.keep
    pulls = [
        attraction[item] * keep ** groups[:place].count(groups[place]) for place, item in enumerate(slate)
    ]
    pulls = np.array(pulls + [0.0] * (size - len(pulls)))
    if world.settings.feed.enabled:
        return pulls @ world.settings.feed.keep ** np.arange(size)
    return world.settings.clicks.click_chances(pulls).sum()


def best_by_trying_all(world, attraction, items, size):
    return max(value(world, attraction, slate, size) for slate in permutations(items, min(size, len(items))))


def best_by_sorting(world, attraction, items, size):
    items, topic, worth = np.array(items, int), world.groups, {}
    for group in (items[topic[items] == each] for each in set(topic[items])):
        for rank, item in enumerate(group[np.argsort(-attraction[group])]):
            worth[item] = (attraction[item] * world.settings.satiation.keep**rank, -rank)
    return value(world, attraction, sorted(worth, key=worth.get, reverse=True)[:size], size)


def check(the_job, best, rows=3):
    """Each page's `seen` is, by request, the five values in clicks, and then those in enjoyment."""
    pages = []

    def expected(simulation, requests, served):
        world, size, found = simulation.world, served.slates.shape[1], []
        world.groups = groups_of(world)[0]
        for row in range(min(len(requests.users), rows)):
            attraction, enjoyment = attraction_and_enjoyment(world, requests, row, pages)
            sets = np.flatnonzero(world.population.catalogue.live), served.recalled[row], served.ranked[row]
            has_both = enjoyment is not None and (
                world.settings.feed.enabled or world.settings.clicks.use.startswith("position")
            )
            found.append([])
            for worth in (attraction, attraction * enjoyment) if has_both else (attraction,):
                found[-1] += [best(world, worth, present(items), size) for items in sets]
                found[-1] += [
                    value(world, worth, present(s), size)
                    for s in (served.ranked[row, :size], served.slates[row])
                ]
        return found

    simulation, _ = watch(replace(the_job, measure=("enjoyment_regret",)), expected, pages)
    for page in pages:
        values = np.column_stack([*page.values, *(page.truth.enjoyment_values or ())])
        assert values[:rows] == pytest.approx(np.array(page.seen), abs=2e-5)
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
        LIFELIKE | {"world.reactions.follow": 0.9, "world.following.bonus": 4, "world.turnover.life_days": 2},
        LIFELIKE | {"world.feed.enabled": True, "world.repeats.penalty": 3, "world.hidden_groups.noise": 2},
        *({"world.dimensions": count, "world.search.enabled": True} for count in (2, 17, 64, 128)),
    ],
)
def test_bounds_rule_out_no_winner_in_a_large_catalogue(changes):
    assert check(job(changes, users=25, items=3000, days=3), best_by_sorting, 4)[1]


@pytest.mark.parametrize(("prefix", "first"), [("", 0), ("enjoyment_", 5)])
def test_each_of_the_four_regrets_equals_its_definition(prefix, first):
    changes = {
        "system.prerank.keep": 12,
        "system.placement.pin.use": "pinned",
        "world.ticks_per_day": 1,
        "world.visits.max_per_day": 1,
    }
    simulation, pages = check(job(changes | LIFELIKE, users=20, items=600), best_by_sorting, rows=20)
    live, recalled, preranked, ranked, shown = np.concatenate([page.seen for page in pages]).sum(axis=0)[
        first : first + 5
    ]
    expected = {
        "regret_recall": live - recalled,
        "regret_prerank": recalled - preranked,
        "regret_rank": preranked - ranked,
        "regret_policy": ranked - shown,
        "regret": live - shown,
    }
    reported = pd.DataFrame(simulation.tables().metrics).groupby("metric").numerator.sum()
    assert {name: reported[prefix + name] for name in expected} == pytest.approx(expected, abs=1e-3)
    # Or one could stand in for another.
    assert np.diff(sorted([0, *expected.values()])).min() > 0.01
