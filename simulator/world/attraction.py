"""Attraction: the chance of a click on an item that is looked at."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Doubles, Floats, Ints, floats, ints, sigmoid, single, unsigned
from simulator.core.batches import LEVELS, Requests
from simulator.core.jit import helper, kernel
from simulator.core.lanes import load, store, total
from simulator.core.public import DIMENSIONS
from simulator.core.recent import MEMORY, RecentClicks, list_spent
from simulator.world.search import level
from simulator.world.settings import MAX_PEAKS
from simulator.world.users import UserTruth

WEAKEST_PEAK = 0.75
"""The match with a peak of no weight, against that with the user's heaviest."""


class Scene(NamedTuple):
    """All that attraction depends on today."""

    users: UserTruth
    recent: RecentClicks
    vector: Floats
    appeal: Floats
    format: Floats
    topic: Ints
    birth_day: Ints
    match: float
    repeat_after_days: int
    satiation: Doubles
    """What an item keeps when so many of its topic stand above it."""
    premium: Bools
    premium_aversion: float
    irrelevance: float
    """These two only ever lower the log-odds, so the oracle's bounds hold without them."""


class Viewer(NamedTuple):
    """Working space for one request at a time."""

    pulls: Floats
    """Each peak, scaled so that its dot product with an item is in log-odds."""
    strengths: Floats
    spent: Ints
    """For each item, the last row in which it had no attraction."""
    listed: Ints


def viewer_for(scene: Scene, requests: Requests) -> Viewer:
    spent, listed = ints(len(scene.topic), fill=-1), ints(MEMORY + requests.earlier.shape[1])
    return Viewer(floats(MAX_PEAKS, DIMENSIONS), floats(MAX_PEAKS), spent, listed)


def slate_attraction(scene: Scene, requests: Requests, slates: Ints) -> Doubles:
    """The attraction of each slot, after satiation."""
    result = np.zeros(slates.shape)
    _slate_attraction(scene, requests, slates, viewer_for(scene, requests), result)
    return result


@helper
def focus(scene: Scene, requests: Requests, row: int, viewer: Viewer) -> None:
    user, users = requests.users[row], scene.users
    heaviest = 0.0
    for peak in range(users.peak_count[user]):
        heaviest = max(heaviest, users.peak_weights[user, peak])
    for peak in range(users.peak_count[user]):
        strength = scene.match * (
            WEAKEST_PEAK + (1 - WEAKEST_PEAK) * users.peak_weights[user, peak] / heaviest
        )
        viewer.strengths[peak] = strength
        store(viewer.pulls, peak, load(users.peaks, (user, peak)) * strength)
    since = requests.day + 1 - scene.repeat_after_days
    for place in range(
        list_spent(scene.recent, user, since, scene.birth_day, requests.earlier[row], viewer.listed)
    ):
        viewer.spent[viewer.listed[place]] = row


@helper
def log_odds(scene: Scene, viewer: Viewer, user: int, item: int) -> float:
    vector = load(scene.vector, item)
    match = total(load(viewer.pulls, 0) * vector)
    for peak in range(1, scene.users.peak_count[user]):
        match = max(match, total(load(viewer.pulls, peak) * vector))
    odds: float = scene.appeal[item] + scene.users.taste[user] * scene.format[item] + match
    if scene.premium_aversion > 0:
        odds -= single(scene.premium_aversion * scene.users.thrift[user] * scene.premium[item])
    if scene.irrelevance > 0:
        found = level(scene.users.intent, scene.vector, user, item)
        if found != EMPTY:
            odds -= single(scene.irrelevance * scene.users.strictness[user] * (1 - found / (LEVELS - 1)))
    return odds


@helper
def attraction(scene: Scene, user: int, item: int, odds: float) -> float:
    return single(sigmoid(odds) * scene.users.appetite[user, scene.topic[item]])


@helper
def attract_slate(scene: Scene, viewer: Viewer, row: int, user: int, slate: Ints, result: Doubles) -> None:
    for position in range(min(len(slate), len(result))):
        item = slate[position]
        if item == EMPTY or viewer.spent[item] == row:
            continue
        above = 0
        for higher in range(position):
            above += scene.topic[unsigned(slate[higher])] == scene.topic[item]
        result[position] = (
            attraction(scene, user, item, log_odds(scene, viewer, user, item)) * scene.satiation[above]
        )


@kernel
def _slate_attraction(
    scene: Scene, requests: Requests, slates: Ints, viewer: Viewer, result: Doubles
) -> None:
    for row in range(len(slates)):
        focus(scene, requests, row, viewer)
        attract_slate(scene, viewer, row, requests.users[row], slates[row], result[row])
