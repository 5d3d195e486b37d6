"""How much items differ, read from clicks that a recommender has already steered."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from simulator.core.arrays import Doubles, Longs

_ROUNDS = 4


def item_spread(clicks: Doubles, expected: Doubles, groups: Longs) -> float:
    """√(variance + 2 × lead), in log CTR. `expected` is what an average item gets in those positions.

    Under random traffic, quality shows as variance between the items of a group. A recommender shows a good
    item to ever less suited users, which flattens that variance; quality then shows as the lead of the
    traffic's CTR over the typical item's. Both come from a negative binomial model, which allows for noise.
    """
    typical, shape = expected * clicks.sum() / expected.sum(), 5.0

    def misfit(log_shape: float) -> float:
        shape = np.exp(log_shape)
        ways = gammaln(clicks + shape) - gammaln(shape) + shape * log_shape
        return float(((clicks + shape) * np.log(shape + typical) - ways).sum())

    for _ in range(_ROUNDS):
        for _ in range(_ROUNDS):
            weights = 1 / (shape + typical)
            seen, due = (np.bincount(groups, amounts * weights) + 1e-9 for amounts in (clicks, typical))
            typical = typical * (seen / due)[groups]
        shape = float(np.exp(minimize_scalar(misfit, bounds=(-3, 8), method="bounded").x))
    lead = np.log(clicks.sum() / typical.sum()) if clicks.any() else 0
    return float(np.sqrt(1 / shape + 2 * max(lead, 0)))
