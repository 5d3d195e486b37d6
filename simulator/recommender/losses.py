"""Losses over the items of one request. The pointwise one is in `position`, as it depends on the slot."""

from simulator.core.arrays import EMPTY, Floats, Ints, sigmoid
from simulator.core.jit import helper

POINTWISE, PAIRWISE = range(2)


@helper
def pairwise_slopes(items: Ints, odds: Floats, labels: Floats, slopes: Floats) -> None:
    """Gradients of the cross-entropy of the difference in log-odds, summed over the unequal pairs."""
    for column in range(len(items)):
        slopes[column] = 0.0
    for better in range(len(items)):
        for worse in range(len(items)):
            if labels[better] > labels[worse] and items[better] != EMPTY and items[worse] != EMPTY:
                slope = sigmoid(odds[worse] - odds[better])
                slopes[better] -= slope
                slopes[worse] += slope
