"""The log as training examples, for each thing that a model can learn."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from simulator.core.arrays import EMPTY, Floats
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Examples, Log, Page, apart

Target = Literal["clicks", "ranker_order", "prerank_order", "watch_time", "gmv", "conversion"]
"""The last three are amounts. Each case is a negative at once, and a weighted positive besides when its
amount is known, so the learned odds are the expected amount, however late the label."""

_SECONDS_A_UNIT = 100


def examples_of(log: Log, target: Target, view: View) -> list[Examples]:
    """Less those whose user's or item's slot has changed hands."""
    parts = [
        _still_valid(examples, entry.day, view)
        for entry in log.entries
        if isinstance(entry, Page | Credit)
        for examples in _read(entry, target)
    ]
    if not parts or target in ("clicks", "ranker_order", "prerank_order"):
        return parts
    # Positives come in lumps, which would swing the model to and fro.
    return [shuffled(parts, view)]


def shuffled(parts: list[Examples], view: View) -> Examples:
    """All in one batch. A launch may have changed the slate's size or the features, so they are padded."""
    size, width = np.max([part.features.shape[1:] for part in parts], axis=0)
    joined = [
        np.concatenate(columns)
        for columns in zip(*(_padded(part, size, width) for part in parts), strict=True)
    ]
    order = np.argsort(view.draws.keys("training order", np.arange(len(joined[0])), view.tick))
    return Examples(*joined).rows(order)


def _padded(part: Examples, size: int, width: int) -> Examples:
    if part.features.shape[1:] == (size, width):
        return part
    slots = (0, 0), (0, size - part.items.shape[1])
    return part._replace(
        items=np.pad(part.items, slots, constant_values=EMPTY),
        features=np.pad(part.features, (*slots, (0, width - part.features.shape[2]))),
        labels=np.pad(part.labels, slots),
    )


def _read(entry: Page | Credit, target: Target) -> Iterator[Examples]:
    if isinstance(entry, Credit):
        if target in ("gmv", "conversion"):
            yield _weighted(entry.sold, entry.prices) if target == "gmv" else entry.sold
        return
    shown = entry.shown
    if target in ("clicks", "ranker_order", "prerank_order"):
        examples = shown if target == "clicks" else getattr(entry, target)
        yield from [] if examples is None else [examples]
    elif target == "conversion":
        clicked = apart(shown, entry.feedback.clicks)
        yield clicked._replace(labels=0 * clicked.labels)
    else:
        yield shown._replace(labels=0 * shown.labels)
    if target == "watch_time":
        clicks, seconds = entry.feedback.clicks, entry.feedback.watch_seconds
        yield _weighted(apart(shown, clicks), (seconds[clicks] / _SECONDS_A_UNIT).astype(np.float32))


def _weighted(examples: Examples, amounts: Floats) -> Examples:
    return examples._replace(weights=examples.weights * amounts)


def _still_valid(examples: Examples, day: int, view: View) -> Examples:
    if day == view.day:
        return examples
    new_item, new_user = (
        view.catalogue.birth_day[examples.items] > day,
        view.audience.join_day[examples.users] > day,
    )
    return examples._replace(items=np.where(new_item | new_user[:, None], np.int32(EMPTY), examples.items))
