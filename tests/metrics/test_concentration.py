import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from worlds import NO_MODELS, metrics, only, rate

from simulator.metrics.concentration import rank_correlation
from simulator.world.measuring import gini

counts = (
    st.lists(st.integers(0, 6), min_size=2, max_size=30)
    .filter(lambda values: len(set(values)) > 1)
    .map(np.array)
)


@given(counts)
def test_gini_is_half_the_relative_mean_difference(amounts):
    assert gini(amounts) == pytest.approx(np.abs(amounts[:, None] - amounts).mean() / (2 * amounts.mean()))


@given(counts)
def test_rank_correlation_equals_scipys(amounts):
    other = np.sin(np.arange(len(amounts)))
    assert rank_correlation(amounts, other) == pytest.approx(spearmanr(amounts, other).statistic)


def test_items_that_got_nothing_count():
    table = metrics(only("random", where={"format": "long"}) | NO_MODELS, users=2000, items=400)
    assert 0.45 < rate(table, "exposure_gini") < 0.6
