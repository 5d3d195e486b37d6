"""Spares a plug-in the padding, the hidden items and the layout of the log."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, floats, ints
from simulator.core.batches import Candidates, Ties
from simulator.core.signals import SIGNALS
from simulator.core.tables import joined, take_rows
from simulator.kernels.recent_items import MEMORY
from simulator.kernels.topk import keep_best
from simulator.recommender.features.groups import BASIC, Schema
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.training.log import Credit, Log
from simulator.recommender.training.targets import still_there


@dataclass(frozen=True)
class Exposures:
    """A row for each item shown."""

    users: Ints
    items: Ints
    positions: Ints
    """From 0."""
    features: Floats
    """As they were served."""
    clicks: Floats
    weights: Floats
    request_ids: Longs
    ticks: Ints
    signals: dict[str, Floats]
    """By name, those that come at once."""
    _histories: list[tuple[Ints, Longs]]
    """For each page: its requests' histories, and the request of each exposure."""

    @cached_property
    def history(self) -> Ints:
        """The items that the user had clicked last before the page, latest first. EMPTY stands for none."""
        return np.concatenate([ints(0, MEMORY), *(histories[rows] for histories, rows in self._histories)])


class LateSignals(NamedTuple):
    """A row for each that arrived."""

    users: Ints
    items: Ints
    request_ids: Longs
    amounts: Floats


def exposures_in(log: Log, view: View, schema: Schema = BASIC) -> Exposures:
    """Since the last training, less those that are kept out of it. `schema` says which features they get."""
    parts = [
        (
            ints(0),
            ints(0),
            ints(0),
            floats(0, schema.width),
            floats(0),
            floats(0),
            np.zeros(0, np.int64),
            ints(0),
        )
    ]
    signals = {name: [floats(0)] for name, signal in SIGNALS.items() if not signal.late}
    histories = []
    for page in log.pages():
        shown = page.shown
        items = still_there(shown.items, shown.users, page.day, view)
        rows, positions = picked = np.nonzero((items != EMPTY) & (shown.weights[:, None] > 0))
        own = (
            items[picked],
            (page.requests.first_position + positions).astype(np.int32),
            page.schema.select(shown.features[picked], schema),
        )
        when = page.request_ids[rows], ints(len(rows), fill=page.requests.tick)
        parts.append((shown.users[rows], *own, shown.labels[picked], shown.weights[rows], *when))
        for name, values in signals.items():
            values.append(
                page.feedback[name][picked].astype(np.float32) if name in page.feedback else floats(len(rows))
            )
        histories.append((still_there(page.history, shown.users, page.day, view), rows))
    columns: list[Any] = [np.concatenate(column) for column in zip(*parts, strict=True)]
    return Exposures(
        *columns, signals={name: np.concatenate(each) for name, each in signals.items()}, _histories=histories
    )  # type: ignore[misc]


def late_signals_in(log: Log, view: View, signal: str) -> LateSignals:
    """Those of one name that arrived since the last training. Their impressions may be much older."""
    parts = [LateSignals(ints(0), ints(0), np.zeros(0, np.int64), floats(0))]
    for credit in log.entries:
        if isinstance(credit, Credit) and credit.signal == signal:
            shown, rows = credit.page.shown, credit.rows
            items = still_there(
                shown.items[rows, credit.positions, None], shown.users[rows], credit.page.day, view
            )[:, 0]
            found = LateSignals(shown.users[rows], items, credit.page.request_ids[rows], credit.amounts)
            parts.append(take_rows(found, (items != EMPTY) & (shown.weights[rows] > 0)))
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
