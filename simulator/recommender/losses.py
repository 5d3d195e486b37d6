"""Losses over the items of one request, as gradients with respect to their log-odds."""

from simulator.core.arrays import EMPTY, Floats, Ints, sigmoid
from simulator.core.jit import helper

POINTWISE, PAIRWISE = range(2)


@helper
def gradients(loss: int, items: Ints, odds: Floats, labels: Floats, slopes: Floats) -> None:
    """Pointwise is each item's cross-entropy. Pairwise is that of the difference, over unequal pairs."""
    for column in range(len(items)):
        known = items[column] != EMPTY
        slopes[column] = sigmoid(odds[column]) - labels[column] if known and loss == POINTWISE else 0.0
    if loss == PAIRWISE:
        for better in range(len(items)):
            for worse in range(len(items)):
                if labels[better] > labels[worse] and items[better] != EMPTY and items[worse] != EMPTY:
                    slope = sigmoid(odds[worse] - odds[better])
                    slopes[better] -= slope
                    slopes[worse] += slope
