"""A ranker with two predictions, an objective that weighs them, and a placement."""

from typing import NamedTuple

import numpy as np

from simulator.plugins import (
    EMPTY,
    Objective,
    PerItem,
    Placement,
    Ranker,
    best_of,
    component,
    exposures_in,
    setting,
)


class Totals(NamedTuple):
    sums: PerItem[np.ndarray]
    """Exposures, clicks and seconds watched."""


@component("item_means")
class ItemMeans(Ranker):
    """Predicts an item's clicks and watch time from its own record."""

    def blank(self, view):
        return Totals(np.zeros((0, 3)))

    def train(self, state, log, view):
        seen = exposures_in(log, view)
        amounts = np.ones(len(seen.items)), seen.clicks, seen.signals["watch"]
        np.add.at(state.sums, seen.items, np.column_stack(amounts))

    def score(self, model, items, features, batch):
        exposures, clicks, seconds = np.moveaxis(model.sums[items], -1, 0)
        return {"click": (clicks + 1) / (exposures + 20), "watch": (seconds + 50) / (exposures + 20)}


@component("click_and_watch")
class ClickAndWatch(Objective):
    """Orders by the chance of a click plus the expected watch time."""

    per_minute: float = setting(1.0, "Clicks that a minute is worth.", ge=0)

    def value(self, model, predictions, items, features, batch):
        return predictions["click"] + self.per_minute * predictions.get("watch", 0) / 60


@component("newest_last")
class NewestLast(Placement):
    """Gives the last position to the newest item that the user may see."""

    def place(self, model, slates, batch):
        chosen = np.full_like(slates, EMPTY)
        chosen[:, -1] = best_of(model, batch.view.catalogue.birth_day[model], 1, batch).items[:, 0]
        return chosen
