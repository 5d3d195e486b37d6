"""The CTR that is expected of a position, against which items' and users' clicks are counted."""

import numpy as np
import pytest
from worlds import FIXED_POPULATION, job, watch

STILL = FIXED_POPULATION | {"system.features.half_life_days": 1e6, "world.turnover.enabled": False}
RANDOM = {"use": "random_traffic", "share": "50%"}


def view_after(changes, days=6):
    simulation, pages = watch(job(STILL | changes, users=150, items=300, days=days))
    return simulation.recommender.view(0), pages


@pytest.mark.parametrize("by_placement", [True, False])
@pytest.mark.parametrize("random", [{"alone": True}, {"share": 1}])
def test_users_are_expected_to_click_as_the_traffic_does_whatever_the_models_learn_from(random, by_placement):
    changes = {
        "system.placement.random": RANDOM | random,
        "system.features.adjust_for_placement": by_placement,
    }
    view, pages = view_after(changes | {"world.attraction.base": -3})
    shown, clicks = (
        np.concatenate(part)
        for part in zip(*((page.served.slates >= 0, page.feedback.clicks) for page in pages), strict=True)
    )
    funnel = ~np.concatenate([page.served.random for page in pages])

    def ctr_so_far(rows, prior):
        hits, seen = (np.cumsum(each * rows, axis=0) - each * rows for each in (clicks, shown))
        return (hits + 20 * prior) / (seen + 20)

    overall = ctr_so_far(1, 0.05)
    wanted = ((ctr_so_far(funnel[:, None], overall) if by_placement else overall) * shown).sum()
    assert wanted > 1.5 * 0.05 * shown.sum()
    assert view.statistics.user_format[..., 1].sum() == pytest.approx(wanted, rel=1e-3)


def test_launching_a_channel_hands_no_placement_anothers_counts():
    pins = {"system.placement": {"top": {"use": "pinned"}, "low": {"use": "pinned", "positions": [9]}}}
    view, pages = view_after(pins | {"arms.a.timeline.2.system.recall.channels.new.use": "fresh"}, days=4)
    exposures, requests = view.statistics.position[:, :10, 1], sum(len(page.user_ids) for page in pages)
    single = sorted((int(row.argmax()), row.sum()) for row in exposures if np.count_nonzero(row) == 1)
    assert [position for position, _ in single] == [0, 8]
    assert [count for _, count in single] == pytest.approx([requests] * 2, rel=0.02)


def test_a_request_that_is_kept_out_does_not_count_for_the_shops_items():
    shop = {"world.commerce.enabled": True, "system.rank.use": "logistic"}
    view, pages = view_after(shop | {"system.placement.random": RANDOM | {"weight": 0}}, days=2)
    taught = sum(page.feedback.clicks[~page.served.random].sum() for page in pages)
    assert view.feature_states["shop"].sales[:, 1].sum() == pytest.approx(taught, rel=1e-3)
