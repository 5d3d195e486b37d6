from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.special import expit
from worlds import FIXED_POPULATION, job, metrics, rate, watch

from simulator.core.errors import InputError
from simulator.recommender.models.position import ADDED, FEATURE, IGNORE, IPW, MULTIPLIED, click_slopes

MODELS = {
    IGNORE: lambda z, f: expit(z),
    IPW: lambda z, f: expit(z),
    FEATURE: lambda z, f: expit(z + f),
    MULTIPLIED: lambda z, f: expit(z) * expit(f),
    ADDED: lambda z, f: expit(z) + expit(f),
}
slopes = njit(lambda treatment, z, f, propensity, click: click_slopes(treatment, z, f, propensity, click))


@given(st.sampled_from(list(MODELS)), st.floats(-5, -0.1), st.floats(-5, -0.1), st.sampled_from([0.0, 1.0]))
def test_gradients_match_finite_differences(treatment, z, f, click):
    propensity = 0.4 if treatment == IPW else 1.0

    def loss(z, f):
        chance, label = MODELS[treatment](z, f), click / propensity
        return -label * np.log(chance) - (1 - label) * np.log(1 - chance)

    wanted = (loss(z + 1e-6, f) - loss(z - 1e-6, f)) / 2e-6, (loss(z, f + 1e-6) - loss(z, f - 1e-6)) / 2e-6
    assert slopes(treatment, z, f, propensity, click) == pytest.approx(wanted, abs=1e-4)


def first_order(treatment, objective, n):
    """The ranker's order for the first requests of day 4, when n has just been changed."""
    changes = {"system.rank.position.treatment": treatment, "system.objective.use": objective}
    launch = {"arms": {"a": {"timeline": {4: {"system.rank.position.serve_at": n}}}}}
    pages = watch(job(changes | launch, users=150, items=200, days=5))[1]
    return next(page.served.ranked for page in pages if page.requests.day == 4)


@pytest.mark.parametrize(
    ("treatment", "steady", "moving"),
    [("multiplied", "bid_times_ctr", "weighted_sum"), ("added", "weighted_sum", "bid_times_ctr")],
)
def test_which_way_to_score_is_proof_against_the_choice_of_n(treatment, steady, moving):
    top = {objective: first_order(treatment, objective, 1) for objective in (steady, moving)}
    for n in range(2, 11):
        assert np.array_equal(first_order(treatment, steady, n), top[steady])
        assert (first_order(treatment, moving, n) != top[moving]).any()


@cache
def curves(share=0.0, **position):
    changes = {"system.rank.position": position, "measure": ["position"], **FIXED_POPULATION}
    changes["system.placement.random"] = {"use": "random_traffic", "share": share}
    table = metrics(changes, users=3000 if share else 1000, items=1000, days=30 if share else 16)
    return {
        name: np.array([rate(table, f"position_{name}.{at}", (10, 30)) for at in range(1, 11)])
        for name in ("logged", "learned", "true", "shift_bid", "shift_sum")
    }


def test_with_random_traffic_the_free_curve_is_learned_within_5_percent():
    found = curves(0.2, treatment="multiplied")
    assert found["learned"] == pytest.approx(found["true"], rel=0.05)
    assert found["shift_bid"].max() < 1e-4 < 0.1 < found["shift_sum"][-1]


def test_the_logged_curve_falls_too_fast_and_without_c_the_learned_one_is_too_flat():
    with_c, without = (
        curves(treatment="multiplied", curve=c) for c in ("exponential", "exponential_without_c")
    )
    assert (with_c["logged"][1:] < with_c["true"][1:]).all()
    errors = [np.abs(each["learned"] - each["true"]).max() for each in (with_c, without)]
    assert errors[0] < errors[1] / 4
    assert without["learned"][-1] >= 0.5 > 3 * without["true"][-1]


def test_a_penalty_flattens_the_position_feature():
    assert curves(penalty=0.1)["learned"][-1] > 2 * curves()["learned"][-1]


def test_given_propensities_are_used_and_a_setting_without_effect_is_refused():
    assert curves(treatment="ipw", propensities=(1, 0.5))["learned"] == pytest.approx([1] + [0.5] * 9)
    with pytest.raises(InputError, match="no effect with treatment 'ignore'"):
        job({"system.rank.position": {"treatment": "ignore", "penalty": 1}})
