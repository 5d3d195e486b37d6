"""Spares a plug-in the padding, the hidden items and the layout of the log."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulator.core.arrays import EMPTY, Floats, Ints, floats, ints
from simulator.core.batches import Candidates
from simulator.core.tables import joined
from simulator.kernels.topk import Ties, keep_best
from simulator.recommender.features.basic import FEATURES
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Log
from simulator.recommender.training.targets import examples_of


class Exposures(NamedTuple):
    """A row for each item shown."""

    users: Ints
    items: Ints
    positions: Ints
    """From 0."""
    features: Floats
    """The basic ones, as they were served."""
    clicks: Floats
    weights: Floats


def exposures_in(log: Log, view: View) -> Exposures:
    """Since the last training, less those that are kept out of it."""
    parts = [Exposures(ints(0), ints(0), ints(0), floats(0, len(FEATURES)), floats(0), floats(0))]
    for shown in examples_of(log, "clicks", view):
        rows, positions = slots = np.nonzero((shown.items != EMPTY) & (shown.weights[:, None] > 0))
        features = shown.features[rows, positions, : len(FEATURES)]
        own = shown.items[slots], positions.astype(np.int32), features, shown.labels[slots]
        parts.append(Exposures(shown.users[rows], *own, shown.weights[rows]))
    return joined(parts)


def best_of(pool: Ints, scores: ArrayLike, count: int, batch: Batch) -> Candidates:
    """The best of the pool that each request may see. `scores` has a column for each item of the pool."""
    rows = len(batch.hidden)
    table = floats(rows, max(len(pool), count) + 1) - np.inf  # The last column takes what is not in the pool.
    table[:, : len(pool)] = scores
    if np.isnan(table).any():
        raise ValueError("a score is NaN")
    columns = ints(len(batch.view.catalogue.id) + 1, fill=-1)
    columns[pool] = np.arange(len(pool))
    table[np.arange(rows)[:, None], columns[batch.hidden]] = -np.inf
    items = ints(*table.shape, fill=EMPTY)
    items[:, : len(pool)] = pool
    return keep_best(
        Candidates(items, table), count, Ties(*map(np.array, batch.ties))
    )  # Kernels take no read-only arrays.
