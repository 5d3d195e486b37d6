import numpy as np
import pytest
from worlds import job, metrics, rate

from simulator.core.errors import Fault
from simulator.engine.simulation import Simulation


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_scores_that_overflow_stop_the_run():
    weights = {"item_format": 3e38, "item_freshness": 3e38, "item_log_seconds": -1e39}
    with pytest.raises(Fault, match=r"rank \(formula\) diverged on day 2"):
        metrics({"arms.a.timeline.2.system.rank": {"use": "formula", "weights": weights}})


@pytest.mark.parametrize("path", ["recall.two_tower", "prerank", "rank"])
def test_weights_that_overflow_in_training_are_never_served(path):
    """Adagrad bounds each step, so no setting gets there: the weights are put near the edge."""
    simulation = Simulation(job())
    simulation.run(0, 1)
    learner = simulation.recommender.learners[path]
    learner.learning.users[:, :16] = 1e30
    with pytest.raises(Fault, match=rf"{path} \({learner.stage.use}\) diverged on day 1"):
        simulation.run(1, 3)
    assert np.isfinite(learner.published.items).all()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rerank", ["dpp", "mmr", "rules", None])
@pytest.mark.parametrize("weight", [3e38, -3e38])
def test_an_infinite_score_stops_the_run_before_any_re_ranker_gets_it(rerank, weight):
    formula = {"use": "formula", "weights": {"item_log_price": weight}}
    with pytest.raises(Fault, match=r"rank \(formula\) diverged on day 0"):
        metrics({"system.rank": formula, "system.rerank": rerank and {"use": rerank}})


def test_large_weights_order_items_as_small_ones_do():
    def clicks(weight):
        weights = {"item_lift": 0, "item_conversion_lift": 0, "item_log_sales": 0, "item_freshness": weight}
        return metrics({"system.rank": {"use": "formula", "weights": weights}, "system.rerank": None}, days=1)

    assert rate(clicks(128), "regret") == pytest.approx(rate(clicks(16), "regret"), rel=1e-3)
