"""The traffic that a world is expected to have, from its settings alone."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from simulator.world.settings import CoreSettings, VisitSettings

_DISCONTENT = 0.17
"""How far the mean user falls short of full keenness under the default system, as measured."""
_ACTIVITY = np.array([NormalDist().inv_cdf((quantile + 0.5) / 200) for quantile in range(200)])


class DailyTraffic(NamedTuple):
    """What a world is expected to have in a day, while it keeps its first number of users."""

    users: float
    requests: float


def expected_traffic(world: CoreSettings, visits: VisitSettings | None = None) -> DailyTraffic:
    """`visits` stands in for the world's own."""
    visits = visits or world.visits
    spread, spells = world.users.activity_spread, world.visits.max_per_day
    keenness = 1 - visits.satisfaction_effect * _DISCONTENT
    wish = visits.per_day * keenness * np.exp(spread * _ACTIVITY - spread**2 / 2)
    pages = sum((visits.next_page * keenness) ** page for page in range(visits.max_pages))
    came, visited = -np.expm1(-wish).mean(), -np.expm1(-wish / spells).mean() * spells
    return DailyTraffic(world.users.count * float(came), world.users.count * float(visited) * pages)
