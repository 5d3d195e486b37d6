"""The one queue of signals that are on their way to the recommender."""

from collections import defaultdict

import numpy as np

from simulator.core.signals import LateSignal
from simulator.world.population.population import Population
from simulator.world.truth import Response


class LateSignals:
    def __init__(self) -> None:
        self._due: dict[int, list[LateSignal]] = defaultdict(list)

    def post(
        self, signal: str, delay_days: float, ticks_per_day: int, response: Response, population: Population
    ) -> None:
        """Each delay is exponential, with that mean, and ends in a later tick."""
        requests, values = response.requests, response.truth.signals[signal]
        sent = np.nonzero(values)
        waits = -np.log(response.luck(f"{signal}'s delay")[sent]) * delay_days * ticks_per_day
        ticks = requests.tick + 1 + waits.astype(np.int64)
        columns = (
            population.audience.id[requests.users[sent[0]]],
            population.catalogue.id[response.slates[sent]],
            values[sent].astype(np.float32),
        )
        for tick in np.unique(ticks).tolist():
            user_ids, item_ids, amounts = (column[ticks == tick] for column in columns)
            self._due[tick].append(
                LateSignal(signal, tick, requests.tick, requests.page, user_ids, item_ids, amounts)
            )

    def arrivals(self, tick: int) -> list[LateSignal]:
        return self._due.pop(tick, [])
