"""A running recommender: its settings, what it knows, and what it has learned."""

import math
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from simulator.core.arrays import Ints, ints
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.core.public import Turnover
from simulator.core.signals import Feedback, LateSignal
from simulator.kernels.bonus import NO_BONUS
from simulator.recommender.features.duplicates import find_originals
from simulator.recommender.features.store import FeatureStore
from simulator.recommender.serving.funnel import Models, Ranking, rank
from simulator.recommender.serving.proposal import Proposal, propose
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import serving
from simulator.recommender.training.attribution import window_days
from simulator.recommender.training.learner import Course, Learner
from simulator.recommender.training.log import Examples, Log, Page
from simulator.recommender.training.shadows import NOTHING_UPCOMING, Upcoming, brought_in

_SERVING = ""
"""The key of the course that serves. The others are shadows'."""


class Platform(NamedTuple):
    """What a recommender knows of its world from the start."""

    topics: int
    dimensions: int
    ticks_per_day: int


class Recommender:
    """Turnover, requests and signals are all that it is ever told."""

    def __init__(
        self,
        settings: SystemSettings,
        platform: Platform,
        draws: Draws,
        upcoming: Upcoming = NOTHING_UPCOMING,
    ) -> None:
        self.settings, self.store = settings, FeatureStore(platform.topics, platform.dimensions)
        self.courses = {_SERVING: Course({})}
        self.suspects = ints(0)
        """Today's arrivals that it took for re-uploads."""
        self._ticks_per_day, self._draws = platform.ticks_per_day, draws
        self._view: View | None = None
        self._for_the_tick: dict[tuple[str, str], Any] = {}
        self._days_untrained = self._window_days = self._requests = 0
        self.deploy(settings, 0, upcoming)

    @property
    def learners(self) -> dict[str, Learner]:
        return self.courses[_SERVING].learners

    @property
    def log(self) -> Log:
        return self.courses[_SERVING].log

    def deploy(self, settings: SystemSettings, tick: int, upcoming: Upcoming = NOTHING_UPCOMING) -> None:
        """A new stage takes over from its shadow. Shadows that `upcoming` does not name are dropped."""
        new, self.settings, self._upcoming = brought_in(self.settings, settings), settings, upcoming
        self._logged = settings.feature_schema() | upcoming.schema
        self.store.keep(self._logged, self.view(tick))
        self._view = None
        before, learners, view = self.learners, {}, self.view(tick)
        for path, stage in settings.stages().items():
            if path in new and new[path].key in self.courses:
                learners[path] = deepcopy(self.courses[new[path].key].learners[path])
            elif path in before and before[path].stage.carries_over_to(stage):
                learners[path] = before[path]
            else:
                learners[path] = Learner.start(stage, view)
            learners[path].stage = stage
        self.courses[_SERVING].learners = learners
        self.courses = {_SERVING: self.courses[_SERVING]} | {
            key: self.courses.get(key)
            or Course({path: Learner.start(stage, view) for path, stage in plan.stages.items()})
            for key, plan in upcoming.shadows.items()
        }

    def publish(self, tick: int) -> None:
        self._view = None
        for course in self.courses.values():
            for learner in course.learners.values():
                learner.publish(tick)

    def begin_day(self, turnover: Turnover, delays: dict[str, float]) -> None:
        """`delays` are the mean days after which each late signal comes."""
        self._view, self._window_days = None, window_days(delays)
        self.log.append(turnover)
        heirs = find_originals(self.settings.duplicates, self.store.catalogue, turnover, self._draws)
        self.suspects, vacancies = heirs[0], turnover.vacancies._replace(heirs=heirs)
        self.store.turn_over(turnover, vacancies, self.settings.features)
        view = self.view(turnover.day * self._ticks_per_day)
        self.store.begin_day(view)
        for course in self.courses.values():
            course.attribution.expire(turnover.day)
            for learner in course.learners.values():
                learner.begin_day(vacancies, view)

    def rank(self, requests: Requests) -> Ranking:
        """The funnel up to the ranker's order. It changes nothing."""
        return rank(self.settings, self._models(_SERVING), self.batch(requests))

    def serve(
        self, requests: Requests, measure: tuple[str, ...] = (), chosen: Ints | None = None
    ) -> Proposal:
        return propose(self.settings, self._models(_SERVING), self.batch(requests), measure, chosen)

    def adopt(self, requests: Requests, proposal: Proposal) -> Proposal:
        """What another system served, in this one's own features, so that it can observe it."""
        batch = self.batch(requests)
        features = batch.features(proposal.draft.items, self._logged)
        return proposal._replace(history=batch.history, schema=self._logged, features=features, terms={})

    def observe(self, requests: Requests, proposal: Proposal, feedback: Feedback) -> None:
        view, slates = self.view(requests.tick), proposal.draft.items
        request_ids = self._requests + np.arange(len(slates))
        self._requests += len(slates)

        def page_of(own: Proposal) -> Page:
            shown = Examples(
                requests.users,
                slates,
                own.features,
                feedback.clicks.astype(np.float32),
                proposal.draft.weights,
                ints(len(slates), fill=requests.first_position),
            )
            return Page(
                requests,
                request_ids,
                own.history,
                own.schema,
                shown,
                own.terms,
                feedback,
                proposal.draft.random,
                own.orders,
            )

        if proposal.schema != self._logged:  # A stage that is yet to launch reads more.
            proposal = self.adopt(requests, proposal)._replace(terms=proposal.terms)
        page = page_of(proposal)
        self.courses[_SERVING].observe(page, self._window_days, view)
        for key, plan in self._upcoming.shadows.items():
            if plan.funnel:
                own = propose(
                    plan.funnel, self._models(key), self._batch(requests, plan.funnel, key), (), slates
                )
                self.courses[key].observe(page_of(own), self._window_days, view)
        self.store.observe(page, proposal.draft.placed_by, proposal.placements, view)
        if self.log.is_full(self.settings.feature_schema().width):
            self._train(requests.tick)

    def on_late_signal(self, late: LateSignal) -> None:
        self.log.append(late)
        for key, course in self.courses.items():
            if (credit := course.on_late_signal(late)) and key == _SERVING:
                self.store.on_late_signal(credit, self.view(late.tick))

    def end_day(self, tick: int) -> None:
        """Trains, if training is due."""
        training = self.settings.training
        self._days_untrained += 1
        if self._days_untrained < training.every_days:
            return
        serve_from = tick + 1 + math.ceil(training.publish_after_days * self._ticks_per_day)
        for learner in self._train(tick):
            learner.release(serve_from)
        self._days_untrained = 0

    def accounts(self, tick: int) -> Iterator[tuple[str, tuple[float, float]]]:
        """What each placement reports of the day."""
        for name, placement in self.settings.placement.items():
            if placement.enabled:
                yield from placement.accounts(
                    self.learners[f"placement.{name}"].published, self.view(tick)
                ).items()

    def view(self, tick: int) -> View:
        if self._view is None or self._view.tick != tick:
            store, day = self.store, tick // self._ticks_per_day
            known = store.audience, store.catalogue, store.statistics, self.settings.features
            self._view, self._for_the_tick = View(day, tick, *known, self._draws, store.states), {}
        return self._view

    def batch(self, requests: Requests) -> Batch:
        return self._batch(requests, self.settings, _SERVING)

    def _batch(self, requests: Requests, system: SystemSettings, course: str) -> Batch:
        view = self.view(requests.tick)
        if (course, "bonus") not in self._for_the_tick:
            explorer = serving(system.explore)
            self._for_the_tick[course, "bonus"] = (
                explorer.bonus(self._models(course)("explore"), view) if explorer else NO_BONUS
            )
        return Batch(
            view,
            requests,
            system.slate_size,
            system.hide_clicked_days,
            system.hide_seen_days,
            self._for_the_tick[course, "bonus"],
        )

    def _models(self, course: str) -> Models:
        """For the tick of the latest view."""
        learners = self.courses[course].learners

        def model(path: str) -> Any:
            if (course, path) not in self._for_the_tick:
                assert self._view
                self._for_the_tick[course, path] = learners[path].stage.prepare(
                    learners[path].published, self._view
                )
            return self._for_the_tick[course, path]

        return model

    def _train(self, tick: int) -> list[Learner]:
        """Empties the logs, and returns those who were trained."""
        trained = []
        for key, course in self.courses.items():
            plan = self._upcoming.shadows.get(key)
            if self.settings.training.enabled or (plan and plan.trains_while_frozen):
                for path, learner in course.learners.items():
                    learner.train(path, course.log if plan and plan.funnel else self.log, self.view(tick))
                    trained.append(learner)
        for course in self.courses.values():
            course.log.clear()
        return trained
