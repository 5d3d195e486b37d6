from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import job

from simulator.core.errors import InputError
from simulator.core.registry import COMPONENTS
from simulator.world.behaviour.click_models import Cascade, DynamicBayesianNetwork, PositionCurve

shares = st.floats(0, 1)


@pytest.mark.parametrize("use", COMPONENTS["click model"])
def test_simulated_clicks_match_the_closed_form(use):
    model, rng = COMPONENTS["click model"][use](), np.random.default_rng(0)
    attraction = np.tile([0.3, 0.6, 0.0, 0.1, 0.9, 0.4], (200_000, 1))
    clicks = model.clicks(attraction, lambda purpose: rng.random(attraction.shape))
    assert clicks.mean(axis=0) == pytest.approx(model.click_chances(attraction[0]), abs=0.004)


@given(st.lists(shares, min_size=3, max_size=3), shares, shares)
def test_dbn_equals_a_sum_over_every_history(attraction, satisfied, persists):
    chances, wanted = [[a, satisfied, persists] for a in attraction], np.zeros(3)
    for history in product([0, 1], repeat=9):
        weight = np.where(history, np.ravel(chances), 1 - np.ravel(chances)).prod()
        for position, (drawn, content, goes_on) in enumerate(np.reshape(history, (3, 3))):
            wanted[position] += weight * drawn
            if (drawn and content) or not goes_on:
                break
    model = DynamicBayesianNetwork(satisfied=satisfied, persists=persists)
    assert model.click_chances(np.array(attraction)) == pytest.approx(wanted)


@given(st.lists(shares, min_size=1, max_size=8).map(np.array))
def test_cascade_clicks_once_unless_every_item_fails(attraction):
    assert Cascade().click_chances(attraction).sum() == pytest.approx(1 - (1 - attraction).prod())


def test_a_curves_last_value_holds_and_a_rising_one_is_refused():
    assert list(PositionCurve(attention=[1, "50%"]).click_chances(np.ones(4))) == [1, 0.5, 0.5, 0.5]
    with pytest.raises(InputError, match="rises at position 3"):
        job({"world.clicks": {"use": "position_curve", "attention": [1, 0.5, 0.6]}})
