"""Ties a sale, when it arrives, to the click that led to it and to that click's features as served."""

from typing import NamedTuple

import numpy as np

from simulator.core.arrays import Longs
from simulator.core.batches import Sales
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Examples, Page, apart

WINDOW_DAYS = 7
"""A sale that comes later than this is credited to nothing."""


class _Clicks(NamedTuple):
    day: int
    keys: Longs
    examples: Examples


def _keys(user_ids: Longs, item_ids: Longs) -> Longs:
    return (user_ids << 32) | item_ids


class Attribution:
    def __init__(self) -> None:
        self._by_tick: dict[int, list[_Clicks]] = {}

    def hold(self, page: Page, view: View) -> None:
        clicks = page.feedback.clicks
        clicked = apart(page.shown, clicks)
        keys = _keys(view.audience.id[clicked.users], view.catalogue.id[page.shown.items[clicks]])
        self._by_tick.setdefault(view.tick, []).append(_Clicks(view.day, keys, clicked))

    def expire(self, day: int) -> None:
        self._by_tick = {
            tick: held for tick, held in self._by_tick.items() if day - held[0].day <= WINDOW_DAYS
        }

    def credit(self, sales: Sales) -> list[Credit]:
        credits, keys = [], _keys(sales.user_ids, sales.item_ids)
        for held in self._by_tick.get(sales.click_tick, []):
            rows, sold = np.nonzero(held.keys[:, None] == keys)
            if len(rows):
                credits.append(Credit(held.day, held.examples.rows(rows), sales.prices[sold]))
        return credits
