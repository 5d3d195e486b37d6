"""Neighbours by behaviour: items that the same users clicked."""

import math

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, Longs, filled, floats, ints, unsigned
from simulator.core.batches import Candidates, Ties
from simulator.core.jit import kernel
from simulator.kernels.recent_items import MEMORY, RecentItems, latest_items
from simulator.kernels.topk import Selection, room, select_top, selection

_SHRINK = 5.0
"""Added to the denominator, so that one shared user does not make two rare items twins."""


def co_clicked(
    recent: RecentItems, birth_day: Ints, allowed: Bools, due: Ints, count: int, ties: Ties
) -> Candidates:
    """For each item due, the best by shared clicks / (√(clicks × clicks) + 5), over users' latest clicks."""
    slots, histories = (
        len(allowed),
        latest_items(recent, np.arange(len(recent.total), dtype=np.int32), birth_day, MEMORY),
    )
    users, columns = np.nonzero(histories != EMPTY)
    items = histories[users, columns]
    starts = np.concatenate([[0], np.cumsum(np.bincount(items, minlength=slots))])
    clickers, found = users[np.argsort(items)], Candidates.blank(len(due), count)
    work = floats(slots), ints(slots), floats(room(slots)), selection(slots)
    _neighbours(histories, clickers, starts, allowed, due, ties, *work, found)
    return found


@kernel
def _neighbours(
    histories: Ints,
    clickers: Longs,
    starts: Longs,
    allowed: Bools,
    due: Ints,
    ties: Ties,
    shared: Floats,
    others: Ints,
    scores: Floats,
    work: Selection,
    found: Candidates,
) -> None:
    for row in range(len(due)):
        item, count = due[row], 0
        for user in clickers[starts[item] : starts[item + 1]]:
            for column in range(filled(histories[user])):
                other = unsigned(histories[user, column])
                if shared[other] == 0:
                    others[count] = other
                    count += 1
                shared[other] += 1
        for place in range(count):
            other = others[place]
            size = math.sqrt((starts[item + 1] - starts[item]) * (starts[other + 1] - starts[other]))
            scores[place] = shared[other] / (size + _SHRINK) if allowed[other] and other != item else -np.inf
            shared[other] = 0
        select_top(
            scores,
            others,
            count,
            ties.request_keys[row],
            ties.item_ids,
            work,
            found.items[row],
            found.scores[row],
        )
