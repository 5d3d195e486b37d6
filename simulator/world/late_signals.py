"""Signals that reach the platform some time after their impression."""

from collections.abc import Iterator

import numpy as np

from simulator.core.signals import LateSignal
from simulator.world.population.population import Population
from simulator.world.truth import Response


def late_signals_of(
    signal: str, delay_ticks: float, response: Response, population: Population
) -> Iterator[LateSignal]:
    """Each delay is exponential, with that mean, and ends in a later tick."""
    requests, values = response.requests, response.truth.signals[signal]
    sent = np.nonzero(values)
    waits = -np.log(response.luck(f"{signal}'s delay")[sent]) * delay_ticks
    ticks = requests.tick + 1 + waits.astype(np.int64)
    user_ids, item_ids = (
        population.audience.id[requests.users[sent[0]]],
        population.catalogue.id[response.slates[sent]],
    )
    every = LateSignal(signal, 0, requests.when, user_ids, item_ids, values[sent].astype(np.float32))
    for tick in np.unique(ticks).tolist():
        yield every.rows(ticks == tick)._replace(tick=tick)
