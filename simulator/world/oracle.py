"""The oracle: the exact value of the best slate that each stage of the funnel still allowed.

The best slate from a set discounts each topic's j-th most attractive item by ρ^(j−1), and takes the top K.
The sets are nested, so one best slate is improved as the pre-ranked, the recalled and the rest are offered.
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, filled, floats, ints, single, unsigned
from simulator.core.batches import Requests, Served
from simulator.core.jit import helper, kernel
from simulator.core.lanes import (
    LANES,
    Lanes,
    at_least,
    count_bits,
    if_at_least,
    load,
    lowest_bit,
    maximum,
    minimum,
    padded,
    smallest,
    splat,
    sqrt,
    store,
)
from simulator.core.public import DIMENSIONS
from simulator.world.attention import ClickModel
from simulator.world.attraction import Scene, Viewer, attract_slate, attraction, focus, log_odds, viewer_for
from simulator.world.shelves import Shelves

_ROUNDING = 0.01
"""Slack in every bound, in log-odds, so that float32 rounding cannot rule out a winner."""

_RUN = 32
_ONE_LANE = np.eye(LANES, dtype=np.float32)


class Values(NamedTuple):
    """Expected clicks of five slates, for each request."""

    live: Doubles
    recalled: Doubles
    preranked: Doubles
    ranked: Doubles
    shown: Doubles


class _Best(NamedTuple):
    """The best slate so far, in no order, padded with places that are never the weakest."""

    attraction: Floats
    worth: Floats
    """Attraction after satiation."""
    topic: Floats
    gates: Floats
    """For each topic, log-odds below which an item cannot get in."""


class _Working(NamedTuple):
    reach: Floats
    hopefuls: Ints
    odds: Floats


def appraise(
    scene: Scene, shelves: Shelves, click_model: ClickModel, requests: Requests, served: Served
) -> tuple[Values, Doubles]:
    """The values, and the attraction of each slot shown."""
    rows, size = served.slates.shape
    slates = np.zeros((len(Values._fields), rows, size))
    best = _Best(floats(padded(size)), floats(padded(size)), floats(padded(size)), floats(len(shelves.cone)))
    work = _Working(floats(len(shelves.cone)), ints(_RUN), floats(_RUN))
    stages = served.recalled, served.ranked, served.slates
    _appraise(scene, shelves, requests, *stages, viewer_for(scene, requests), work, best, slates)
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
    work: _Working,
    best: _Best,
    slates: Doubles,
) -> None:
    for row in range(len(shown)):
        user = requests.users[row]
        focus(scene, requests, row, viewer)
        attract_slate(scene, viewer, row, user, shown[row], slates[4, row])
        attract_slate(scene, viewer, row, user, ranked[row], slates[3, row])
        for place in range(len(best.topic)):
            best.attraction[place], best.topic[place] = 0.0, -1.0
            best.worth[place] = 0.0 if place < shown.shape[1] else np.inf
        for start in range(0, len(best.gates), LANES):
            store(best.gates, start, -1e30)
        for stage in (2, 1, 0):
            if stage:
                _offer_all(scene, viewer, row, user, ranked[row] if stage == 2 else recalled[row], work, best)
            else:
                _offer_catalogue(scene, shelves, viewer, row, user, work.reach, best)
            _write_out(best, scene.satiation, slates[stage, row])


@helper
def _offer_all(
    scene: Scene, viewer: Viewer, row: int, user: int, items: Ints, work: _Working, best: _Best
) -> None:
    count = filled(items)
    for start in range(0, count, _RUN):
        # Sifting a run without branches lets the processor fetch many items at once.
        hopefuls = 0
        for column in range(start, min(start + _RUN, count)):
            item = unsigned(items[unsigned(column)])
            odds = log_odds(scene, viewer, user, item)
            work.hopefuls[unsigned(hopefuls)], work.odds[unsigned(hopefuls)] = item, odds
            hopefuls += (odds >= best.gates[unsigned(scene.topic[item])]) & (viewer.spent[item] != row)
        for place in range(hopefuls):
            _offer(scene, viewer, row, user, unsigned(work.hopefuls[place]), work.odds[place], best)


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
                item = unsigned(shelves.items[block, lowest_bit(hopefuls)])
                if viewer.spent[item] != row:
                    _offer(scene, viewer, row, user, item, log_odds(scene, viewer, user, item), best)
                hopefuls &= hopefuls - 1


@helper
def _bound_matches(scene: Scene, shelves: Shelves, viewer: Viewer, user: int, reach: Floats) -> None:
    """The most that an item of each topic can match: none is nearer to a peak than its cone's edge."""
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
def _offer(scene: Scene, viewer: Viewer, row: int, user: int, item: int, odds: float, best: _Best) -> None:
    """Adds an item to the slate, and drops whichever is then worth least."""
    topic = unsigned(scene.topic[item])
    if odds < best.gates[topic]:
        return
    viewer.spent[item] = row
    pull, above, lowest = attraction(scene, user, item, odds), 0, splat(np.inf)
    for start in range(0, len(best.topic), LANES):
        rivals, worth = _of_topic(best, start, topic), load(best.worth, start)
        above += count_bits(at_least(rivals, pull))
        worth = if_at_least(rivals, pull, worth, if_at_least(rivals, 0.0, worth * scene.satiation[1], worth))
        store(best.worth, start, worth)
        lowest = minimum(lowest, worth)
    least, own = smallest(lowest), single(pull * scene.satiation[above])
    if own <= least:
        best.gates[topic] = max(best.gates[topic], odds - _ROUNDING)  # No weaker one of its topic can.
        return

    for start in range(0, len(best.topic), LANES):
        weakest = at_least(least, load(best.worth, start))
        if weakest:
            # Whole blocks are written: reading a block just after writing one lane stalls.
            chosen = load(_ONE_LANE, lowest_bit(weakest))
            store(best.attraction, start, if_at_least(chosen, 1.0, pull, load(best.attraction, start)))
            store(best.worth, start, if_at_least(chosen, 1.0, own, load(best.worth, start)))
            store(best.topic, start, if_at_least(chosen, 1.0, topic, load(best.topic, start)))
            break
    if least > 0:
        gate = math.log(least / (single(1.000001) - least)) - _ROUNDING
        for start in range(0, len(best.gates), LANES):
            store(best.gates, start, maximum(load(best.gates, start), gate))


@helper
def _of_topic(best: _Best, start: int, topic: float) -> Lanes:
    """The attraction of the places that hold this topic, and -1 elsewhere."""
    gap = load(best.topic, start) - topic
    return if_at_least(0.0, gap * gap, load(best.attraction, start), -1.0)


@helper
def _write_out(best: _Best, satiation: Doubles, slate: Doubles) -> None:
    """Discounted just as a shown slate is, so that equal slates have equal values."""
    for place in range(len(slate)):
        pull, above = best.attraction[place], 0
        for start in range(0, len(best.topic), LANES):
            rivals = _of_topic(best, start, best.topic[place])
            earlier = (1 << min(max(place - start, 0), LANES)) - 1
            above += count_bits(at_least(rivals, pull) & (earlier | ~at_least(pull, rivals)))
        slate[place] = pull * satiation[above]
