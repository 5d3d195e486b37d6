"""The oracle: the exact value of the best slate that each stage of the funnel still allowed.

The best slate from a set discounts each topic's j-th most attractive item by ρ^(j−1), and takes the top K.
The sets are nested, so one best slate is improved as the pre-ranked, the recalled and the rest are offered.
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, filled, floats, ints
from simulator.core.batches import Requests, Served
from simulator.core.jit import helper, kernel
from simulator.core.lanes import LANES, at_least, load, lowest_bit, maximum, minimum, splat, sqrt, store
from simulator.core.public import DIMENSIONS
from simulator.world.attention import ClickModel
from simulator.world.attraction import Scene, Viewer, attract_slate, attraction, focus, log_odds, viewer_for
from simulator.world.shelves import Shelves

_ROUNDING = 0.01
"""Slack in every bound, in log-odds, so that float32 rounding cannot rule out a winner."""


class Values(NamedTuple):
    """Expected clicks of five slates, for each request."""

    live: Doubles
    recalled: Doubles
    preranked: Doubles
    ranked: Doubles
    shown: Doubles


class _Best(NamedTuple):
    """The best slate so far, in no order, before satiation."""

    attraction: Doubles
    topic: Ints
    above: Ints
    """How many of its topic stand above it."""
    gates: Floats
    """For each topic, log-odds below which an item cannot get in."""


def appraise(
    scene: Scene, shelves: Shelves, click_model: ClickModel, requests: Requests, served: Served
) -> tuple[Values, Doubles]:
    """The values, and the attraction of each slot shown."""
    rows, size = served.slates.shape
    slates = np.zeros((len(Values._fields), rows, size))
    best = _Best(np.zeros(size + 1), ints(size + 1), ints(size + 1), floats(len(shelves.cone)))
    viewer, reach = viewer_for(scene, requests), floats(len(shelves.cone))
    _appraise(scene, shelves, requests, served.recalled, served.ranked, served.slates, viewer, reach, best, slates)
    slates[:3] = np.sort(slates[:3])[..., ::-1]
    return Values(*np.einsum("ijk->ij", click_model.click_chances(slates))), slates[-1]


@kernel
def _appraise(
    scene: Scene,
    shelves: Shelves,
    requests: Requests,
    recalled: Ints,
    ranked: Ints,
    shown: Ints,
    viewer: Viewer,
    reach: Floats,
    best: _Best,
    slates: Doubles,
) -> None:
    for row in range(len(shown)):
        user = requests.users[row]
        focus(scene, requests, row, viewer)
        attract_slate(scene, viewer, row, user, shown[row], slates[4, row])
        attract_slate(scene, viewer, row, user, ranked[row], slates[3, row])
        for place in range(len(best.topic)):
            best.attraction[place], best.topic[place], best.above[place] = 0.0, -1, 0
        for start in range(0, len(reach), LANES):
            store(best.gates, start, -1e30)
        for stage in (2, 1, 0):
            if stage:
                _offer_all(scene, viewer, row, user, ranked[row] if stage == 2 else recalled[row], best)
            else:
                _offer_catalogue(scene, shelves, viewer, row, user, reach, best)
            for place in range(shown.shape[1]):
                slates[stage, row, place] = best.attraction[place] * scene.satiation[best.above[place]]


@helper
def _offer_all(scene: Scene, viewer: Viewer, row: int, user: int, items: Ints, best: _Best) -> None:
    for column in range(filled(items)):
        _offer(scene, viewer, row, user, np.uint32(items[column]), best)  # type: ignore[arg-type]


@helper
def _offer_catalogue(
    scene: Scene, shelves: Shelves, viewer: Viewer, row: int, user: int, reach: Floats, best: _Best
) -> None:
    peaks = scene.users.peak_count[user]
    _bound_matches(scene, shelves, viewer, user, reach)
    for shelf in range(len(shelves.starts) - 1):
        topic = shelf >> 1
        fit = scene.users.taste[user] * (2 * (shelf & 1) - 1)
        for block in range(shelves.starts[shelf], shelves.starts[shelf + 1]):
            needed = best.gates[topic] - fit
            if shelves.appeal[block, 0] + reach[topic] < needed:
                break
            match = splat(-np.inf)
            for peak in range(peaks):
                even, odd = splat(0.0), splat(0.0)
                for axis in range(0, DIMENSIONS, 2):
                    even += load(shelves.vectors, (block, axis)) * viewer.pulls[peak, axis]
                    odd += load(shelves.vectors, (block, axis + 1)) * viewer.pulls[peak, axis + 1]
                match = maximum(match, even + odd)
            hopefuls = at_least(match + load(shelves.appeal, block), needed)
            while hopefuls:
                _offer(scene, viewer, row, user, np.uint32(shelves.items[block, lowest_bit(hopefuls)]), best)  # type: ignore[arg-type]
                hopefuls &= hopefuls - 1


@helper
def _bound_matches(scene: Scene, shelves: Shelves, viewer: Viewer, user: int, reach: Floats) -> None:
    """The most that any item of each topic can match: none lies nearer to a peak than the edge of its cone."""
    for start in range(0, len(reach), LANES):
        cone, most = load(shelves.cone, start), splat(-np.inf)
        for peak in range(scene.users.peak_count[user]):
            cosine = splat(0.0)
            for axis in range(DIMENSIONS):
                cosine += load(shelves.directions, (axis, start)) * scene.users.peaks[user, peak, axis]
            cosine = minimum(cosine, cone)
            sines = sqrt(maximum((1.0 - cosine * cosine) * (1.0 - cone * cone), 0.0))
            most = maximum(most, (cosine * cone + sines) * viewer.strengths[peak])
        store(reach, start, most + _ROUNDING)


@helper
def _offer(scene: Scene, viewer: Viewer, row: int, user: int, item: int, best: _Best) -> None:
    odds, topic = log_odds(scene, viewer, user, item), np.uint32(scene.topic[item])
    if odds < best.gates[topic] or viewer.spent[item] == row:
        return
    viewer.spent[item] = row
    _admit(attraction(scene, user, item, odds), topic, odds, scene.satiation, best)  # type: ignore[arg-type]


@helper
def _admit(pull: float, topic: int, odds: float, satiation: Doubles, best: _Best) -> None:
    """Adds an item to the slate, and drops whichever is then worth least."""
    size = len(best.topic) - 1
    above, below, weakest, least = 0, 0, size, np.inf
    for place in range(size):
        same, lower = best.topic[place] == topic, best.attraction[place] < pull
        above += same & (not lower)
        below += same & lower
        best.above[place] += same & lower
        worth = best.attraction[place] * satiation[np.uint32(best.above[place])]
        # Of equals, the lowest of its topic must go, or those below it would keep a wrong discount.
        if worth < least or (worth == least and best.above[place] > best.above[weakest]):
            weakest, least = place, worth
    if below == 0 and pull * satiation[above] <= least:
        best.gates[topic] = max(best.gates[topic], odds - _ROUNDING)  # Nothing weaker of this topic can do better.
        return
    best.attraction[weakest], best.topic[weakest], best.above[weakest] = pull, topic, above
    if least > 0:
        gate = math.log(np.float32(least / (1 - least + 1e-9))) - _ROUNDING
        for start in range(0, len(best.gates), LANES):
            store(best.gates, start, maximum(load(best.gates, start), gate))
