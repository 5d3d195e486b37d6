"""The recommender's record of what it was asked, what it showed and what came of it."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, Longs, filled, ints
from simulator.core.batches import Candidates, Feedback, Requests, Sales
from simulator.core.draws import below, mix
from simulator.core.jit import kernel
from simulator.core.public import Turnover

PAIRS = 2
"""Of each request's order, so many of the top tenth are logged, and as many of the bottom tenth."""
MAX_BYTES = 200_000_000
"""Of features. A log that holds more is trained on at once, and emptied."""


class Examples(NamedTuple):
    """Labelled items with their features as served, a row for each request. Any item may be EMPTY."""

    users: Ints
    items: Ints
    features: Floats
    labels: Floats
    weights: Floats
    """Of each request."""

    def rows(self, rows: Longs) -> "Examples":
        return Examples._make(column[rows] for column in self)


class Page(NamedTuple):
    """One batch of requests."""

    requests: Requests
    shown: Examples
    """Labelled by clicks; the column is the position."""
    feedback: Feedback
    random: Bools
    ranker_order: Examples | None
    """Shown or not, labelled 1 for the ranker's top tenth and 0 for its bottom tenth."""
    prerank_order: Examples | None
    """The same for the pre-ranker, with the items' own features alone. Logged only if a stage learns it."""

    @property
    def day(self) -> int:
        return self.requests.day


class Credit(NamedTuple):
    """Clicks that are now known to have sold."""

    day: int
    """Of the clicks."""
    sold: Examples
    prices: Floats


class Log:
    """Append-only. It keeps what the next training has yet to see."""

    def __init__(self) -> None:
        self.entries: deque[Page | Turnover | Sales | Credit] = deque()
        self._examples = 0

    def is_full(self, width: int) -> bool:
        """By the features that were served. Those logged for a shadow must not bring a training forward."""
        return 4 * width * self._examples > MAX_BYTES

    def append(self, entry: Page | Turnover | Sales | Credit) -> None:
        self.entries.append(entry)
        if isinstance(entry, Page):
            parts = entry.shown, entry.ranker_order, entry.prerank_order
            self._examples += sum(part.items.size for part in parts if part)

    def clear(self) -> None:
        self.entries.clear()
        self._examples = 0

    def pages(self) -> Iterator[Page]:
        return (entry for entry in self.entries if isinstance(entry, Page))


def apart(shown: Examples, picked: Bools) -> Examples:
    """A row for each slot picked, with its item alone in its position."""
    rows, positions = np.nonzero(picked)
    own = np.arange(picked.shape[1]) == positions[:, None]
    items = np.where(own, shown.items[rows], np.int32(EMPTY))
    return Examples(
        shown.users[rows], items, shown.features[rows], own.astype(np.float32), shown.weights[rows]
    )


def sample_ends(ordered: Candidates, keys: Longs) -> tuple[Ints, Floats]:
    """Items drawn from the top and the bottom tenth of each row, and their labels."""
    items = ints(len(keys), 2 * PAIRS, fill=EMPTY)
    _sample_ends(ordered, keys, items)
    labels = np.zeros(items.shape, np.float32)
    labels[:, :PAIRS] = 1
    return items, labels


@kernel
def _sample_ends(ordered: Candidates, keys: Longs, items: Ints) -> None:
    for row in range(len(keys)):
        count = filled(ordered.items[row])
        tenth = (count + 9) // 10
        if count > 1 and ordered.scores[row, 0] > ordered.scores[row, count - 1]:
            for pair in range(PAIRS):
                items[row, pair] = ordered.items[row, below(mix(keys[row], 2 * pair), tenth)]
                low = count - 1 - below(mix(keys[row], 2 * pair + 1), tenth)
                items[row, PAIRS + pair] = ordered.items[row, low]
