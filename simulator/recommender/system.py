"""A running recommender: its settings, what it knows, and what it has learned."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.core.arrays import Floats, Ints, Longs, ints
from simulator.core.batches import Feedback, Requests, Sales
from simulator.core.draws import Draws
from simulator.core.public import Turnover, nobody, nothing
from simulator.core.tables import copy_users, reset
from simulator.kernels.lanes import LANES
from simulator.recommender.features.duplicates import find_originals
from simulator.recommender.features.groups import BLOCKS, Block
from simulator.recommender.features.statistics import FIRST_PLACEMENT, no_statistics
from simulator.recommender.serving.funnel import Models, Ranking, rank
from simulator.recommender.serving.proposal import Proposal, propose
from simulator.recommender.serving.view import Batch, View
from simulator.recommender.settings import SystemSettings
from simulator.recommender.stages.roles import Placement, serving
from simulator.recommender.training.attribution import Attribution
from simulator.recommender.training.learner import Learner
from simulator.recommender.training.log import Examples, Log, Page
from simulator.recommender.training.shadows import (
    NOTHING_UPCOMING,
    Shadow,
    ShadowPlan,
    Upcoming,
    brought_in,
    feature_width,
)


class Recommender:
    """Turnover, requests, feedback and sales are all that it is ever told."""

    def __init__(
        self,
        settings: SystemSettings,
        topics: int,
        ticks_per_day: int,
        draws: Draws,
        upcoming: Upcoming = NOTHING_UPCOMING,
    ) -> None:
        self.settings, self.log = settings, Log()
        self.learners: dict[str, Learner] = {}
        self.shadows: dict[str, Shadow] = {}
        self._ticks_per_day, self._draws = ticks_per_day, draws
        self._audience, self._catalogue, self._statistics = nobody(), nothing(), no_statistics(topics)
        self._placement_rows: dict[tuple[str, str], int] = {}
        self._blocks: list[Block] = []
        self._attribution = Attribution()
        self._view: View | None = None
        self._models: dict[tuple[str, str], Any] = {}
        self._days_untrained = 0
        self.suspects = ints(0)
        """Today's arrivals that it took for re-uploads."""
        self.deploy(settings, 0, upcoming)

    def deploy(self, settings: SystemSettings, tick: int, upcoming: Upcoming = NOTHING_UPCOMING) -> None:
        """A new stage takes over from its shadow. Shadows that `upcoming` does not name are dropped."""
        new, self.settings = brought_in(self.settings, settings), settings
        self._width = feature_width(settings)
        self._logged_width = max(self._width, upcoming.width)
        blocks, slots = self._logged_width // LANES - 1, self.view(tick).no_vacancies
        added = (reset(blank(), slots) for blank in BLOCKS[len(self._blocks) : blocks])
        self._blocks, self._view = [*self._blocks, *added][:blocks], None

        before, self.learners = self.learners, {}
        for path, stage in settings.stages().items():
            if path in new and new[path].key in self.shadows:
                self.learners[path] = deepcopy(self.shadows[new[path].key].learners[path])
            elif path in before and before[path].stage.carries_over_to(stage):
                self.learners[path] = before[path]
            else:
                self.learners[path] = Learner.start(stage, self.view(tick))
            self.learners[path].stage = stage
        self.shadows = {
            key: self.shadows.get(key) or self._new_shadow(plan, tick)
            for key, plan in upcoming.shadows.items()
        }
        self._tracks_sales = blocks > 0 or any(
            "commerce" in each.stage.needs() for each in self._all_learners()
        )

    def publish(self, tick: int) -> None:
        self._view = None
        for learner in self._all_learners():
            learner.publish(tick)

    def turn_over(self, turnover: Turnover) -> None:
        self._view = None
        self.log.append(turnover)
        heirs = find_originals(self.settings.duplicates, self._catalogue, turnover, self._draws)
        self.suspects, inheriting = heirs[0], turnover.vacancies._replace(heirs=heirs)
        self._audience, self._catalogue = turnover.applied(self._audience, self._catalogue)
        self._statistics = reset(self._statistics, inheriting)
        self._statistics.fade(self.settings.features)
        self._blocks = [reset(block, inheriting) for block in self._blocks]
        for block in self._blocks:
            block.fade(self.settings.features)
        for attribution in (self._attribution, *(shadow.attribution for shadow in self.shadows.values())):
            attribution.expire(turnover.day)
        view = self.view(turnover.day * self._ticks_per_day)
        for learner in self._all_learners():
            learner.forget(turnover.vacancies if isinstance(learner.stage, Placement) else inheriting, view)
        for name, placement in self.settings.placement.items():
            placement.begin_day(self.learners[f"placement.{name}"].published, view)

    def rank(self, requests: Requests) -> Ranking:
        """The funnel up to the ranker's order. It changes nothing."""
        return rank(self.settings, self._models_of(), self._batch(requests, self.settings, self._width))

    def serve(
        self, requests: Requests, measure: tuple[str, ...] = (), chosen: Ints | None = None
    ) -> Proposal:
        batch = self._batch(requests, self.settings, self._width)
        return propose(self.settings, self._models_of(), batch, measure, chosen)

    def adopt(self, requests: Requests, proposal: Proposal) -> Proposal:
        """What another system served, in this one's own features, so that it can observe it."""
        return proposal._replace(features=self._features_to_log(requests, proposal.draft.items))

    def take_histories(self, other: "Recommender", users: Longs) -> None:
        """Users who change sides bring their counts and recent clicks, but no model's weights."""
        copy_users(self._statistics, users, other._statistics)
        for own, theirs in zip(self._blocks, other._blocks, strict=False):
            copy_users(own, users, theirs)

    def observe(self, requests: Requests, proposal: Proposal, feedback: Feedback) -> None:
        draft, features, view = proposal.draft, proposal.features, self.view(requests.tick)
        if features.shape[2] < self._logged_width:
            further = self._features_to_log(requests, draft.items)[..., features.shape[2] :]
            features = np.concatenate([features, further], axis=2)
        shown = Examples(
            requests.users, draft.items, features, feedback.clicks.astype(np.float32), draft.weights
        )
        page = Page(requests, shown, feedback, draft.random, proposal.ranker_order, proposal.prerank_order)
        self.log.append(page)
        if self._tracks_sales:
            self._attribution.hold(page, view)
        self._run_shadow_funnels(page, view)

        rows = self._rows_of(proposal.system)
        expected = self._statistics.add(
            self.settings.features, self._catalogue, requests, draft, feedback.clicks, rows
        )
        for block in self._blocks:
            block.add(self._catalogue, requests, draft, feedback.clicks, expected)
        if self.log.is_full(self._width):
            self._train(requests.tick)

    def hear(self, sales: Sales) -> None:
        self.log.append(sales)
        for credit in self._attribution.credit(sales):
            self.log.append(credit)
            users, items = credit.sold.users, credit.sold.items.max(axis=1)
            known = (self._catalogue.birth_day[items] <= credit.day) & (
                self._audience.join_day[users] <= credit.day
            )
            for block in self._blocks:
                block.add_sales(self._catalogue, users[known], items[known], credit.sold.weights[known])
        for shadow in self.shadows.values():
            for credit in shadow.attribution.credit(sales):
                shadow.log.append(credit)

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
                state = self.learners[f"placement.{name}"].published
                yield from placement.accounts(state, self.view(tick)).items()

    def view(self, tick: int) -> View:
        if self._view is None or self._view.tick != tick:
            known = self._audience, self._catalogue, self._statistics, self.settings.features
            self._view = View(tick // self._ticks_per_day, tick, *known, self._draws, self._blocks)
            if explorer := serving(self.settings.explore):
                self._view = replace(self._view, bonus=explorer.bonus(self._view))
            self._models = {}
        return self._view

    def _all_learners(self) -> list[Learner]:
        in_shadow = (each for shadow in self.shadows.values() for each in shadow.learners.values())
        return [*self.learners.values(), *in_shadow]

    def _new_shadow(self, plan: ShadowPlan, tick: int) -> Shadow:
        return Shadow(
            plan, {path: Learner.start(stage, self.view(tick)) for path, stage in plan.stages.items()}
        )

    def _run_shadow_funnels(self, page: Page, view: View) -> None:
        """Each logs the page that was shown, with its own scores."""
        for key, shadow in self.shadows.items():
            if funnel := shadow.plan.funnel:
                batch = self._batch(page.requests, funnel, feature_width(funnel))
                own = propose(funnel, self._models_of(key), batch, (), page.shown.items)
                shown = page.shown._replace(features=own.features)
                own_page = page._replace(
                    shown=shown, ranker_order=own.ranker_order, prerank_order=own.prerank_order
                )
                shadow.log.append(own_page)
                if self._tracks_sales:
                    shadow.attribution.hold(own_page, view)

    def _train(self, tick: int) -> list[Learner]:
        """Empties the logs, and returns those who were trained."""
        enabled = self.settings.training.enabled
        courses = [(self.learners, self.log)] if enabled else []
        for shadow in self.shadows.values():
            if enabled or shadow.plan.trains_while_frozen:
                courses.append((shadow.learners, shadow.log if shadow.plan.funnel else self.log))
        for learners, log in courses:
            for path, learner in learners.items():
                learner.train(path, log, self.view(tick))
        for log in (self.log, *(shadow.log for shadow in self.shadows.values())):
            log.clear()
        return [learner for learners, _ in courses for learner in learners.values()]

    def _rows_of(self, system: SystemSettings) -> Ints:
        """For each of the system's sources that is a placement, its row of the counts by position."""
        sources = system.sources()
        rows = ints(len(sources))
        for bit, name in enumerate(sources):
            if name in system.placement:
                known = self._placement_rows
                rows[bit] = known.setdefault((name, system.placement[name].use), FIRST_PLACEMENT + len(known))
        if (missing := FIRST_PLACEMENT + len(self._placement_rows) - len(self._statistics.position)) > 0:
            grown = np.pad(self._statistics.position, ((0, missing), (0, 0), (0, 0)))
            self._statistics = self._statistics._replace(position=grown)
        return rows

    def _features_to_log(self, requests: Requests, items: Ints) -> Floats:
        return self._batch(requests, self.settings, self._logged_width).features(items)

    def _batch(self, requests: Requests, system: SystemSettings, width: int) -> Batch:
        return Batch(self.view(requests.tick), requests, system.slate_size, system.hide_clicked_days, width)

    def _models_of(self, shadow: str = "") -> Models:
        """Those that serve, or a shadow's, for the tick of the latest view."""
        learners = self.shadows[shadow].learners if shadow else self.learners

        def model(path: str) -> Any:
            if (shadow, path) not in self._models:
                assert self._view
                self._models[shadow, path] = learners[path].stage.prepare(
                    learners[path].published, self._view
                )
            return self._models[shadow, path]

        return model
