from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from simulator.core.arrays import EMPTY, Floats, Ints, Longs, floats, ints, mark, single
from simulator.core.jit import helper, kernel
from simulator.core.registry import component
from simulator.core.settings import Share, refusal, setting
from simulator.recommender.serving.draft import Draft, insert
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import DraftPlacement, PositionList, Turn

_FAN = 0.15
"""A user is a likely fan of a topic that has this share of their clicks, or is one of their tags."""
_LOOKAHEAD = 512
"""How far down the queue a request looks for an item that the user may be a fan of."""


class Account(NamedTuple):
    days_on: Ints
    positions: Longs
    """Today's positions that the floor took, and all that it saw."""


class Queue(NamedTuple):
    """The items that are owed exposures, the soonest due first."""

    account: Account
    items: Ints
    targets: Longs
    """For each slot, the exposures that its item should have had by tonight."""
    pressing: int
    """The first so many go to anyone."""


@component("exposure_floor")
class ExposureFloor(DraftPlacement):
    """Places items until each has had a minimum of exposures, the soonest due first.

    Exposures from any source count, and an item that has its minimum is never placed. What is still missing
    at an item's deadline is written off, and reported as `floor_shortfall`.
    """

    exposures: int = setting(100, "N: the exposures that each item is owed.", ge=0, le=10**9)
    within_days: int = setting(5, "Days from an item's arrival to its deadline.", ge=1, le=3650)
    include_live: bool = setting(
        True, "Items that are live at launch are owed it too, from that day. Their past exposures count."
    )
    positions: PositionList | None = setting(
        None, "The positions that it may use, from 1. Default: every third."
    )
    max_share: Share = setting(1.0, "Cap on its share of each day's positions.")
    paced: bool = setting(
        True, "Spreads them over all days but the last, so that the funnel can deliver some. Off: at once."
    )
    seek_fans: bool = setting(False, "For the first half of its time, an item goes only to likely fans.")

    @model_validator(mode="after")
    def _check_ages(self) -> Self:
        if self.where.age_days:
            raise refusal("where", "a floor picks items by age through `within_days` and `include_live`")
        return self

    def turn(self) -> Turn:
        return Turn.FLOORS

    def fixed_positions(self, slate_size: int) -> Ints:
        positions = self.positions or range(min(3, slate_size), slate_size + 1, 3)
        return np.array(sorted(set(positions)), np.int32) - 1

    def blank(self, view: View) -> Account:
        return Account(ints(1), np.zeros(2, np.int64))

    def begin_day(self, state: Account, view: View) -> None:
        state.days_on[0] = state.days_on[0] + 1 if self.enabled else 0
        state.positions[:] = 0

    def prepare(self, state: Account, view: View) -> Queue:
        items, days_left = self._promised(state, view)
        day, days = self.within_days + 1 - days_left.astype(np.int64), max(self.within_days - 1, 1)
        targets = np.zeros_like(view.statistics.exposures)
        targets[items] = -(-self.exposures * np.minimum(day, days) // days) if self.paced else self.exposures
        owed = (days_left > 0) & (view.statistics.exposures[items] < targets[items])
        items, days_left = items[owed], days_left[owed]
        order = np.lexsort((view.draws.keys("floor queue", view.catalogue.id[items]), days_left))
        pressing = (
            np.count_nonzero(days_left <= (self.within_days + 1) // 2) if self.seek_fans else len(items)
        )
        return Queue(state, items[order], targets, int(pressing))

    def apply(self, model: Queue, draft: Draft, source: int, batch: Batch) -> None:
        view, users = batch.view, batch.requests.users
        owed = model.targets - view.statistics.exposures
        liking = floats(0, 0)
        if self.seek_fans:
            clicks = view.statistics.user_topic[users, :, 0]
            liking = clicks / (clicks.sum(axis=1, keepdims=True) + view.feature_settings.user_prior)
            liking[np.arange(len(users))[:, None], view.audience.tags[users]] += _FAN
        positions, barred = self.fixed_positions(batch.slate_size), ints(len(owed), fill=-1)
        _place(
            model,
            owed,
            positions,
            self.max_share,
            liking,
            view.catalogue.topic,
            batch.hidden,
            barred,
            draft,
            source,
        )

    def accounts(self, state: Account, view: View) -> dict[str, tuple[float, float]]:
        items, days_left = self._promised(state, view)
        missing = np.maximum(self.exposures - view.statistics.exposures[items[days_left == 1]], 0)
        running = days_left > 1
        had = view.statistics.exposures[items[running]]
        even_pace = (
            self.exposures * (self.within_days + 1 - days_left[running].astype(np.int64)) // self.within_days
        )
        return {
            "floor_delivered": (float(np.minimum(had, self.exposures).sum()), self.exposures * len(had)),
            "floor_on_pace": (float(np.minimum(had, even_pace).sum()), float(even_pace.sum())),
            "floor_shortfall": (float(missing.sum()), self.exposures * len(missing)),
            "floor_met": (float(np.count_nonzero(missing == 0)), len(missing)),
        }

    def _promised(self, state: Account, view: View) -> tuple[Ints, Ints]:
        """The items that the floor covers, and the days that each has left, today included."""
        launch, items, born = view.day + 1 - int(state.days_on[0]), self.pool(view), view.catalogue.birth_day
        if not self.include_live:
            items = items[born[items] >= launch]
        return items, np.maximum(born[items], launch) + self.within_days - view.day


@kernel
def _place(
    queue: Queue,
    owed: Longs,
    positions: Ints,
    max_share: float,
    liking: Floats,
    topic: Ints,
    hidden: Ints,
    barred: Ints,
    draft: Draft,
    source: int,
) -> None:
    """Counts down request by request, so that no size of batch can overshoot."""
    head, used = 0, queue.account.positions
    for row in range(len(hidden)):
        used[1] += draft.items.shape[1]
        while head < len(queue.items) and owed[queue.items[head]] <= 0:
            head += 1
        mark(barred, hidden[row], row)
        for item in draft.items[row]:
            if item != EMPTY:
                barred[item] = row
        for position in positions:
            if draft.random[row] or draft.placed_by[row, position] or used[0] + 1 > max_share * used[1]:
                continue
            item = _next_owed(queue, head, owed, barred, row, liking, topic)
            if item == EMPTY:
                break
            insert(draft, row, position, item, source)
            barred[item] = row
            used[0] += 1
        for item in draft.items[row]:
            if item != EMPTY:
                owed[item] -= 1


@helper
def _next_owed(
    queue: Queue, head: int, owed: Longs, barred: Ints, row: int, liking: Floats, topic: Ints
) -> int:
    passed_over = 0
    for place in range(head, len(queue.items)):
        item: int = queue.items[place]
        if owed[item] > 0 and barred[item] != row:
            if place < queue.pressing or liking[row, topic[item]] >= single(_FAN):
                return item
            passed_over += 1
            if passed_over == _LOOKAHEAD:
                break
    return EMPTY
