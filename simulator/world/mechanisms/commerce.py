"""Sales: a click may convert, and the news of it arrives later."""

from collections import defaultdict

import numpy as np

from simulator.core.arrays import Bools, Floats, Ints
from simulator.core.batches import Requests, Sales
from simulator.world.behaviour.click_models import Luck
from simulator.world.population.population import Population
from simulator.world.settings import WorldSettings


class Commerce:
    def __init__(self) -> None:
        self._due: dict[int, list[Sales]] = defaultdict(list)

    def sell(
        self,
        settings: WorldSettings,
        population: Population,
        requests: Requests,
        slates: Ints,
        clicks: Bools,
        luck: Luck,
    ) -> Floats:
        """What is spent on each slot. Each sale is kept until its tick."""
        commerce, catalogue, truth = settings.commerce, population.catalogue, population.items
        rows, positions = np.nonzero(clicks)
        users, items = requests.users[rows], slates[rows, positions]
        odds = (
            commerce.base
            + commerce.quality * truth.quality[items]
            + commerce.appeal_spread * truth.conversion_appeal[items]
            - commerce.price * population.users.thrift[users] * np.log(catalogue.price[items])
        )
        sold = luck("sale")[clicks] < 1 / (1 + np.exp(-odds.clip(-80)))
        waits = -np.log(luck("sale's delay")[clicks]) * commerce.delay_days * settings.ticks_per_day
        ticks = requests.tick + 1 + waits.astype(np.int64)
        user_ids, item_ids, prices = (
            population.audience.id[users],
            catalogue.id[items],
            catalogue.price[items],
        )
        for tick in np.unique(ticks[sold]):
            own = sold & (ticks == tick)
            self._due[int(tick)].append(
                Sales(int(tick), requests.tick, user_ids[own], item_ids[own], prices[own])
            )
        spend = np.zeros(slates.shape, np.float32)
        spend[clicks] = prices * sold
        return spend

    def arrivals(self, tick: int) -> list[Sales]:
        return self._due.pop(tick, [])
