from itertools import combinations

import numpy as np
import pytest

from simulator.analysis.unpredictability import pseudo_values


def figure(clicks):
    return np.mean([abs(a / a.sum() - b / b.sum()).sum() / 2 for a, b in combinations(clicks, 2)])


def test_pseudo_values_are_the_jackknifes_and_average_to_the_figure():
    clicks = np.random.default_rng(0).poisson(3, (5, 20))
    values = pseudo_values([np.arange(20)] * 5, list(clicks))
    assert values.mean() == pytest.approx(figure(clicks))
    assert values == pytest.approx(
        [5 * figure(clicks) - 4 * figure(np.delete(clicks, i, 0)) for i in range(5)]
    )


def test_items_are_matched_by_id_and_no_clicks_give_no_value():
    ids = [np.array([item]) for item in range(3)]
    assert pseudo_values(ids, [np.ones(1)] * 3) == pytest.approx(1)
    assert np.isnan(pseudo_values(ids, [np.ones(1), np.ones(1), np.zeros(1)])).all()
