"""The recommender of a world or, under a rollout, its two, with the router between them."""

from copy import deepcopy

import numpy as np

from simulator.core.arrays import Bools, Ints, Longs
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.core.public import Turnover
from simulator.core.signals import Feedback
from simulator.recommender.serving.proposal import Proposal
from simulator.recommender.system import Platform, Recommender
from simulator.recommender.training.shadows import Upcoming
from simulator.scenario.job import Setup


class Systems:
    def __init__(self, setup: Setup, luck: Draws, upcoming: Upcoming) -> None:
        self.setup, self._luck = setup, luck
        world, own = setup.world, luck.apart("recommender")  # The world's draws would give its truth away.
        self.usual = Recommender(
            setup.system, Platform(world.topics.count, world.dimensions, world.ticks_per_day), own, upcoming
        )
        self.treated: Recommender | None = None
        """A copy of the usual one, made when the first users are treated, and kept through a rollback."""

    @property
    def running(self) -> list[Recommender]:
        return [self.usual, self.treated] if self.treated else [self.usual]

    def are_treated(self, user_ids: Longs) -> Bools:
        """A user's bucket never changes, so a wider share holds every user of a narrower one."""
        rollout = self.setup.rollout
        return self._luck.uniform("bucket", user_ids) < (rollout.share if rollout else 0)

    def deploy(self, setup: Setup, tick: int, user_ids: Longs, upcoming: Upcoming) -> None:
        were_treated, rollout = self.are_treated(user_ids), setup.rollout
        self.setup = setup
        if rollout and rollout.system and (self.treated or rollout.share > 0):
            self.treated = self.treated or deepcopy(self.usual)
            self.treated.deploy(rollout.system, tick, upcoming)
        self.usual.deploy(setup.system, tick, upcoming)
        if rollout and self.treated and not rollout.shared:
            # Users who change sides bring their counts and recent clicks, but no model's weights.
            treated = self.are_treated(user_ids)
            self.treated.store.take_histories(self.usual.store, np.flatnonzero(treated & ~were_treated))
            self.usual.store.take_histories(self.treated.store, np.flatnonzero(were_treated & ~treated))

    def route(self, users: Ints, user_ids: Longs) -> list[tuple[Recommender, Ints]]:
        if not self.treated:
            return [(self.usual, users)]
        treated = self.are_treated(user_ids[users])
        return [(self.usual, users[~treated]), (self.treated, users[treated])]

    def publish(self, tick: int) -> None:
        for system in self.running:
            system.publish(tick)

    def begin_day(self, turnover: Turnover, delays: dict[str, float]) -> None:
        for system in self.running:
            system.begin_day(turnover, delays)

    def observe(
        self, server: Recommender, requests: Requests, proposal: Proposal, feedback: Feedback
    ) -> None:
        server.observe(requests, proposal, feedback)
        for system in self.running if self.setup.rollout and self.setup.rollout.shared else ():
            if system is not server:
                system.observe(requests, system.adopt(requests, proposal), feedback)

    def end_day(self, tick: int) -> None:
        for system in self.running:
            system.end_day(tick)

    def suspects(self) -> Ints | None:
        """Today's arrivals that some system took for re-uploads. None if no system checks."""
        found = [system.suspects for system in self.running if system.settings.duplicates.enabled]
        return np.unique(np.concatenate(found)) if found else None

    def accounts(self, tick: int) -> dict[str, tuple[float, float]]:
        """What the placements that had users today report, added up."""
        share = self.setup.rollout.share if self.setup.rollout and self.treated else 0
        totals: dict[str, tuple[float, float]] = {}
        for system, served in zip(self.running, (share < 1, share > 0), strict=False):
            for metric, (amount, per) in system.accounts(tick) if served else ():
                before = totals.get(metric, (0, 0))
                totals[metric] = before[0] + amount, before[1] + per
        return totals
