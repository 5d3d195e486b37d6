"""How far an item's success depends on luck, across replicates of one world."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist, squareform

from simulator.analysis.paired import Values


def pseudo_values(item_ids: Sequence[Values], clicks: Sequence[Values]) -> Values:
    """The jackknife's, one for each of three or more replicates. NaN if one of them had no clicks.

    Pairs share replicates, so their distances are not independent. These nearly are, and have their mean.
    """
    count, size = len(clicks), 1 + int(max(ids.max() for ids in item_ids))
    totals = np.array(
        [np.bincount(ids.astype(int), own, size) for ids, own in zip(item_ids, clicks, strict=True)]
    )
    if not totals.any(axis=1).all():
        return np.full(count, np.nan)
    distances = squareform(pdist(totals / totals.sum(axis=1, keepdims=True), "cityblock")) / 2
    of_all = distances.sum() / (count * (count - 1))
    without_each = (distances.sum() - 2 * distances.sum(axis=1)) / ((count - 1) * (count - 2))
    return np.asarray(count * of_all - (count - 1) * without_each, dtype=float)
