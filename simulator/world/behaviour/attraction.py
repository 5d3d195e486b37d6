"""Attraction: the chance of a click on an item that is looked at."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import (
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
from simulator.kernels.recent_items import (
    EXPOSURE_MEMORY,
    RecentItems,
    fetch_latest,
    list_latest,
    list_spent,
    no_items,
)
from simulator.kernels.vectors import (
    add_highest_dots,
    fill,
    padded_width,
    scale,
    times_chance,
    with_padding,
    working_space,
)
from simulator.world.behaviour.intent import Intent, cosines_passed, has_intent
from simulator.world.population.users import UserTruth
from simulator.world.settings import MAX_PEAKS

_A_ROW = 2 * EXPOSURE_MEMORY
WEAKEST_PEAK = 0.75
"""The match with a peak of no weight, against that with the user's heaviest."""


class Passes(NamedTuple):
    """Items that users were shown and passed over."""

    recent: RecentItems
    """It has no rows if that costs nothing."""
    since_day: int
    penalty: float
    """In log-odds, for each time."""


class Favourites(NamedTuple):
    """Items that attract some users more. The oracle's bounds do not hold for them, so it tries each."""

    starts: Ints
    """Where each user's begin in `items`. Empty if nobody has any."""
    items: Ints
    bonus: float


class Enjoyable(NamedTuple):
    """Enjoyment's log-odds are the item's own, plus a share of what the match adds to a click's."""

    items: Floats
    """Empty in a world without enjoyment."""
    match: float


class Pairs(NamedTuple):
    """A table that stands in for the match. The oracle has no bounds for it, so it tries every item."""

    odds: Floats
    """By the rows of user and item. Empty in a world that goes by vectors."""
    item_rows: Ints
    live: Ints


class Scene(NamedTuple):
    """All that attraction depends on today."""

    users: UserTruth
    recent: RecentItems
    vector: Floats
    appeal: Floats
    format: Floats
    group: Ints
    """Of each item: what users tire of. It is the topic, unless a mechanism replaces it."""
    directions: Floats
    """Of each group."""
    birth_day: Ints
    match: float
    repeat_after_days: int
    satiation: Doubles
    """What an item keeps when so many of its group stand above it."""
    pairs: Pairs = Pairs(floats(0, 0), ints(0), ints(0))
    # Mechanisms set the rest. All but favourites only lower the log-odds, so the oracle's bounds hold.
    aversions: Doubles = np.zeros((0, 0))
    """By aversion and user."""
    averse_to: Floats = floats(0, 0)
    """By aversion and item."""
    intent: Intent = Intent(floats(0, 0), np.zeros(0), np.zeros(0))
    passes: Passes = Passes(no_items(), 0, 0.0)
    favourites: Favourites = Favourites(ints(0), ints(0), 0.0)
    enjoyable: Enjoyable = Enjoyable(floats(0), 0.0)
    times_enjoyment: bool = False
    """Whether each attraction is multiplied by the enjoyment that a click would bring."""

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
    """For each group, the items on a slate so far. Zeros between slates."""
    columns: Floats
    odds: Floats
    passed: Ints
    """For each item, the last row that had passed it over times _A_ROW, plus how often."""
    favoured: Ints
    """For each item, the last row of which it was a favourite."""
    enjoyed: Floats


def viewer_for(scene: Scene, requests: Requests, most: int = MAX_SLATE) -> Viewer:
    """For `most` items at once."""
    spent, listed = ints(len(scene.group), fill=-1), ints(EXPOSURE_MEMORY + requests.earlier.shape[1])
    above = ints(scene.users.appetite.shape[1])
    return Viewer(
        aligned(MAX_PEAKS, scene.vector.shape[1]),
        floats(MAX_PEAKS),
        spent,
        listed,
        above,
        working_space(scene.vector.shape[1]),
        floats(padded_width(MAX_SLATE)),
        ints(len(scene.group) * bool(len(scene.passes.recent.total))),
        ints(len(scene.group) * bool(len(scene.favourites.items)), fill=-1),
        floats(padded_width(max(most, MAX_SLATE)) * scene.times_enjoyment),
    )


def slate_attraction(scene: Scene, requests: Requests, slates: Ints) -> Doubles:
    """The attraction at each position, after satiation."""
    result = np.zeros(slates.shape)
    _slate_attraction(scene, requests, slates, viewer_for(scene, requests), result)
    return result


def slate_enjoyment(scene: Scene, requests: Requests, slates: Ints) -> Doubles:
    """What a click at each position would bring, from 0 to 1."""
    result = np.zeros(slates.shape)
    _slate_enjoyment(scene, requests.users, slates, viewer_for(scene, requests), result)
    return result


@helper
def focus(scene: Scene, requests: Requests, row: int, viewer: Viewer) -> None:
    user, passes = requests.users[row], scene.passes
    _fetch_user(scene, requests.users[min(row + 1, len(requests.users) - 1)])
    _set_pulls(scene, user, viewer)
    since = requests.day + 1 - scene.repeat_after_days
    for place in range(
        list_spent(scene.recent, user, since, scene.birth_day, requests.earlier[row], viewer.listed)
    ):
        viewer.spent[unsigned(viewer.listed[place])] = row
    if len(viewer.passed):
        for place in range(
            list_latest(passes.recent, user, passes.since_day, scene.birth_day, viewer.listed)
        ):
            item = unsigned(viewer.listed[place])
            viewer.passed[item] = max(viewer.passed[item], row * _A_ROW) + 1
    first, end = span_of(scene.favourites, user)
    for item in scene.favourites.items[first:end]:
        viewer.favoured[unsigned(item)] = row


@helper
def span_of(favourites: Favourites, user: int) -> tuple[int, int]:
    if not len(favourites.items):
        return 0, 0
    return int(favourites.starts[user]), int(favourites.starts[user + 1])


@helper
def _set_pulls(scene: Scene, user: int, viewer: Viewer) -> None:
    users, heaviest = scene.users, 0.0
    for peak in range(users.peak_count[user]):
        heaviest = max(heaviest, users.peak_weights[user, peak])
    for peak in range(users.peak_count[user]):
        strength = scene.match * (
            WEAKEST_PEAK + (1 - WEAKEST_PEAK) * users.peak_weights[user, peak] / heaviest
        )
        strength *= users.peak_lengths[user, peak]
        viewer.strengths[peak] = strength
        scale(viewer.pulls[peak], users.peaks[user, peak], strength)


@helper
def _fetch_user(scene: Scene, user: int) -> None:
    for peak in range(MAX_PEAKS):
        prefetch(scene.users.peaks, (user, peak))
    prefetch(scene.users.peak_weights, user)
    prefetch(scene.users.peak_lengths, user)
    prefetch(scene.users.appetite, user)
    fetch_latest(scene.recent, user)


@helper
def log_odds(scene: Scene, viewer: Viewer, row: int, user: int, items: Ints, odds: Floats) -> None:
    """Fills `odds`, which is padded."""
    taste, bias = scene.users.taste[user], scene.users.bias[user]
    for place in range(len(items)):
        item = unsigned(items[place])
        prefetch(scene.vector, item)
        odds[place] = scene.appeal[item] + taste * scene.format[item] + bias
    _add_match(scene, viewer, user, items, odds)
    for place in range(len(items) if scene.times_enjoyment else 0):
        item = unsigned(items[place])
        match = odds[place] - scene.appeal[item] - taste * scene.format[item] - bias
        viewer.enjoyed[place] = _enjoyment_odds(scene.enjoyable, item, match)
    for place in range(len(items) if len(viewer.passed) else 0):
        odds[place] -= single(scene.passes.penalty) * single(
            max(viewer.passed[unsigned(items[place])] - row * _A_ROW, 0)
        )
    first, end = span_of(scene.favourites, user)
    for place in range(len(items) if first < end else 0):
        odds[place] += single(scene.favourites.bonus) * single(viewer.favoured[unsigned(items[place])] == row)
    for aversion in range(len(scene.aversions)):
        for place in range(len(items)):
            odds[place] -= single(
                scene.aversions[aversion, user] * scene.averse_to[aversion, unsigned(items[place])]
            )
    intent = scene.intent
    for place in range(len(items) if has_intent(intent, user) else 0):
        passed = cosines_passed(intent, user, scene.vector[unsigned(items[place])])
        odds[place] -= single(intent.penalties[user] * (1 - passed / len(intent.cosines)))
    if scene.times_enjoyment:
        times_chance(odds[: with_padding(len(items))], viewer.enjoyed)


@helper
def _add_match(scene: Scene, viewer: Viewer, user: int, items: Ints, odds: Floats) -> None:
    pairs = scene.pairs
    if len(pairs.odds):
        for place in range(len(items)):
            odds[place] += pairs.odds[scene.users.row[user], pairs.item_rows[items[place]]]
    else:
        add_highest_dots(
            odds, scene.vector, items, viewer.pulls[: scene.users.peak_count[user]], viewer.columns
        )


@helper
def _enjoyment_odds(enjoyable: Enjoyable, item: int, match: float) -> float:
    return single(enjoyable.items[item] + single(enjoyable.match) * match)


@kernel
def _slate_enjoyment(scene: Scene, users: Ints, slates: Ints, viewer: Viewer, result: Doubles) -> None:
    for row in range(len(slates)):
        items = slates[row, : filled(slates[row])]
        _set_pulls(scene, users[row], viewer)
        fill(viewer.odds[: with_padding(len(items))], 0.0)
        _add_match(scene, viewer, users[row], items, viewer.odds)
        for position, item in enumerate(items):
            result[row, position] = sigmoid(_enjoyment_odds(scene.enjoyable, item, viewer.odds[position]))


@helper
def attraction(scene: Scene, user: int, group: int, odds: float) -> float:
    return single(sigmoid(odds) * scene.users.appetite[user, group])


@helper
def attract_slate(scene: Scene, viewer: Viewer, row: int, user: int, slate: Ints, result: Doubles) -> None:
    count = filled(slate[: len(result)])
    log_odds(scene, viewer, row, user, slate[:count], viewer.odds)
    for position in range(count):
        item = unsigned(slate[position])
        group = unsigned(scene.group[item])
        if viewer.spent[item] != row:
            pull = attraction(scene, user, group, viewer.odds[position])
            result[position] = pull * scene.satiation[unsigned(viewer.above[group])]
        viewer.above[group] += 1
    for position in range(count):
        viewer.above[unsigned(scene.group[unsigned(slate[position])])] = 0


@kernel
def _slate_attraction(
    scene: Scene, requests: Requests, slates: Ints, viewer: Viewer, result: Doubles
) -> None:
    for row in range(len(slates)):
        focus(scene, requests, row, viewer)
        attract_slate(scene, viewer, row, requests.users[row], slates[row], result[row])
