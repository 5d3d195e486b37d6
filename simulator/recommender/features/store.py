"""What a recommender knows besides its models: who and what exists, and the counts behind its features."""

from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import EMPTY, Ints, Longs, ints
from simulator.core.public import Turnover, nobody, nothing
from simulator.core.tables import PerItem, Vacancies, copy_users, reset
from simulator.recommender.features.groups import FEATURE_GROUPS, Schema
from simulator.recommender.features.statistics import (
    FIRST_PLACEMENT,
    FUNNEL,
    FeatureSettings,
    Statistics,
    no_statistics,
)
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Page
from simulator.recommender.training.targets import still_there


class Shown(NamedTuple):
    page: Page
    placed_by: Ints
    placements: dict[int, tuple[str, str]]
    """The name and `use` behind each bit of `placed_by`."""
    was_unheard: bool


class _Unheard(NamedTuple):
    """What a fault has kept from the counts. Only reports read it."""

    exposures: PerItem[Longs]


class FeatureStore:
    def __init__(self, topics: int, dimensions: int) -> None:
        self.audience, self.catalogue = nobody(), nothing(dimensions)
        self.statistics = no_statistics(topics, dimensions)
        self.states: dict[str, Any] = {}
        """Of each feature group that is kept."""
        self._placement_rows: dict[tuple[str, str], int] = {}
        self._unheard = _Unheard(np.zeros(0, np.int64))
        self._backlog: list[Shown | Credit] = []
        """What came while the features were stale."""

    def keep(self, schema: Schema, view: View) -> None:
        """Starts to keep the groups that are new, and drops the others."""
        self.states = {
            name: self.states[name]
            if name in self.states
            else reset(FEATURE_GROUPS[name].blank(view), view.no_vacancies)
            for name in schema.groups
        }

    def turn_over(self, turnover: Turnover, vacancies: Vacancies, settings: FeatureSettings) -> None:
        self.audience, self.catalogue = turnover.applied(self.audience, self.catalogue)
        self.statistics, self._unheard = reset(self.statistics, vacancies), reset(self._unheard, vacancies)
        self.statistics.fade(settings)
        if turnover.records.any():
            clicks, exposures = turnover.records.T.astype(np.float64)
            expected = exposures * clicks.sum() / exposures.sum()
            self.statistics.item[turnover.arrival_slots] = np.column_stack([clicks, expected])
            self.statistics.exposures[turnover.arrival_slots] = exposures
        self.states = {name: reset(state, vacancies) for name, state in self.states.items()}

    def begin_day(self, view: View) -> None:
        for name, state in self.states.items():
            FEATURE_GROUPS[name].begin_day(state, view)

    def hear(self, news: Shown | Credit, view: View) -> None:
        if view.feature_settings.stale:
            self._backlog.append(news)
        elif isinstance(news, Shown):
            self._observe(news, view)
        else:
            for name, state in self.states.items():
                FEATURE_GROUPS[name].on_late_signal(state, news, view)

    def note_unheard(self, slates: Ints, sign: int = 1) -> None:
        np.add.at(self._unheard.exposures, slates[slates != EMPTY], sign)

    def with_unheard(self) -> Statistics:
        return self.statistics._replace(exposures=self.statistics.exposures + self._unheard.exposures)

    def catch_up(self, view: View) -> None:
        backlog, self._backlog = self._backlog, []
        for news in backlog:
            self.hear(news, view)

    def _observe(self, shown: Shown, view: View) -> None:
        page, placed_by, placements, was_unheard = shown
        if page.day < view.day:  # Users' lists are in the order of days, so it counts as today's.
            page = page.only(still_there(page.shown.items, page.shown.users, page.day, view) != EMPTY)
            page = page._replace(requests=page.requests._replace(day=view.day))
        if was_unheard:
            self.note_unheard(page.shown.items, -1)
        rows = ints(*placed_by.shape, fill=FUNNEL)
        for bit, placement in placements.items():
            rows[placed_by == bit] = self._row_of(placement)
        expected = self.statistics.add(
            view.feature_settings, self.catalogue, page.requests, page.shown, page.feedback.clicks, rows
        )
        for name, state in self.states.items():
            FEATURE_GROUPS[name].observe(state, page, expected, view)

    def take_histories(self, other: "FeatureStore", users: Longs) -> None:
        copy_users(self.statistics, users, other.statistics)
        for name, state in self.states.items():
            if hasattr(state, "_fields") and name in other.states:
                copy_users(state, users, other.states[name])

    def _row_of(self, placement: tuple[str, str]) -> int:
        """In the counts by position. It goes by name, as a launch renumbers the sources."""
        if placement not in self._placement_rows:
            self._placement_rows[placement] = FIRST_PLACEMENT + len(self._placement_rows)
            grown = np.pad(self.statistics.position, ((0, 1), (0, 0), (0, 0)))
            self.statistics = self.statistics._replace(position=grown)
        return self._placement_rows[placement]
