"""What exploration adds to an item's log-odds, the same at every stage of one request."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints, filled, floats, unsigned
from simulator.core.batches import Ties
from simulator.core.jit import helper, kernel

WINDOWS = 4096
"""Each request reads the draws from one of so many starts, which spares a draw for every pair."""


class ExplorationBonus(NamedTuple):
    spread: Floats
    """For each item slot. Empty when nothing explores."""
    draws: Floats
    """As many as the slots and WINDOWS together."""


NO_BONUS = ExplorationBonus(floats(0), floats(0))


@helper
def add_bonus(bonus: ExplorationBonus, start: int, items: Ints, scores: Floats) -> None:
    for place in range(len(items) if len(bonus.spread) else 0):
        item = unsigned(items[place])
        scores[place] += bonus.spread[item] * bonus.draws[unsigned(start + item)]


@kernel
def add_to_rows(bonus: ExplorationBonus, starts: Ints, items: Ints, scores: Floats) -> None:
    for row in range(len(items)):
        add_bonus(bonus, starts[row], items[row, : filled(items[row])], scores[row])


def bonus_starts(ties: Ties) -> Ints:
    """Where each request starts to read the draws."""
    return (ties.request_keys % WINDOWS).astype(np.int32)
