"""The recommender's record of what it was asked, what it showed and what came of it."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Floats, Ints, Longs, filled, ints
from simulator.core.batches import Candidates, Requests, positions_from
from simulator.core.draws import below, mix
from simulator.core.jit import kernel
from simulator.core.public import Audience, Catalogue, Turnover
from simulator.core.signals import Feedback, LateSignal
from simulator.recommender.features.groups import Schema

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
    first_positions: Ints
    """These two are of each request. In one long feed, a page starts where the last one ended."""

    @property
    def positions(self) -> Ints:
        return positions_from(self.first_positions, self.items.shape[1])

    def rows(self, rows: Longs) -> "Examples":
        return Examples._make(column[rows] for column in self)


class Page(NamedTuple):
    """One batch of requests, as it was served."""

    requests: Requests
    request_ids: Longs
    history: Ints
    """Each user's latest clicks before the page, latest first, so none of the page's own labels."""
    schema: Schema
    shown: Examples
    """Labelled by clicks; the column is the position on the page."""
    terms: dict[str, Floats]
    """What the objective asked to have logged. NaN for an item that it did not score."""
    feedback: Feedback
    random: Bools
    orders: dict[str, Examples]
    """Items, shown or not, with the basic features. A stage's top tenth has label 1, its bottom tenth 0."""

    @property
    def day(self) -> int:
        return self.requests.day

    def only(self, kept: Bools) -> "Page":
        """With EMPTY for the other impressions. A stage's order of a request stays if any of them does."""
        shown, rows = self.shown, kept.any(axis=1, keepdims=True)
        return self._replace(
            shown=shown._replace(
                items=np.where(kept, shown.items, np.int32(EMPTY)), labels=shown.labels * kept
            ),
            feedback=Feedback({name: values * kept for name, values in self.feedback.items()}),
            orders={
                name: each._replace(items=np.where(rows, each.items, np.int32(EMPTY)))
                for name, each in self.orders.items()
            },
        )


class Credit(NamedTuple):
    """A late signal, tied to the impressions that led to it."""

    signal: str
    page: Page
    rows: Longs
    positions: Longs
    amounts: Floats

    def impressions(self, audience: Audience, catalogue: Catalogue) -> tuple[Ints, Ints, Floats]:
        """Their users, items and weights, less those whose slot has changed hands."""
        shown, day = self.page.shown, self.page.day
        users, items = shown.users[self.rows], shown.items[self.rows, self.positions]
        known = (catalogue.birth_day[items] <= day) & (audience.join_day[users] <= day)
        return users[known], items[known], shown.weights[self.rows[known]]


Entry = Page | Turnover | LateSignal | Credit


class Log:
    """Append-only. It keeps what the next training has yet to see."""

    def __init__(self) -> None:
        self.entries: deque[Entry] = deque()
        self._examples = 0

    def is_full(self, width: int) -> bool:
        """By the features that were served. Those logged for a shadow must not bring a training forward."""
        return 4 * width * self._examples > MAX_BYTES

    def append(self, entry: Entry) -> None:
        self.entries.append(entry)
        if isinstance(entry, Page):
            self._examples += sum(part.items.size for part in (entry.shown, *entry.orders.values()))

    def clear(self) -> None:
        self.entries.clear()
        self._examples = 0

    def pages(self) -> Iterator[Page]:
        return (entry for entry in self.entries if isinstance(entry, Page))


def apart(shown: Examples, rows: Longs, positions: Longs) -> Examples:
    """A row for each of these impressions, with its item alone in its position, and labelled 1."""
    own = np.arange(shown.items.shape[1]) == positions[:, None]
    items = np.where(own, shown.items[rows], np.int32(EMPTY))
    return Examples(
        shown.users[rows],
        items,
        shown.features[rows],
        own.astype(np.float32),
        shown.weights[rows],
        shown.first_positions[rows],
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
