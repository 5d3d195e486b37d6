from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Floats, Ints, Longs, floats, ints, mark
from simulator.core.batches import Candidates, Ties
from simulator.core.jit import kernel
from simulator.core.registry import component
from simulator.kernels.topk import Selection, room, select_top, selection
from simulator.recommender.features.user_lists import MOST_FOLLOWS, Followed
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.stages.roles import Channel


class _ByAuthor(NamedTuple):
    """The pool, by rising author."""

    items: Ints
    authors: Longs
    scores: Floats


@component("following")
class Following(Channel):
    """Finds the newest items of the authors whom the user follows. It finds no others."""

    def reads(self) -> tuple[str, ...]:
        return ("followed",)

    def needs(self) -> set[str]:
        return {"enjoyment"}

    def prepare(self, state: None, view: View) -> _ByAuthor:
        pool, catalogue = self.pool(view), view.catalogue
        items = pool[np.argsort(catalogue.author[pool])]
        return _ByAuthor(
            items,
            catalogue.author[items],
            (1 / (1 + view.day - catalogue.birth_day[items])).astype(np.float32),
        )

    def recall(self, model: _ByAuthor, batch: Batch) -> Candidates:
        found, size = Candidates.unfilled(len(batch.hidden), self.quota), len(model.items)
        work = (
            ints(len(batch.view.catalogue.id), fill=-1),
            ints(room(size)),
            floats(room(size)),
            selection(size),
        )
        _recall(
            model,
            batch.view.feature_states["followed"],
            batch.requests.users,
            batch.hidden,
            batch.ties,
            *work,
            found,
        )
        return found


@kernel
def _recall(
    pool: _ByAuthor,
    followed: Followed,
    users: Ints,
    hidden: Ints,
    ties: Ties,
    taken: Ints,
    items: Ints,
    scores: Floats,
    selecting: Selection,
    found: Candidates,
) -> None:
    for row, user in enumerate(users):
        count = 0
        if followed.total[user]:
            mark(taken, hidden[row], row)
        for author in followed.authors[user, : min(followed.total[user], MOST_FOLLOWS)]:
            place = np.searchsorted(pool.authors, author)
            while place < len(pool.items) and pool.authors[place] == author:
                if taken[pool.items[place]] != row:
                    items[count], scores[count] = pool.items[place], pool.scores[place]
                    taken[items[count]] = row
                    count += 1
                place += 1
        key = ties.request_keys[row]
        select_top(scores, items, count, key, ties.item_ids, selecting, found.items[row], found.scores[row])
