"""Attraction: the chance of a click on an item that is looked at."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import (
    EMPTY,
    Bools,
    Doubles,
    Floats,
    Ints,
    aligned,
    filled,
    floats,
    ints,
    sigmoid,
    single,
    unsigned,
)
from simulator.core.batches import LEVELS, MAX_SLATE, Requests
from simulator.core.jit import helper, kernel
from simulator.core.public import DIMENSIONS
from simulator.kernels.columns import dots, transpose
from simulator.kernels.lanes import LANES, load, maximum, padded, splat, store
from simulator.kernels.prefetch import prefetch
from simulator.kernels.recent_clicks import MEMORY, RecentClicks, fetch_clicks, list_spent
from simulator.world.mechanisms.search import level
from simulator.world.population.users import UserTruth
from simulator.world.settings import MAX_PEAKS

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
    above: Ints
    """For each topic, the items on a slate so far. Zeros between slates."""
    columns: Floats
    odds: Floats


def viewer_for(scene: Scene, requests: Requests) -> Viewer:
    spent, listed = ints(len(scene.topic), fill=-1), ints(MEMORY + requests.earlier.shape[1])
    above = ints(scene.users.appetite.shape[1])
    return Viewer(
        aligned(MAX_PEAKS, DIMENSIONS),
        floats(MAX_PEAKS),
        spent,
        listed,
        above,
        aligned(DIMENSIONS, LANES),
        floats(padded(MAX_SLATE)),
    )


def slate_attraction(scene: Scene, requests: Requests, slates: Ints) -> Doubles:
    """The attraction of each slot, after satiation."""
    result = np.zeros(slates.shape)
    _slate_attraction(scene, requests, slates, viewer_for(scene, requests), result)
    return result


@helper
def focus(scene: Scene, requests: Requests, row: int, viewer: Viewer) -> None:
    user, users = requests.users[row], scene.users
    _fetch_user(scene, requests.users[min(row + 1, len(requests.users) - 1)])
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
        viewer.spent[unsigned(viewer.listed[place])] = row


@helper
def _fetch_user(scene: Scene, user: int) -> None:
    for peak in range(MAX_PEAKS):
        prefetch(scene.users.peaks, (user, peak))
    prefetch(scene.users.peak_weights, user)
    prefetch(scene.users.appetite, user)
    fetch_clicks(scene.recent, user)


@helper
def log_odds(scene: Scene, viewer: Viewer, user: int, items: Ints, odds: Floats) -> None:
    """Fills `odds`, in whole blocks of 16."""
    taste, peaks = scene.users.taste[user], scene.users.peak_count[user]
    for place in range(len(items)):
        item = unsigned(items[place])
        prefetch(scene.vector, item)
        odds[place] = scene.appeal[item] + taste * scene.format[item]
    for start in range(0, len(items), LANES):
        transpose(scene.vector, items, start, viewer.columns, 0)
        match = splat(-np.inf)
        for peak in range(peaks):
            match = maximum(match, dots(viewer.columns, viewer.pulls[peak]))
        store(odds, start, load(odds, start) + match)
    for place in range(len(items) if scene.premium_aversion > 0 else 0):
        odds[place] -= single(
            scene.premium_aversion * scene.users.thrift[user] * scene.premium[unsigned(items[place])]
        )
    for place in range(len(items) if scene.irrelevance > 0 else 0):
        found = level(scene.users.intent, scene.vector, user, items[place])
        if found != EMPTY:
            odds[place] -= single(
                scene.irrelevance * scene.users.strictness[user] * (1 - found / (LEVELS - 1))
            )


@helper
def attraction(scene: Scene, user: int, topic: int, odds: float) -> float:
    return single(sigmoid(odds) * scene.users.appetite[user, topic])


@helper
def attract_slate(scene: Scene, viewer: Viewer, row: int, user: int, slate: Ints, result: Doubles) -> None:
    count = filled(slate[: len(result)])
    log_odds(scene, viewer, user, slate[:count], viewer.odds)
    for position in range(count):
        item = unsigned(slate[position])
        topic = unsigned(scene.topic[item])
        if viewer.spent[item] != row:
            pull = attraction(scene, user, topic, viewer.odds[position])
            result[position] = pull * scene.satiation[unsigned(viewer.above[topic])]
        viewer.above[topic] += 1
    for position in range(count):
        viewer.above[unsigned(scene.topic[unsigned(slate[position])])] = 0


@kernel
def _slate_attraction(
    scene: Scene, requests: Requests, slates: Ints, viewer: Viewer, result: Doubles
) -> None:
    for row in range(len(slates)):
        focus(scene, requests, row, viewer)
        attract_slate(scene, viewer, row, requests.users[row], slates[row], result[row])
