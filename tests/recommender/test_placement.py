from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from worlds import FIXED_POPULATION, job, metrics, present, rate, watch

from simulator.core.errors import InputError

FIRST_PLACEMENT = 1 << 3
"""Its source bit, after those of the three default channels."""


def placing(**placements):
    return {"system.placement": placements}


def floor(**settings):
    return placing(floor={"use": "exposure_floor", **settings})


@given(
    st.integers(0, 1000),
    st.sampled_from([1, 2, 24]),
    st.integers(1, 12),
    st.booleans(),
    st.sampled_from([{}, {"random": {"use": "random_traffic", "share": 0.3}}, {"pin": {"use": "pinned"}}]),
)
def test_a_floor_that_traffic_can_meet_is_met_and_never_overshot(seed, ticks, owed, seek_fans, others):
    own = {"use": "exposure_floor", "exposures": owed, "within_days": 2, "seek_fans": seek_fans}
    changes = {"seed": seed, "world.ticks_per_day": ticks, "world.turnover.life_days": 8}
    simulation, pages = watch(job(placing(floor=own, **others) | changes, users=400, items=150))
    had = Counter()
    for page in pages:
        for slate, sources in zip(page.served.slates, page.served.sources, strict=True):
            assert all(had[item] < owed for item in page.item_ids[slate[sources == FIRST_PLACEMENT]])
            assert set(np.flatnonzero(sources == FIRST_PLACEMENT)) <= {2, 5, 8}
            had.update(page.item_ids[present(slate)])
    tables = simulation.tables()
    assert tables.items["exposures"][tables.items["days_live"] >= 2].min() >= owed
    table = pd.DataFrame(tables.metrics)
    assert (rate(table, "floor_shortfall"), rate(table, "floor_met")) == (0, 1)


@pytest.mark.parametrize(("paced", "least"), [(True, [2, 4, 6, 6]), (False, [6, 6, 6, 6])])
def test_pacing_spreads_delivery_and_leaves_a_day_to_spare(paced, least):
    changes = floor(exposures=6, within_days=4, paced=paced) | {"world.turnover.enabled": False}
    runs = (watch(job(changes, users=300, items=250, days=days))[0] for days in (1, 2, 3, 4))
    assert [min(run.tables().items["exposures"].min(), 6) for run in runs] == least


def test_a_capped_floor_keeps_to_its_share_and_reports_its_shortfall():
    changes = floor(exposures=50, within_days=3, max_share="5%") | {"world.turnover.enabled": False}
    tables = watch(job(changes))[0].tables()
    table, missing = pd.DataFrame(tables.metrics), np.maximum(50 - tables.items["exposures"], 0)
    assert table.query("metric == 'channel_share.floor'").value.between(0.045, 0.05).all()
    assert rate(table, "floor_shortfall") == pytest.approx(missing.mean() / 50) != 0
    assert rate(table, "floor_met") == pytest.approx((missing == 0).mean())


@pytest.mark.parametrize("include_live", [False, True])
def test_items_live_at_launch_are_owed_only_if_that_is_asked(include_live):
    changes = floor(enabled=False, include_live=include_live) | {"world.turnover.life_days": 5}
    launch = {"arms": {"a": {"timeline": {2: {"system.placement.floor.enabled": True}}}}}
    simulation, pages = watch(job(changes | launch, days=4))
    items = pd.DataFrame(simulation.tables().items).set_index("item_id")
    placed = np.concatenate([p.item_ids[p.served.slates[p.served.sources == FIRST_PLACEMENT]] for p in pages])
    assert (items.birth_day[placed].min() < 2) == include_live


def test_a_floors_poor_audience_is_not_held_against_its_items():
    def lift_of_the_neglected(adjusted):
        changes = floor(exposures=80, within_days=3, enabled=False) | {"world.turnover.enabled": False}
        changes["system.features.adjust_for_placement"] = adjusted
        changes["arms.a.timeline"] = {6: {"system.placement.floor.enabled": True}}
        simulation, pages = watch(job(changes, users=600, items=600, days=9))
        placed = np.concatenate(
            [page.served.slates[page.served.sources == FIRST_PLACEMENT] for page in pages]
        )
        view = simulation.recommender.view(35)
        return view.statistics.item_lift(view.feature_settings)[
            np.bincount(placed, minlength=600) > 50
        ].mean()

    assert lift_of_the_neglected(False) < -0.3 and abs(lift_of_the_neglected(True)) < 0.15


def test_seeking_fans_gets_more_clicks_from_the_same_floor():
    plain, seeking = (
        metrics(floor(exposures=80, within_days=16, seek_fans=each), users=1000, items=2000, days=8)
        for each in (False, True)
    )
    assert rate(seeking, "channel_ctr.floor") > 1.3 * rate(plain, "channel_ctr.floor")


@given(st.integers(0, 1000))
def test_random_traffic_is_uniform_over_the_eligible_items_at_every_position(seed):
    random = {"use": "random_traffic", "share": 0.5, "where": {"format": "long"}}
    world = {
        "seed": seed,
        "world.attraction.base": -15,
        "world.ticks_per_day": 1,
        "world.visits.max_per_day": 1,
    }
    simulation, pages = watch(job(placing(random=random) | world, users=2000, days=1))
    eligible = np.flatnonzero(simulation.world.population.catalogue.format > 0)
    first = [page.served for page in pages if page.requests.page == 0]
    slates = np.concatenate([served.slates[served.random] for served in first])
    assert len(slates) / sum(len(served.slates) for served in first) == pytest.approx(0.5, abs=0.05)
    assert np.isin(slates, eligible).all()
    for shown in (slates, slates[:, 0], slates[:, -1]):
        assert chisquare(np.bincount(shown.ravel(), minlength=80)[eligible]).pvalue > 1e-5


@pytest.mark.parametrize(
    ("settings", "weights"), [({"weight": 3}, (3, 1)), ({"weight": 0}, (0, 1)), ({"alone": True}, (1, 0))]
)
def test_the_random_log_is_weighted_left_out_or_used_alone(settings, weights):
    still = {
        "system.training.every_days": 9,
        "system.features.half_life_days": 1e6,
        "world.turnover.enabled": False,
    }
    changes = placing(random={"use": "random_traffic", "share": 0.5, **settings}) | still | FIXED_POPULATION
    simulation, pages = watch(job(changes))
    counted = 0
    for page, logged in zip(pages, simulation.recommender.log.pages(), strict=True):
        assert np.array_equal(logged.shown.weights, np.where(page.served.random, *weights))
        counted += page.feedback.clicks[logged.shown.weights > 0].sum()
    assert simulation.recommender.view(0).statistics.item[:, 0].sum() == pytest.approx(counted, rel=1e-4)


def test_a_log_of_no_weight_trains_no_click_model():
    recommender = watch(job(placing(random={"use": "random_traffic", "share": 1, "weight": 0})))[
        0
    ].recommender
    assert not recommender.learners["rank"].learning.users.any()


@given(
    st.sets(st.integers(1, 10), min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from([None, {"use": "dpp"}, {"use": "mmr"}, {"use": "rules"}]),
)
def test_pins_stay_in_place_whatever_else_acts(positions, before_rerank, rerank):
    pin = {"use": "pinned", "positions": sorted(positions), "items": 120, "before_rerank": before_rerank}
    changes = placing(
        pin=pin, floor={"use": "exposure_floor"}, random={"use": "random_traffic", "share": 0.3}
    )
    pages = watch(
        job(changes | {"system.rerank": rerank, "world.turnover.enabled": False}, items=300, days=2)
    )[1]
    slates, sources = (
        np.concatenate([getattr(p.served, name) for p in pages]) for name in ("slates", "sources")
    )
    assert ((sources == FIRST_PLACEMENT) == [slot + 1 in positions for slot in range(10)]).all()
    assert len(set(slates[sources == FIRST_PLACEMENT])) <= 120
    assert all(len(set(present(slate))) == 10 for slate in slates)


def test_a_pin_moves_the_funnels_items_down_in_order():
    for page in watch(job(placing(pin={"use": "pinned", "positions": [2, 5]}) | {"system.rerank": None}))[1]:
        for slate, sources, ranked in zip(
            page.served.slates, page.served.sources, page.served.ranked, strict=True
        ):
            rest, pins = present(slate[sources != FIRST_PLACEMENT]), slate[sources == FIRST_PLACEMENT]
            assert rest == [item for item in present(ranked) if item not in pins][: len(rest)]


def test_guaranteed_delivery_stops_at_its_daily_count():
    table = metrics(placing(pin={"use": "pinned", "items": 4, "daily_exposures": 5}), users=100)
    assert list(table.query("metric == 'channel_share.pin'").numerator) == [20, 20, 20]


@pytest.mark.parametrize(
    ("placements", "message"),
    [
        ({"pin": {"use": "pinned", "positions": [11]}}, "position 11 of a slate of 10"),
        ({"hot": {"use": "pinned"}}, "a channel's name too"),
        ({"a": {"use": "random_traffic"}, "b": {"use": "random_traffic"}}, "only one"),
        ({"f": {"use": "exposure_floor", "where": {"age_days": [0, 3]}}}, "through `within_days`"),
        ({"r": {"use": "random_traffic", "alone": True, "weight": 0}}, "nothing to learn from"),
        ({"r": {"use": "random_traffic", "where": {"topics": [20]}}}, "topics run from 0 to 19"),
    ],
)
def test_placements_that_cannot_work_are_refused(placements, message):
    with pytest.raises(InputError, match=message):
        job(placing(**placements))


@pytest.mark.parametrize("use", ["ucb", "thompson"])
def test_optimism_widens_coverage_and_does_nothing_at_no_strength(use):
    greedy, idle, keen = (
        metrics({"system.explore": each}, users=300, items=1500, days=8)
        for each in (None, {"use": use, "strength": 0}, {"use": use, "strength": 3})
    )
    pd.testing.assert_frame_equal(greedy, idle)
    assert rate(keen, "coverage", (2, 8)) > 1.1 * rate(greedy, "coverage", (2, 8))
