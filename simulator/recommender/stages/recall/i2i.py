from typing import Literal, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, filled, floats, ints, single, unsigned
from simulator.core.batches import Candidates, Ties
from simulator.core.jit import kernel
from simulator.core.registry import component
from simulator.core.settings import setting
from simulator.core.tables import ItemsPerItem, PerItem
from simulator.core.threads import by_rows
from simulator.kernels.prefetch import prefetch_row
from simulator.kernels.recent_items import MEMORY, RecentItems, fetch_latest, list_latest
from simulator.kernels.search import nearest
from simulator.kernels.search_index import build_index
from simulator.kernels.topk import Selection, room, select_top, selection
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.recall.co_clicks import co_clicked
from simulator.recommender.stages.recall.lists import top_up
from simulator.recommender.stages.roles import Channel, Learning
from simulator.recommender.training.log import Log
from simulator.recommender.training.targets import examples_of

_REFRESH_DAYS = 3
"""A list is rebuilt at a click on its item, once it is this old."""


class Neighbours(NamedTuple):
    items: ItemsPerItem
    similarity: PerItem[Floats]
    fresh_for: PerItem[Floats]
    """Days until the list is due to be rebuilt."""


class _Working(NamedTuple):
    triggers: Ints
    sums: Floats
    """For each item; between rows they equal `empty_sums`."""
    empty_sums: Floats
    """0, or -inf for an item that is not allowed. One more of those at the end stands for EMPTY."""
    items: Ints
    scores: Floats


@component("i2i")
class ItemToItem(Learning, Channel):
    """Finds the neighbours of what the user clicked, or liked, last. Random picks fill what is left."""

    by: Literal["content", "co_clicks"] = setting("content", "Like content, or clicks by the same users.")
    starts_from: Literal["clicks", "likes"] = setting("clicks", "The user's items whose neighbours it finds.")
    triggers: int = setting(8, "So many of the latest, whose neighbours are looked up.", ge=1, le=MEMORY)
    neighbours: int = setting(30, "Neighbours kept for each clicked item.", ge=1, le=500)

    def reads(self) -> tuple[str, ...]:
        return ("liked",) if self.starts_from == "likes" else ()

    def needs(self) -> set[str]:
        return {"enjoyment"} if self.starts_from == "likes" else set()

    def blank(self, view: View) -> Neighbours:
        return Neighbours(ints(0, self.neighbours), floats(0, self.neighbours), floats(0))

    def shape(self) -> object:
        return self.by, self.neighbours

    def train(self, state: Neighbours, log: Log, view: View) -> None:
        clicked = np.zeros(len(state.items), np.bool_)
        for shown in examples_of(log, "clicks", view):
            clicked[
                shown.items[(shown.labels > 0) & (shown.items != EMPTY) & (shown.weights[:, None] > 0)]
            ] = True
        state.fresh_for[:] -= view.days_since_training
        due = np.flatnonzero(clicked & (state.fresh_for <= 0)).astype(np.int32)
        content, ids = view.padded_catalogue.content, view.catalogue.id
        ties = Ties(view.draws.keys("neighbour ties", ids[due], view.day), ids)
        if self.by == "content":
            index, itself = build_index(self.pool(view), view.padded_catalogue.content), due.reshape(-1, 1)
            found = nearest(index, content[due], itself, self.neighbours, ties)
        else:
            recent, allowed = view.statistics.recent, self.where.items(view.catalogue, view.day)
            found = co_clicked(recent, view.catalogue.birth_day, allowed, due, self.neighbours, ties)
        state.items[due], state.similarity[due], state.fresh_for[due] = *found, _REFRESH_DAYS

    def prepare(self, state: Neighbours, view: View) -> tuple[Neighbours, Ints, Floats]:
        pool, empty_sums = self.pool(view), np.full(len(view.catalogue.id) + 1, -np.inf, np.float32)
        empty_sums[pool] = 0
        return state, pool, empty_sums

    def recall(self, model: tuple[Neighbours, Ints, Floats], batch: Batch) -> Candidates:
        state, pool, empty_sums = model
        view, most = batch.view, self.triggers * self.neighbours
        found, hidden, ties = Candidates.unfilled(len(batch.hidden), self.quota), batch.hidden, batch.ties
        recent = view.feature_states["liked"] if self.starts_from == "likes" else view.statistics.recent

        def find(part: slice) -> None:
            work = _Working(
                ints(self.triggers), empty_sums.copy(), empty_sums, ints(most), floats(room(most))
            )
            asked = batch.requests.users[part], hidden[part], ties.rows(part)
            _recall(state, recent, view.catalogue.birth_day, *asked, work, selection(most), found.rows(part))

        by_rows(find, len(hidden))
        return top_up(found, pool, batch.hidden, batch.keys("i2i top-up"), len(view.catalogue.id))


@kernel
def _recall(
    state: Neighbours,
    recent: RecentItems,
    birth_day: Ints,
    users: Ints,
    hidden: Ints,
    ties: Ties,
    work: _Working,
    selecting: Selection,
    found: Candidates,
) -> None:
    """An item scores the sum of its similarities to the triggers that list it."""
    for row in range(len(users)):
        fetch_latest(recent, users[min(row + 1, len(users) - 1)])
        triggers, width = (
            list_latest(recent, users[row], -(2**31), birth_day, work.triggers),
            state.items.shape[1],
        )
        for back in range(triggers):
            prefetch_row(state.items, work.triggers[back])
            prefetch_row(state.similarity, work.triggers[back])
        own_hidden, count = hidden[row, : filled(hidden[row])], triggers * width
        for item in own_hidden:
            work.sums[unsigned(item)] = -np.inf
        for back in range(triggers):
            trigger = unsigned(work.triggers[back])
            for rank in range(width):
                item = min(unsigned(state.items[trigger, rank]), unsigned(len(work.sums) - 1))
                work.items[unsigned(back * width + rank)] = item
                work.sums[item] += max(state.similarity[trigger, rank], single(0))
        for place in range(count):  # An item's first mention takes its sum.
            item = unsigned(work.items[place])
            work.scores[place], work.sums[item] = work.sums[item], -np.inf
        for touched in (work.items[:count], own_hidden):
            for item in touched:
                work.sums[unsigned(item)] = work.empty_sums[unsigned(item)]
        key = ties.request_keys[row]
        select_top(
            work.scores, work.items, count, key, ties.item_ids, selecting, found.items[row], found.scores[row]
        )
