from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Ints, Longs, ints, mark, slots_of
from simulator.core.draws import below, mix
from simulator.core.jit import kernel
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.core.tables import PerItem
from simulator.recommender.serving.draft import Draft, insert
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import DraftPlacement, PositionList, Turn


class Campaign(NamedTuple):
    chosen: PerItem[Bools]
    owed: PerItem[Ints]
    """Pinned exposures that each item may still get today."""


@component("pinned")
class Pinned(DraftPlacement):
    """Gives fixed positions to a campaign of items that no model chose, as operations or advertisers would.

    The campaign is drawn at random from `where`, and an item that retires is replaced. A position takes
    one of them at random, and is left to the funnel when the user may see none.
    """

    positions: PositionList = setting((1,), "The positions, counted from 1.")
    items: int = setting(30, "Items in the campaign.", ge=1, le=1000)
    daily_exposures: int | None = setting(
        None, "Guaranteed delivery: each item is pinned until it has so many that day.", ge=1, le=10**9
    )
    before_rerank: bool = setting(False, "Pins first, so that the re-ranker fills around them and sees them.")

    def turn(self) -> Turn:
        return Turn.BEFORE_RERANK if self.before_rerank else Turn.PINS

    def fixed_positions(self, slate_size: int) -> Ints:
        return np.array(sorted(set(self.positions)), np.int32) - 1

    def blank(self, view: View) -> Campaign:
        return Campaign(np.zeros(0, np.bool_), ints(0))

    def begin_day(self, state: Campaign, view: View) -> None:
        # Drawn by where it starts too, so that two campaigns of one system differ.
        pool = view.draws.shuffled("campaign", self.pool(view), view.catalogue.id, min(self.positions))
        members = pool[np.argsort(~state.chosen[pool], kind="stable")][: self.items]
        state.chosen[:] = False
        state.chosen[members] = True
        state.owed[:] = 2**31 - 1
        if self.daily_exposures:  # Each side of a test delivers its share, rounded at random.
            rounding = view.draws.uniform("pin's share", view.catalogue.id[members], view.day)
            state.owed[members] = self.daily_exposures * view.audience_share + rounding

    def apply(self, model: Campaign, draft: Draft, source: int, batch: Batch) -> None:
        members, positions = slots_of(model.chosen), self.fixed_positions(batch.slate_size)
        barred, open_to = ints(len(model.owed), fill=-1), np.empty_like(members)
        _pin(members, model.owed, positions, batch.hidden, batch.keys("pin"), barred, open_to, draft, source)


@kernel
def _pin(
    members: Ints,
    owed: Ints,
    positions: Ints,
    hidden: Ints,
    keys: Longs,
    barred: Ints,
    open_to: Ints,
    draft: Draft,
    source: int,
) -> None:
    for row in range(len(keys)):
        mark(barred, hidden[row], row)
        for position in range(draft.items.shape[1]):
            if draft.placed_by[row, position] and draft.items[row, position] != EMPTY:
                barred[draft.items[row, position]] = row
        choices = 0
        for position in positions:
            count = 0
            for item in members:
                open_to[count] = item
                count += barred[item] != row and owed[item] > 0
            if count and not draft.placed_by[row, position]:
                item = open_to[below(mix(keys[row], position), count)]
                insert(draft, row, position, item, source)
                choices = max(choices, count)  # Before any is drawn, each is as likely in every position.
                draft.propensities[row, position] = 1 / choices
                barred[item] = row
                owed[item] -= 1
