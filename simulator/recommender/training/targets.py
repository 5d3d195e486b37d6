"""The log as training examples, for each thing that a model can learn."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Floats, Ints, Longs
from simulator.core.signals import SIGNALS
from simulator.recommender.features.groups import BASIC, Schema
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Examples, Log, Page, apart

ORDERS = ("ranker_order", "prerank_order")
"""Targets that are another stage's order, and no signal."""


class Target(NamedTuple):
    """What a model predicts of an impression."""

    signal: str
    unit: float | None = 1
    """Of an amount. None counts how often it is sent."""
    after_click: bool = False
    """Whether the examples are the clicks, and not all impressions."""

    @property
    def is_label(self) -> bool:
        """A flag that comes at once.

        For anything else, each impression is logged as a negative, and the signal adds a positive weighted by
        its amount. The learned odds are then the expected amount, however late it comes.
        """
        return SIGNALS[self.signal].kind == "flag" and not SIGNALS[self.signal].late


TARGETS = {
    "clicks": Target("click"),
    "watch_time": Target("watch", unit=100),
    "gmv": Target("sale"),
    "conversion": Target("sale", unit=None, after_click=True),
}
"""Any other signal is a target under its own name."""

Inputs = Callable[[Page], Floats | None]
"""A page's features for one model, or None if it lacks them."""


def target_named(name: str) -> Target:
    return TARGETS.get(name) or Target(name)


def in_schema(schema: Schema) -> Inputs:
    return lambda page: page.schema.select(page.shown.features, schema) if page.schema >= schema else None


def examples_of(log: Log, name: str, view: View, inputs: Schema | Inputs = BASIC) -> list[Examples]:
    """Less those whose user's or item's slot has changed hands."""
    if name in ORDERS:
        return [
            _still_valid(page.orders[name], page.day, view) for page in log.pages() if name in page.orders
        ]
    target, inputs = target_named(name), in_schema(inputs) if isinstance(inputs, Schema) else inputs
    parts = []
    for entry in log.entries:
        if isinstance(entry, Page):
            parts += [_still_valid(part, entry.day, view) for part in _of_page(entry, target, inputs)]
        elif isinstance(entry, Credit) and entry.signal == target.signal:
            parts += [_still_valid(part, entry.page.day, view) for part in _of_credit(entry, target, inputs)]
    # Positives come in lumps, which would swing the model to and fro.
    return [shuffled(parts, view)] if parts and not target.is_label else parts


def shuffled(parts: list[Examples], view: View) -> Examples:
    """All in one batch. A launch may have changed the slate's size, so they are padded."""
    size = max(part.items.shape[1] for part in parts)
    joined = [
        np.concatenate(columns) for columns in zip(*(_padded(part, size) for part in parts), strict=True)
    ]
    return Examples(*joined).rows(training_order(len(joined[0]), view))


def training_order(count: int, view: View) -> Longs:
    return np.argsort(view.draws.keys("training order", np.arange(count), view.tick))


def still_there(items: Ints, users: Ints, day: int, view: View) -> Ints:
    """Items logged on that day, with EMPTY where their slot, or the user's, has changed hands."""
    if day == view.day:
        return items
    gone = (view.catalogue.birth_day[items] > day) | (view.audience.join_day[users] > day)[:, None]
    return np.where(gone, np.int32(EMPTY), items)


def _of_page(page: Page, target: Target, inputs: Inputs) -> Iterator[Examples]:
    if (features := inputs(page)) is None:
        return
    shown, values = page.shown._replace(features=features), page.feedback.get(target.signal)
    if target.is_label:
        if values is not None:
            yield shown._replace(labels=values.astype(np.float32))
        return
    cases = apart(shown, *np.nonzero(page.feedback.clicks)) if target.after_click else shown
    yield cases._replace(labels=0 * cases.labels)
    if values is not None:
        yield _weighted(apart(shown, *np.nonzero(values)), values[values != 0], target)


def _of_credit(credit: Credit, target: Target, inputs: Inputs) -> Iterator[Examples]:
    page, rows = credit.page, credit.rows
    terms = {name: values[rows] for name, values in page.terms.items()}
    own = page._replace(
        shown=page.shown.rows(rows), terms=terms
    )  # Spares making the inputs of the whole page.
    if (features := inputs(own)) is not None:
        positives = apart(own.shown._replace(features=features), np.arange(len(rows)), credit.positions)
        yield _weighted(positives, credit.amounts, target)


def _weighted(positives: Examples, amounts: Floats, target: Target) -> Examples:
    return (
        positives._replace(weights=positives.weights * (amounts / target.unit)) if target.unit else positives
    )


def _padded(part: Examples, size: int) -> Examples:
    if part.items.shape[1] == size:
        return part
    more = (0, 0), (0, size - part.items.shape[1])
    return part._replace(
        items=np.pad(part.items, more, constant_values=EMPTY),
        features=np.pad(part.features, (*more, (0, 0))),
        labels=np.pad(part.labels, more),
    )


def _still_valid(examples: Examples, day: int, view: View) -> Examples:
    return examples._replace(items=still_there(examples.items, examples.users, day, view))
