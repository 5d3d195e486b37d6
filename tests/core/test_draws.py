import numpy as np
from scipy.stats import kstest

from simulator.core.draws import Draws

IDS = np.arange(20_000)


def test_a_draw_depends_on_its_entity_and_not_on_its_row():
    draws = Draws(1, 0)
    assert np.array_equal(draws.uniform("x", IDS[::-7], 3), draws.uniform("x", IDS, 3)[::-7])


def test_draws_follow_their_distributions():
    assert kstest(Draws(1, 0).uniform("x", IDS), "uniform").pvalue > 0.001
    assert kstest(Draws(1, 0).normals("x", IDS, 3).ravel(), "norm").pvalue > 0.001


def test_every_part_of_the_key_gives_independent_draws():
    series = [
        *Draws(1, 0).uniforms("x", IDS, 2, 0).T,
        Draws(2, 0).uniform("x", IDS, 0),
        Draws(1, 1).uniform("x", IDS, 0),
        Draws(1, 0).uniform("y", IDS, 0),
        Draws(1, 0).uniform("x", IDS + 1, 0),
        Draws(1, 0).uniform("x", IDS, 1),
    ]
    assert np.abs(np.corrcoef(series) - np.eye(len(series))).max() < 0.03
