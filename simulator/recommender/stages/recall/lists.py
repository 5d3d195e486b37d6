"""Filling a quota from one list that all requests share."""

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, filled, ints, mark, unsigned
from simulator.core.batches import Candidates, Ties
from simulator.core.draws import below, mix, unit
from simulator.core.jit import kernel
from simulator.core.threads import by_rows
from simulator.kernels.topk import best_first, end_row, keep_best
from simulator.recommender.serving.view import Batch


def top_of(pool: Ints, scores: Floats, quota: int, key: Longs, batch: Batch) -> Candidates:
    """The pool's best for each request. One key breaks the ties for all."""
    ties = Ties(key, batch.ties.item_ids)
    enough = keep_best(Candidates(pool[None], scores[None]), quota + batch.hidden.shape[1], ties)
    found = Candidates.unfilled(len(batch.hidden), quota)
    _take_in_order(best_first(enough, ties)[0], batch.hidden, ints(len(ties.item_ids), fill=-1), found)
    return found


def top_up(found: Candidates, pool: Ints, hidden: Ints, keys: Longs, slots: int) -> Candidates:
    """Fills short rows with uniform picks from the pool, which score below 0 in a random order."""

    def fill(part: slice) -> None:
        _top_up(pool, hidden[part], keys[part], ints(slots, fill=-1), np.empty_like(pool), found.rows(part))

    if (found.items[:, -1] == EMPTY).any():
        by_rows(fill, len(hidden))
    return found


@kernel
def _take_in_order(ordered: Candidates, hidden: Ints, taken: Ints, found: Candidates) -> None:
    for row in range(len(hidden)):
        mark(taken, hidden[row], row)
        count = 0
        for place in range(ordered.items.shape[1]):
            if count == found.items.shape[1]:
                break
            item = unsigned(ordered.items[0, place])
            found.items[row, count], found.scores[row, count] = item, ordered.scores[0, place]
            count += taken[item] != row  # A branch here is often mispredicted.
        end_row(found.items[row], found.scores[row], count)


@kernel
def _top_up(pool: Ints, hidden: Ints, keys: Longs, taken: Ints, deck: Ints, found: Candidates) -> None:
    for place in range(len(pool)):
        deck[place] = pool[place]
    for row in range(len(hidden)):
        count, quota = filled(found.items[row]), found.items.shape[1]
        if count == quota:
            continue
        mark(taken, hidden[row], row)
        mark(taken, found.items[row], row)
        dealt = 0
        while count < quota and dealt < len(deck):
            place = dealt + below(mix(keys[row], dealt), len(deck) - dealt)
            item, deck[place] = deck[place], deck[dealt]
            dealt += 1
            if taken[item] != row:
                found.items[row, count], found.scores[row, count] = item, -unit(mix(~keys[row], dealt))
                count += 1
        # Undo the shuffle, so that a request's picks do not depend on the requests before it.
        for undone in range(dealt):
            place = undone + below(mix(keys[row], undone), len(deck) - undone)
            deck[place] = pool[place]
