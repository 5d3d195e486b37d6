"""Slates while they are being put together. Unlike finished ones, they may have gaps."""

from typing import NamedTuple, Self

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, floats, ints
from simulator.core.jit import helper, kernel


class Draft(NamedTuple):
    items: Ints
    placed_by: Ints
    """The source bit of the placement that holds a slot. 0 leaves the slot to the funnel."""
    random: Bools
    """Whether each request bypassed the models."""
    weights: Floats
    """Each request's weight in training."""
    propensities: Floats
    """The chance that a slot would get this item, where a placement drew it. Else NaN."""

    @classmethod
    def blank(cls, rows: int, size: int) -> Self:
        return cls.of(ints(rows, size, fill=EMPTY))

    @classmethod
    def of(cls, slates: Ints) -> Self:
        rows, unknown = len(slates), np.full(slates.shape, np.nan, np.float32)
        return cls(slates, ints(*slates.shape), np.zeros(rows, np.bool_), floats(rows) + 1, unknown)


@helper
def insert(draft: Draft, row: int, position: int, item: int, source: int) -> None:
    """Places an item. The funnel's items move down around what is placed, and the last one falls off."""
    items, placed_by = draft.items[row], draft.placed_by[row]
    gap = EMPTY
    for slot in range(len(items)):
        if not placed_by[slot] and (gap != EMPTY or items[slot] == item):
            if gap != EMPTY:
                items[gap] = items[slot]
            gap, items[slot] = slot, EMPTY
    for slot in range(position, len(items)):
        if not placed_by[slot]:
            item, items[slot] = items[slot], item
    placed_by[position] = source


@kernel
def fill_free_slots(draft: Draft, rows: Ints, picks: Ints, source: int) -> None:
    """Gives the slots that no placement holds to each row's picks, in order."""
    for index in range(len(rows)):
        row, taken = rows[index], 0
        for slot in range(draft.items.shape[1]):
            if not draft.placed_by[row, slot]:
                item = picks[index, taken] if taken < picks.shape[1] else EMPTY
                draft.items[row, slot], draft.placed_by[row, slot] = item, source * (item != EMPTY)
                taken += 1


@kernel
def close_gaps(draft: Draft) -> None:
    for row in range(len(draft.items)):
        items, placed_by, count = draft.items[row], draft.placed_by[row], 0
        for slot in range(len(items)):
            item, source = items[slot], placed_by[slot]
            if item != EMPTY:
                if count < slot:
                    draft.propensities[row, count] = draft.propensities[row, slot] = np.nan
                items[slot], placed_by[slot] = EMPTY, 0
                items[count], placed_by[count] = item, source
                count += 1
