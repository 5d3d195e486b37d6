"""What a page leaves behind in a user: memory, fatigue, drift and satisfaction."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Bools, Ints
from simulator.core.batches import Requests
from simulator.core.jit import helper, kernel
from simulator.kernels.recent_items import remember
from simulator.kernels.vectors import divide, dot, move_toward
from simulator.world.behaviour.attraction import Scene
from simulator.world.settings import CoreSettings


class Rates(NamedTuple):
    appetite_kept: float
    pull: float
    narrowing: float
    satisfaction: float
    par: float


def rates_of(settings: CoreSettings, par: float) -> Rates:
    fatigue, drift = settings.fatigue, settings.drift
    return Rates(
        appetite_kept=math.exp(-fatigue.per_click * fatigue.enabled),
        pull=drift.pull * drift.enabled,
        narrowing=drift.narrowing * drift.enabled,
        satisfaction=settings.satisfaction.rate,
        par=par,
    )


@kernel
def absorb(scene: Scene, rates: Rates, requests: Requests, slates: Ints, clicks: Bools) -> None:
    users = scene.users
    for row in range(len(slates)):
        user, count = requests.users[row], 0
        for position in range(slates.shape[1]):
            if clicks[row, position]:
                item = slates[row, position]
                count += 1
                remember(scene.recent, user, item, requests.day)
                users.appetite[user, scene.group[item]] *= rates.appetite_kept
                _drift(scene, rates, user, item)
        users.satisfaction[user] += rates.satisfaction * (count / rates.par - users.satisfaction[user])


@helper
def _drift(scene: Scene, rates: Rates, user: int, item: int) -> None:
    users, vector = scene.users, scene.vector[item]
    nearest, closest = 0, -np.inf
    for peak in range(users.peak_count[user]):
        users.peak_weights[user, peak] *= 1 - rates.narrowing
        cosine = dot(users.peaks[user, peak], vector)
        if cosine > closest:
            nearest, closest = peak, cosine
    users.peak_weights[user, nearest] += rates.narrowing
    if rates.pull > 0:
        moved = users.peaks[user, nearest]
        move_toward(moved, vector, rates.pull)
        divide(moved, moved, math.sqrt(dot(moved, moved)))
