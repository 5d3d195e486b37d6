"""What a recommender knows besides its models: who and what exists, and the counts behind its features."""

from typing import Any

import numpy as np

from simulator.core.arrays import Ints, Longs, ints
from simulator.core.public import Turnover, nobody, nothing
from simulator.core.tables import Vacancies, copy_users, reset
from simulator.recommender.features.groups import FEATURE_GROUPS, Schema
from simulator.recommender.features.statistics import FIRST_PLACEMENT, FUNNEL, FeatureSettings, no_statistics
from simulator.recommender.serving.view import View
from simulator.recommender.training.log import Credit, Page


class FeatureStore:
    def __init__(self, topics: int, dimensions: int) -> None:
        self.audience, self.catalogue = nobody(), nothing(dimensions)
        self.statistics = no_statistics(topics, dimensions)
        self.states: dict[str, Any] = {}
        """Of each feature group that is kept."""
        self._placement_rows: dict[tuple[str, str], int] = {}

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
        self.statistics = reset(self.statistics, vacancies)
        self.statistics.fade(settings)
        self.states = {name: reset(state, vacancies) for name, state in self.states.items()}

    def begin_day(self, view: View) -> None:
        for name, state in self.states.items():
            FEATURE_GROUPS[name].begin_day(state, view)

    def observe(
        self, page: Page, placed_by: Ints, placements: dict[int, tuple[str, str]], view: View
    ) -> None:
        """`placements` gives the name and `use` behind each bit of `placed_by`."""
        rows = ints(*placed_by.shape, fill=FUNNEL)
        for bit, placement in placements.items():
            rows[placed_by == bit] = self._row_of(placement)
        expected = self.statistics.add(
            view.feature_settings, self.catalogue, page.requests, page.shown, page.feedback.clicks, rows
        )
        for name, state in self.states.items():
            FEATURE_GROUPS[name].observe(state, page, expected, view)

    def on_late_signal(self, credit: Credit, view: View) -> None:
        for name, state in self.states.items():
            FEATURE_GROUPS[name].on_late_signal(state, credit, view)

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
