"""Ties a late signal to the impression that led to it, and so to that one's features as served."""

import math
from typing import NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Bools, Longs
from simulator.core.signals import LateSignal
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Page

_DELAYS_A_WINDOW = 7
"""A page is held for so many mean delays. Under 0.1% of exponential delays are longer."""


def window_days(delays: dict[str, float]) -> int:
    """0 if no signal comes late."""
    return max(math.ceil(_DELAYS_A_WINDOW * max(delays.values())), 1) if delays else 0


class _Held(NamedTuple):
    page: Page
    last_day: int
    rows: Longs
    """By rising user id."""
    user_ids: Longs
    item_ids: Longs


class Attribution:
    def __init__(self) -> None:
        self._held: dict[tuple[int, int, int], list[_Held]] = {}
        """By tick, spell and page."""

    def hold(self, page: Page, window: int, view: View) -> None:
        user_ids, items = view.audience.id[page.shown.users], page.shown.items
        rows, item_ids = np.argsort(user_ids), np.where(items == EMPTY, EMPTY, view.catalogue.id[items])
        held = _Held(page, page.day + window, rows, user_ids[rows], item_ids)
        self._held.setdefault(page.requests.when, []).append(held)

    def expire(self, day: int) -> None:
        self._held = {key: held for key, held in self._held.items() if day <= held[0].last_day}

    def knows(self, late: LateSignal) -> Bools:
        """For each, whether it holds the impression."""
        found = self._find(late)
        return np.isin(np.arange(len(late.amounts)), found[1] if found else [])

    def credit(self, late: LateSignal) -> Credit | None:
        """None if this recommender did not log the impressions, or no longer holds them."""
        found = self._find(late)
        return found[0] if found and len(found[1]) else None

    def _find(self, late: LateSignal) -> tuple[Credit, Longs] | None:
        """The credit, and the signal's rows that it covers."""
        for held in self._held.get(late.shown, []):
            places = np.searchsorted(held.user_ids, late.user_ids)
            if places[0] < len(held.rows) and held.user_ids[places[0]] == late.user_ids[0]:
                rows = held.rows[places]
                found, positions = np.nonzero(held.item_ids[rows] == late.item_ids[:, None])
                return Credit(late.signal, held.page, rows[found], positions, late.amounts[found]), found
        return None
