import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from simulator.analysis.paired import Interval, daily_band, mean_interval, paired_effect, window_values
from simulator.analysis.summary import summary_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
pairs = st.lists(st.tuples(st.integers(900, 1200), st.integers(900, 1000)), min_size=3, max_size=12)


@given(pairs)
def test_difference_is_scipys_paired_t_interval(rows):
    values, baseline = np.array(rows, dtype=float).T
    assume(np.ptp(values - baseline) > 0)
    difference = paired_effect(values, baseline).difference
    expected = stats.ttest_rel(values, baseline).confidence_interval()
    assert (difference.low, difference.high) == pytest.approx(tuple(expected))


@given(pairs)
def test_relative_bounds_are_where_the_t_test_turns(rows):
    values, baseline = np.array(rows, dtype=float).T
    assume(np.ptp(values / baseline) > 1e-6)
    relative = paired_effect(values, baseline).relative
    assert relative.low < relative.mean < relative.high
    for bound in (relative.low, relative.high):
        assert stats.ttest_rel(values, (1 + bound) * baseline).pvalue == pytest.approx(0.05)


def test_intervals_cover_a_known_effect():
    random = np.random.default_rng(1)
    covered = 0
    for _ in range(1000):
        world = random.normal(10, 1, 6)
        relative = paired_effect(1.1 * world + random.normal(0, 0.2, 6), world).relative
        covered += relative.low <= 0.1 <= relative.high
    assert 930 <= covered <= 970


def test_degenerate_replicates():
    assert mean_interval([2, 2, 2]) == Interval(2, 2, 2)
    assert mean_interval([2, math.nan]).mean == 2
    assert not mean_interval([2, math.nan]).bounded
    assert math.isnan(mean_interval([]).mean)
    assert paired_effect([3, 5, 100], [1, 3, math.nan]).difference == Interval(2, 2, 2)


def test_relative_effect_with_awkward_baselines():
    assert math.isnan(paired_effect([1, 2], [0, 0]).relative.mean)
    assert paired_effect([-1, -1], [-2, -2]).relative == Interval(0.5, 0.5, 0.5)
    assert not paired_effect([2, 3, 4], [-1, 0.5, 1]).relative.bounded


def test_a_rate_is_a_ratio_of_sums(make_run):
    run = make_run({"a": ([[1, 90, 0], [0, 0, 0]], [[10, 100, 0], [0, 0, 0]])}, "ctr")
    np.testing.assert_allclose(window_values(run, "a", "ctr"), [91 / 110, np.nan])
    np.testing.assert_allclose(window_values(run, "a", "ctr", days=(0, 1)), [0.1, np.nan])


def test_a_count_is_a_mean_of_days(make_run):
    run = make_run({"a": [[1, 2, 6], [3, 4, 8]]})
    assert window_values(run, "a", "clicks", days=(1, 3)).tolist() == [4, 6]
    assert np.isnan(window_values(run, "a", "absent")).all()


def test_daily_band_accumulates_within_replicates(make_run):
    band = daily_band(make_run({"a": [[1, 3], [3, 1]]}), "a", "clicks", cumulative=True)
    assert band["mean"].tolist() == [2, 4]
    assert band["high"].tolist() == pytest.approx([2 + stats.t.ppf(0.975, 1), 4])


def test_summary_compares_with_the_first_arm(make_run):
    table = summary_table(make_run({"b": [[10], [20]], "a": [[12], [22]]})).set_index("arm")
    assert table.loc["b", "value"] == 15
    assert table.loc["a", ["versus", "value", "baseline", "difference"]].tolist() == ["b", 17, 15, 2]
