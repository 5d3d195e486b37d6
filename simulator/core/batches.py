"""What passes between the stages, a row for each request."""

from typing import NamedTuple, Self

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, Longs, floats, ints
from simulator.core.threads import EVERY_ROW

VISITS_AT_ONCE = 4096
"""A tick's visits are served in groups of this many, so that memory does not grow with the traffic."""
MAX_SLATE = 100
MAX_QUOTA = 5000
LEVELS = 4
"""Of relevance to a query: 0 is irrelevant."""
MAX_CHANNELS, MAX_PLACEMENTS = 12, 4
MAX_SOURCES = MAX_CHANNELS + MAX_PLACEMENTS


class Requests(NamedTuple):
    """One page for each of some users, none of them twice."""

    day: int
    tick: int
    spell: int
    """With the user, this names the visit. Spells count on from day to day."""
    page: int
    users: Ints
    earlier: Ints
    """The slates of the visit's earlier pages, side by side."""
    queries: Floats = floats(0, 0)
    """A vector for each request, of zeros if it has no query. It has no rows in a world without search."""
    in_feed: bool = False
    """Whether positions run on from the earlier pages."""

    @property
    def first_position(self) -> int:
        """Of this page, from 0."""
        return self.earlier.shape[1] if self.in_feed else 0

    @property
    def when(self) -> tuple[int, int, int]:
        return self.tick, self.spell, self.page

    def rows(self, rows: Ints | slice) -> "Requests":
        if rows is EVERY_ROW:
            return self
        queries = self.queries[rows] if len(self.queries) else self.queries
        return self._replace(users=self.users[rows], earlier=self.earlier[rows], queries=queries)


def positions_from(first: Ints | int, size: int) -> Ints:
    """Of pages that start there, as models and counts know them: all from MAX_SLATE on are one."""
    return np.minimum(np.add.outer(first, np.arange(size)), MAX_SLATE - 1).astype(np.int32)


class Candidates(NamedTuple):
    """Item slots and their scores, in no order unless stated. A short row ends in EMPTY and -inf."""

    items: Ints
    scores: Floats

    @classmethod
    def blank(cls, rows: int, width: int) -> Self:
        return cls(ints(rows, width, fill=EMPTY), np.full((rows, width), -np.inf, np.float32))

    @classmethod
    def unfilled(cls, rows: int, width: int) -> Self:
        """For a kernel that writes every place."""
        return cls(np.empty((rows, width), np.int32), np.empty((rows, width), np.float32))

    def rows(self, rows: slice) -> "Candidates":
        return self if rows is EVERY_ROW else Candidates(self.items[rows], self.scores[rows])


class Ties(NamedTuple):
    """What equal scores are ordered by."""

    request_keys: Longs
    item_ids: Longs

    def rows(self, rows: slice) -> "Ties":
        return self if rows is EVERY_ROW else Ties(self.request_keys[rows], self.item_ids)


class Diagnostics(NamedTuple):
    """What the recommender tells of its workings, where a study measures them."""

    predicted_ctr: Floats | None = None
    """Of each item shown, at its position."""
    predicted_ctr_on_top: Floats | None = None
    rescored: dict[str, Floats] | None = None
    """Under each way to score, values by request, serving position and candidate, for a few requests."""
    stages: dict[str, Candidates] | None = None
    """The scores of each stage that serves."""
    ties: Ties | None = None


class Served(NamedTuple):
    """The items at each stage of the funnel."""

    recalled: Ints
    ranked: Ints
    """Those that passed pre-rank, in the ranker's order."""
    slates: Ints
    sources: Ints
    """For each position, a bit for each of the system's sources that found its item."""
    random: Bools
    """Whether each request bypassed the models."""
    propensities: Floats
    """The chance that a position would get this item, where a placement drew it. Else NaN."""
    diagnostics: Diagnostics
    first_position: int
