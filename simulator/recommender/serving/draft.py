"""Slates while they are being put together. Unlike finished ones, they may have gaps."""

from typing import NamedTuple, Self

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, floats, ints
from simulator.core.jit import helper, kernel


class Draft(NamedTuple):
    items: Ints
    placed_by: Ints
    """The source bit of the placement that holds a position. 0 leaves the position to the funnel."""
    random: Bools
    """Whether each request bypassed the models."""
    weights: Floats
    """Each request's weight in training."""
    propensities: Floats
    """The chance that a position would get this item, where a placement drew it. Else NaN."""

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
    for place in range(len(items)):
        if not placed_by[place] and (gap != EMPTY or items[place] == item):
            if gap != EMPTY:
                items[gap] = items[place]
            gap, items[place] = place, EMPTY
    for place in range(position, len(items)):
        if not placed_by[place]:
            item, items[place] = items[place], item
    placed_by[position] = source


@kernel
def fill_free_positions(draft: Draft, rows: Ints, picks: Ints, source: int) -> None:
    """Gives the positions that no placement holds to each row's picks, in order."""
    for index in range(len(rows)):
        row, taken = rows[index], 0
        for place in range(draft.items.shape[1]):
            if not draft.placed_by[row, place]:
                item = picks[index, taken] if taken < picks.shape[1] else EMPTY
                draft.items[row, place], draft.placed_by[row, place] = item, source * (item != EMPTY)
                taken += 1


@kernel
def close_gaps(draft: Draft) -> None:
    for row in range(len(draft.items)):
        items, placed_by, count = draft.items[row], draft.placed_by[row], 0
        for place in range(len(items)):
            item, source = items[place], placed_by[place]
            if item != EMPTY:
                if count < place:
                    draft.propensities[row, count] = draft.propensities[row, place] = np.nan
                items[place], placed_by[place] = EMPTY, 0
                items[count], placed_by[count] = item, source
                count += 1


@kernel
def insert_all(draft: Draft, items: Ints, source: int) -> None:
    """Places each at its position, unless a placement holds that, or has placed the same item."""
    for row in range(len(items)):
        for position in range(items.shape[1]):
            item, free = items[row, position], not draft.placed_by[row, position]
            for other in range(items.shape[1]):
                free &= not (draft.placed_by[row, other] and draft.items[row, other] == item)
            if free and item != EMPTY:
                insert(draft, row, position, item, source)
