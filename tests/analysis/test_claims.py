import math

import numpy as np
import pytest
from scipy import stats

from simulator.analysis.claims import claims_table, judge_all

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BASE = np.array([100.0, 104, 96, 100])
NOISE = np.array([0.5, -0.5, 0.5, -0.5])


@pytest.fixture
def judge(make_run):
    def judge_one(arms, **claim):
        claim = {"say": "s", "metric": "clicks", "arm": "b", "expect": "higher", **claim}
        run = make_run({arm: np.reshape(values, (-1, 1)) for arm, values in arms.items()}, claims=[claim])
        return judge_all(run)[0]

    return judge_one


@pytest.mark.parametrize(
    ("shift", "expect", "within", "verdict"),
    [
        (5, "higher", None, "holds"),
        (-5, "higher", None, "fails"),
        (0.3, "higher", None, "inconclusive"),
        (-5, "lower", None, "holds"),
        (5, "lower", None, "fails"),
        (0, "same", "2%", "holds"),
        (5, "same", "2%", "fails"),
        (-5, "same", "2%", "fails"),
        (2, "same", "2%", "inconclusive"),
        (5, "not_lower", "2%", "holds"),
        (-0.5, "not_lower", "2%", "holds"),
        (-5, "not_lower", "2%", "fails"),
        (-5, "not_higher", "2%", "holds"),
        (5, "not_higher", 2, "fails"),
        (5, "not_higher", 10, "holds"),
    ],
)
def test_verdicts(judge, shift, expect, within, verdict):
    assert judge({"a": BASE, "b": BASE + shift + NOISE}, expect=expect, within=within).verdict == verdict


def test_identical_arms_are_the_same_and_not_higher(judge):
    arms = {"a": BASE, "b": BASE}
    assert judge(arms).verdict == "fails"
    assert judge(arms, expect="same", within=0).verdict == "holds"


def test_identical_arms_are_the_same_however_noisy_their_level(judge):
    assert judge({"a": [1, 9], "b": [1, 9]}, expect="same", within="1%").verdict == "holds"


def test_a_relative_margin_is_a_share_of_the_baselines_size(judge):
    assert judge({"a": -BASE, "b": -BASE - 1}, expect="not_lower", within="2%").verdict == "holds"
    assert judge({"a": 0 * BASE, "b": BASE}, expect="same", within="2%").verdict == "fails"


def test_replicates_needed_is_the_fewest_that_would_settle_it(judge):
    judged = judge({"a": BASE, "b": BASE + 0.3 + NOISE})

    def reach(count):
        return stats.t.ppf(0.975, count - 1) * NOISE.std(ddof=1) / math.sqrt(count)

    assert reach(judged.replicates_needed) < 0.3 < reach(judged.replicates_needed - 1)
    assert f"about {judged.replicates_needed} replicates" in judged.finding


@pytest.mark.parametrize(
    ("arms", "reason"),
    [
        ({"a": [1], "b": [9]}, "One replicate gives no verdict"),
        ({"a": [1, 2], "b": [9, math.nan]}, "Only 1 of 2 replicates had data"),
        ({"a": [1, 2], "b": [math.nan, math.nan]}, "no data"),
    ],
)
def test_too_little_data_gives_no_verdict(judge, arms, reason):
    judged = judge(arms)
    assert judged.verdict == "inconclusive"
    assert reason in judged.finding
    assert "nan" not in judged.finding


def test_minus_tests_the_difference_of_gaps(judge):
    arms = {"a": BASE, "b": BASE + 10 + NOISE, "c": BASE, "d": BASE + 2}
    judged = judge(arms, minus={"arm": "d", "versus": "c"})
    assert judged.verdict == "holds"
    assert [e.difference.mean for e in (judged.gap, judged.control_gap, judged.effect)] == [10, 2, 8]
    assert judged.effect.relative.mean == pytest.approx(0.08)
    assert "80% of the gap" in judged.finding
    row = claims_table([judged]).iloc[0]
    assert row[["verdict", "versus", "minus_arm", "difference", "explained"]].tolist() == [
        "holds",
        "a",
        "d",
        8,
        0.8,
    ]


def test_no_share_is_given_of_a_gap_that_may_be_zero(judge):
    arms = {"a": BASE, "b": BASE + 0.1 + NOISE, "c": BASE, "d": BASE - 5}
    assert judge(arms, minus={"arm": "d", "versus": "c"}).explained is None


def test_the_finding_has_the_numbers(judge):
    assert judge({"a": BASE, "b": 1.1 * BASE}).finding == (
        "Clicks on day 0: 110 in b against 100 in a, a gap of +10.0% (95% interval +10.0% to +10.0%)."
    )
