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
from simulator.core.batches import MAX_SLATE, Requests
from simulator.core.jit import helper, kernel
from simulator.kernels.prefetch import prefetch
from simulator.kernels.recent_clicks import MEMORY, RecentClicks, fetch_clicks, list_spent
from simulator.kernels.vectors import add_highest_dots, dot, padded_width, scale, working_space
from simulator.world.population.users import UserTruth
from simulator.world.settings import MAX_PEAKS

WEAKEST_PEAK = 0.75
"""The match with a peak of no weight, against that with the user's heaviest."""


class Intent(NamedTuple):
    """What each user's current visit is after. Items that lie far from it attract less."""

    vectors: Floats
    """For each user, or zeros. There are no rows if nobody ever has an intent."""
    penalties: Doubles
    """For each user, the log-odds that the farthest items lose."""
    cosines: Doubles
    """Each that an item passes wins back an equal part of the penalty."""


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
    # Mechanisms set the rest. These only ever lower the log-odds, so the oracle's bounds hold without them.
    aversions: Doubles = np.zeros((0, 0))
    """By aversion and user."""
    averse_to: Floats = floats(0, 0)
    """By aversion and item."""
    intent: Intent = Intent(floats(0, 0), np.zeros(0), np.zeros(0))

    def with_aversion(self, users: Doubles, items: Floats | Bools) -> "Scene":
        """Takes the user's weight times the item's off the log-odds. Neither may be negative."""
        return self._replace(
            aversions=np.array([*self.aversions, users]),
            averse_to=np.array([*self.averse_to, items], np.float32),
        )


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
        aligned(MAX_PEAKS, scene.vector.shape[1]),
        floats(MAX_PEAKS),
        spent,
        listed,
        above,
        working_space(scene.vector.shape[1]),
        floats(padded_width(MAX_SLATE)),
    )


def slate_attraction(scene: Scene, requests: Requests, slates: Ints) -> Doubles:
    """The attraction at each position, after satiation."""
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
        scale(viewer.pulls[peak], users.peaks[user, peak], strength)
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
    """Fills `odds`, which is padded."""
    taste, peaks = scene.users.taste[user], scene.users.peak_count[user]
    for place in range(len(items)):
        item = unsigned(items[place])
        prefetch(scene.vector, item)
        odds[place] = scene.appeal[item] + taste * scene.format[item]
    add_highest_dots(odds, scene.vector, items, viewer.pulls[:peaks], viewer.columns)
    for aversion in range(len(scene.aversions)):
        for place in range(len(items)):
            odds[place] -= single(
                scene.aversions[aversion, user] * scene.averse_to[aversion, unsigned(items[place])]
            )
    intent = scene.intent
    for place in range(len(items) if _has_intent(intent, user) else 0):
        passed = _cosines_passed(intent, user, scene.vector[unsigned(items[place])])
        odds[place] -= single(intent.penalties[user] * (1 - passed / len(intent.cosines)))


def nearness_of(intent: Intent, vectors: Floats, users: Ints, slates: Ints) -> Ints:
    """How many of the intent's cosines each item passes, or EMPTY where there is no intent or no item."""
    passed = ints(*slates.shape, fill=EMPTY)
    _nearness(intent, vectors, users, slates, passed)
    return passed


@kernel
def _nearness(intent: Intent, vectors: Floats, users: Ints, slates: Ints, passed: Ints) -> None:
    for row in range(len(slates)):
        for position in range(filled(slates[row]) if _has_intent(intent, users[row]) else 0):
            passed[row, position] = _cosines_passed(intent, users[row], vectors[slates[row, position]])


@helper
def _has_intent(intent: Intent, user: int) -> bool:
    return len(intent.vectors) > 0 and dot(intent.vectors[user], intent.vectors[user]) > 0


@helper
def _cosines_passed(intent: Intent, user: int, vector: Floats) -> int:
    cosine, passed = dot(intent.vectors[user], vector), 0
    for threshold in intent.cosines:
        passed += cosine > threshold
    return passed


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
