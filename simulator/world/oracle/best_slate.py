"""The best slate from a set of items that grows.

It discounts each group's j-th most attractive item by ρ^(j−1), and takes the top K.
An item that has once lost can never win later, so only the winners are kept.
"""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Doubles, Floats, Ints, aligned, floats, single, unsigned
from simulator.core.jit import helper
from simulator.kernels.lanes import (
    LANES,
    at_least,
    counting,
    exp,
    if_at_least,
    if_equal,
    largest,
    load,
    log,
    maximum,
    padded,
    smallest,
    splat,
    store,
)
from simulator.kernels.packing import pack
from simulator.world.behaviour.attraction import Scene, Viewer, attraction, log_odds

_ROUNDING = 0.01
"""Slack in every gate, in log-odds, so that float32 rounding cannot rule out a winner."""

_TINY = 1e-37
_SHUT = np.array([0, np.inf], np.float32)
"""Added to a gate, which spares a branch."""


class BestSlate(NamedTuple):
    """Working space. The entrants start with the winners so far, best first."""

    odds: Floats
    groups: Floats
    worth: Floats
    """Attraction after satiation."""
    winners: Floats
    """Their log-odds, group and worth."""
    appetite: Floats
    bars: Floats
    """For each group, the attraction below which an item cannot win."""
    gates: Floats
    """The same in log-odds, and then once more, so that there is one for each shelf."""


def best_slate_for(scene: Scene, candidates: int, size: int) -> BestSlate:
    room, width = padded(candidates + size) + LANES, padded(scene.users.appetite.shape[1])
    odds, groups, worth = aligned(3, room)
    return BestSlate(odds, groups, worth, floats(size, 3), floats(width), floats(width), floats(2 * width))


@helper
def begin(scene: Scene, user: int, best: BestSlate) -> None:
    for group in range(scene.users.appetite.shape[1]):
        best.appetite[group] = scene.users.appetite[user, group]
    for start in range(0, len(best.gates), LANES):
        store(best.gates, start, -1e30)


@helper
def enter(
    scene: Scene, viewer: Viewer, row: int, user: int, candidates: Ints, best: BestSlate, count: int
) -> int:
    """Adds those that pass their gate to `count` entrants, and returns the new count. None is tried twice."""
    first = count
    log_odds(scene, viewer, row, user, candidates, best.odds[first:])
    for place in range(len(candidates)):
        item = unsigned(candidates[place])
        best.groups[unsigned(first + place)] = group = scene.group[item]
        best.worth[place] = best.gates[unsigned(group)] + _SHUT[unsigned(viewer.spent[item] == row)]
        viewer.spent[item] = row
    store(best.worth, len(candidates), np.nan)
    for start in range(0, len(candidates), LANES):
        odds, groups = load(best.odds, first + start), load(best.groups, first + start)
        passing = at_least(odds, load(best.worth, start))
        pack(best.odds, count, odds, passing)
        count = pack(best.groups, count, groups, passing)
    return count


@helper
def settle(scene: Scene, viewer: Viewer, best: BestSlate, count: int) -> int:
    """Leaves only the winners among the entrants, and raises the gates. Returns how many won."""
    for place in range(count):
        best.worth[place] = best.appetite[unsigned(best.groups[place])]
    store(best.worth, count, 0.0)
    store(best.odds, count, 0.0)
    for start in range(0, count, LANES):
        store(best.worth, start, load(best.worth, start) / (1.0 + exp(0.0 - load(best.odds, start))))

    won, winner, group, least, kept = 0, single(-1), single(-1), single(0), single(scene.satiation[1])
    while won < len(best.winners):
        most, where, places = splat(0.0), splat(0.0), counting(0.0)
        for start in range(0, count, LANES):
            worth = load(best.worth, start)
            worth = if_equal(load(best.groups, start), group, worth * kept, worth)
            worth = if_equal(places, winner, 0.0, worth)
            store(best.worth, start, worth)
            where, most = if_at_least(worth, most, places, where), maximum(worth, most)
            places += LANES
        least = largest(most)
        if least == 0:
            break
        winner = smallest(if_at_least(most, least, where, np.inf))
        group = best.groups[unsigned(winner)]
        best.winners[won, 0], best.winners[won, 1] = best.odds[unsigned(winner)], group
        best.winners[won, 2] = least
        won += 1
    for place in range(won):
        best.odds[place], best.groups[place] = best.winners[place, 0], best.winners[place, 1]
    _raise_gates(scene, viewer, best, won, least)
    return won


@helper
def _raise_gates(scene: Scene, viewer: Viewer, best: BestSlate, won: int, least: float) -> None:
    """An item must beat its group's last winner, or else, standing below that one, the last winner of all."""
    width = len(best.bars)
    for start in range(0, width, LANES):
        store(best.bars, start, least)
    for place in range(won):
        group = unsigned(best.groups[place])
        above = unsigned(viewer.above[group])
        own, below = best.winners[place, 2] / scene.satiation[above], scene.satiation[above + 1]
        best.bars[group] = min(own, least / below) if below > 0 else own
        viewer.above[group] += 1
    _forget_groups(viewer, best, won)
    for start in range(0, width, LANES):
        bars = load(best.bars, start)
        rest = load(best.appetite, start) * 1.00001 - bars
        gates = log(maximum(bars, _TINY)) - log(maximum(rest, _TINY)) - _ROUNDING
        store(best.gates, start, gates)
        store(best.gates, width + start, gates)


@helper
def write_out(scene: Scene, viewer: Viewer, user: int, best: BestSlate, won: int, slate: Doubles) -> None:
    """Discounted just as a shown slate is, so that equal slates have equal values."""
    for place in range(won):
        group = unsigned(best.groups[place])
        pull = attraction(scene, user, group, best.odds[place])
        slate[place] = pull * scene.satiation[unsigned(viewer.above[group])]
        viewer.above[group] += 1
    _forget_groups(viewer, best, won)


@helper
def _forget_groups(viewer: Viewer, best: BestSlate, won: int) -> None:
    for place in range(won):
        viewer.above[unsigned(best.groups[place])] = 0
