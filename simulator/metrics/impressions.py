"""Every impression, as a platform would log it, and apart from that the truth behind it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.core.arrays import EMPTY
from simulator.core.batches import Feedback, Requests, Served
from simulator.world.oracle.values import Values
from simulator.world.population.population import Population

DAY_ZERO = np.datetime64("2000-01-01", "s")
_SECONDS_A_DAY = 86_400

Columns = dict[str, NDArray[Any]]


class Impressions:
    def __init__(self, ticks_per_day: int) -> None:
        self._ticks_per_day = ticks_per_day
        self._parts: dict[str, list[Columns]] = {}
        self._requests = 0

    def record(
        self, population: Population, requests: Requests, served: Served, feedback: Feedback, values: Values
    ) -> None:
        shown, audit = served.slates != EMPTY, served.audit
        (rows, positions), items = np.nonzero(shown), served.slates[shown]
        request_ids = self._requests + np.arange(len(shown))
        self._requests += len(shown)
        slot = {"request_id": request_ids[rows], "position": positions.astype(np.int16) + 1}
        time = DAY_ZERO + np.timedelta64(requests.tick * _SECONDS_A_DAY // self._ticks_per_day, "s")
        parts = {
            "impressions": {
                **slot,
                "timestamp": np.full(len(rows), time),
                "day": np.full(len(rows), requests.day, np.int16),
                "tick": np.full(len(rows), requests.tick, np.int32),
                "page": np.full(len(rows), requests.page, np.int8),
                "user_id": population.audience.id[requests.users[rows]],
                "item_id": population.catalogue.id[items],
                "category": population.catalogue.topic[items],
                "click": feedback.clicks[shown].astype(np.int8),
                "watch_seconds": feedback.watch_seconds[shown],
                "spend": audit["spend"][shown] if "spend" in audit else np.zeros(len(rows), np.float32),
                "propensity": audit["propensities"][shown],
                "random": served.random[rows],
                "treated": np.full(len(rows), audit["treated"]),
            },
            "truth_impressions": {**slot, "click_chance": audit["true_chances"][shown].astype(np.float32)},
            "truth_requests": {"request_id": request_ids, "best": values.live, "shown": values.shown},
        }
        for name, columns in parts.items():
            self._parts.setdefault(name, []).append(columns)

    def tables(self, items: Columns) -> dict[str, Columns]:
        """`items` are the ledger's. A run with no requests has only those."""
        return {
            name: {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
            for name, parts in self._parts.items()
        } | {"truth_items": {name: items[name] for name in ("item_id", "quality")}}
