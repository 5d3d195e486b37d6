"""The log's clicks as examples of what follows one."""

from functools import cache

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Longs, floats, ints
from simulator.core.signals import SIGNALS, Signal
from simulator.core.tables import joined, take_rows
from simulator.recommender.features.groups import BASIC
from simulator.recommender.models.heads import Clicks
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Log, Page
from simulator.recommender.training.targets import still_there, training_order

RELATIVE_WATCH = Signal(
    "relative_watch",
    "flag",
    "From 0 to 1, how a click's watch time ranks among those of items of like length.",
)
_BANDS_AN_OCTAVE = 2


@cache
def heads() -> dict[str, Signal]:
    """All that a click can lead to. It is asked for late, as the world's mechanisms add their signals."""
    return {each.name: each for each in (*SIGNALS.values(), RELATIVE_WATCH) if each.after_click}


def clicks_in(log: Log, view: View) -> Clicks:
    """For a late signal, a click counts at once with a label of 0. The signal adds a row when it comes."""
    names = list(heads())
    parts = [Clicks(ints(0), ints(0), floats(0, BASIC.width), floats(0, len(names)), floats(0, len(names)))]
    for entry in log.entries:
        if isinstance(entry, Page):
            rows, positions = np.nonzero(entry.feedback.clicks)
            counted, labels = np.zeros((2, len(rows), len(names)), np.float32)
            for head, signal in enumerate(heads().values()):
                if signal.name in entry.feedback:
                    labels[:, head] = entry.feedback[signal.name][rows, positions] / signal.usual
                counted[:, head] = (
                    labels[:, head] > 0 if signal.sampled else signal.late or signal.name in entry.feedback
                )
            parts.append(_examples(entry, rows, positions, counted, labels, view))
        elif isinstance(entry, Credit) and entry.signal in names:
            counted, labels = np.zeros((2, len(entry.rows), len(names)), np.float32)
            labels[:, names.index(entry.signal)] = entry.amounts / SIGNALS[entry.signal].usual
            parts.append(_examples(entry.page, entry.rows, entry.positions, counted, labels, view))
    clicks, watch = joined(parts), names.index("watch")
    own = np.flatnonzero((clicks.items != EMPTY) & (clicks.counted[:, watch] > 0))
    weights = clicks.counted[own, watch]
    ranks = relative_watch(
        clicks.labels[own, watch] / weights * SIGNALS["watch"].usual,
        view.catalogue.seconds[clicks.items[own]],
    )
    clicks.counted[own, -1], clicks.labels[own, -1] = weights, weights * ranks
    return take_rows(clicks, training_order(len(clicks.items), view))  # Late signals come in lumps.


def relative_watch(watched: Floats, lengths: Floats) -> Floats:
    """The quantile of the share watched, within each band of lengths. Ties get their middle rank."""
    bands, shares = np.floor(_BANDS_AN_OCTAVE * np.log2(lengths)), (watched / lengths).round(4)
    ranks = floats(len(shares))
    for band in np.unique(bands):
        own = shares[bands == band]
        ranks[bands == band] = sum(np.searchsorted(np.sort(own), own, side) for side in ("left", "right")) / (
            2 * len(own)
        )
    return ranks


def _examples(
    page: Page, rows: Longs, positions: Longs, counted: Floats, labels: Floats, view: View
) -> Clicks:
    shown = page.shown
    users, weights = shown.users[rows], shown.weights[rows, None]
    items = still_there(shown.items[rows, positions, None], users, page.day, view)[:, 0]
    return Clicks(
        users,
        items,
        page.schema.select(shown.features[rows, positions], BASIC),
        counted * weights,
        labels * weights,
    )
