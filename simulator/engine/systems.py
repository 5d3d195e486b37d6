"""A world's recommenders, one for each set of changes that users have, and the router between them."""

import math
from collections.abc import Iterator
from copy import deepcopy
from itertools import product

import numpy as np

from simulator.core.arrays import Bools, Doubles, Ints, Longs
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.core.public import Turnover
from simulator.core.signals import Feedback, LateSignal
from simulator.recommender.serving.proposal import Proposal
from simulator.recommender.system import Platform, Recommender
from simulator.recommender.training.faults import Report
from simulator.recommender.training.shadows import Upcoming
from simulator.scenario.events import ROLLOUT, Names
from simulator.scenario.job import Setup


class Systems:
    def __init__(self, setup: Setup, first_tick: int, luck: Draws, upcoming: Upcoming) -> None:
        self.setup, self._luck = setup, luck
        world, own = setup.world, luck.apart("recommender")  # The world's draws would give its truth away.
        platform = Platform(world.topics.count, world.dimensions, world.ticks_per_day, first_tick)
        self._by_changes: dict[Names, Recommender] = {(): Recommender(setup.system, platform, own, upcoming)}
        self._shares: dict[str, float] = {}
        """Of users who have each change."""

    @property
    def running(self) -> list[Recommender]:
        return [*self._by_changes.values()]

    @property
    def usual(self) -> Recommender:
        """The one with the fewest changes."""
        return self.running[0]

    @property
    def treated(self) -> Recommender | None:
        """A rollout's. It is made when the first users are treated, and kept through a rollback."""
        return self._by_changes.get((ROLLOUT,))

    def buckets(self, name: str, user_ids: Longs) -> Doubles:
        """A user's bucket never changes, so a wider share holds every user of a narrower one."""
        return self._luck.uniform(f"bucket{name}", user_ids)

    def are_treated(self, user_ids: Longs, name: str = ROLLOUT) -> Bools:
        return self.buckets(name, user_ids) < self._shares.get(name, 0)

    def deploy(
        self, setup: Setup, shares: dict[str, float], tick: int, user_ids: Longs, upcoming: Upcoming
    ) -> None:
        """A new system starts as a copy of the one that is most like it."""
        were_treated, before = self.are_treated(user_ids), self._by_changes
        self.setup, self._shares, incidents = setup, shares, setup.events.striking(tick)
        self._by_changes = {
            changes: before.get(changes)
            or deepcopy(before[min(before, key=lambda old: len({*old} ^ {*changes}))])
            for changes in self._wanted()
        }
        for changes, system in self._by_changes.items():
            system.audience_share = self._share_of(changes)
            system.deploy(setup.variant(changes), tick, upcoming, setup.variant(changes, incidents))
        if self.treated and not self._share_logs:
            # Users who change sides bring their counts and recent clicks, but no model's weights.
            treated = self.are_treated(user_ids)
            self.treated.store.take_histories(self.usual.store, np.flatnonzero(treated & ~were_treated))
            self.usual.store.take_histories(self.treated.store, np.flatnonzero(were_treated & ~treated))

    def route(self, users: Ints, user_ids: Longs) -> list[tuple[Recommender, Ints]]:
        ids = user_ids[users]
        return [(system, users[self._serves(changes, ids)]) for changes, system in self._by_changes.items()]

    def publish(self, tick: int) -> None:
        for system in self.running:
            system.publish(tick)

    def begin_day(self, turnover: Turnover, delays: dict[str, float]) -> None:
        for system in self.running:
            system.begin_day(turnover, delays)

    def observe(
        self, server: Recommender, requests: Requests, proposal: Proposal, feedback: Feedback
    ) -> Report:
        """Returns what the log will hold of that."""
        report = server.observe(requests, proposal, feedback)
        for system in self.running if self._share_logs else ():
            if system is not server:
                system.observe(requests, system.adopt(requests, proposal), feedback)
        return report

    def on_late_signal(self, late: LateSignal) -> Iterator[LateSignal]:
        """Returns what the log of the system that serves each user will hold of that."""
        heard = {changes: system.on_late_signal(late) for changes, system in self._by_changes.items()}
        return (
            part.rows(self._serves(changes, part.user_ids))
            for changes, parts in heard.items()
            for part in parts
        )

    def collect(self, tick: int) -> None:
        for system in self.running:
            system.collect(tick)

    def next_training(self, tick: int) -> int:
        return min(system.schedule.next_tick(system.settings.training, tick) for system in self.running)

    def train(self, tick: int) -> None:
        for system in self.running:
            system.train(tick)

    def suspects(self) -> Ints | None:
        """Today's arrivals that some system took for re-uploads. None if no system checks."""
        found = [system.suspects for system in self.running if system.settings.duplicates.enabled]
        return np.unique(np.concatenate(found)) if found else None

    def accounts(self, tick: int) -> dict[str, tuple[float, float]]:
        """What the placements that had users today report, added up."""
        totals: dict[str, tuple[float, float]] = {}
        for system in self.running:
            for metric, (amount, per) in system.accounts(tick) if system.audience_share else ():
                before = totals.get(metric, (0, 0))
                totals[metric] = before[0] + amount, before[1] + per
        return totals

    @property
    def _share_logs(self) -> bool:
        return self.setup.rollout.shared if self.setup.rollout else True

    def _share_of(self, changes: Names) -> float:
        if len(self._by_changes) == 1:
            return 1.0
        return math.prod(share if name in changes else 1 - share for name, share in self._shares.items())

    def _serves(self, changes: Names, user_ids: Longs) -> Bools:
        chosen = np.ones(len(user_ids), np.bool_)
        for name in self._shares if len(self._by_changes) > 1 else ():
            chosen &= self.are_treated(user_ids, name) == (name in changes)
        return chosen

    def _wanted(self) -> list[Names]:
        if rollout := self.setup.rollout:
            return [(), (ROLLOUT,)] if rollout.system and (self.treated or self._shares[ROLLOUT]) else [()]
        choices = [[()] * (share < 1) + [(name,)] * (share > 0) for name, share in self._shares.items()]
        return [sum(chosen, ()) for chosen in product(*choices)]
