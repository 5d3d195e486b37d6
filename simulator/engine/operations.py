"""What keeps the recommenders running, as SimPy processes: deployments, incidents, training and late data."""

import simpy

from simulator.engine.calendar import Action, Calendar, Phase, Process
from simulator.engine.launches import Launches
from simulator.engine.systems import Systems
from simulator.scenario.events import Incident
from simulator.world.world import World


class Operations:
    def __init__(
        self, calendar: Calendar, world: World, systems: Systems, launches: Launches, deploy: Action
    ) -> None:
        self._calendar, self._world, self._systems, self._launches = calendar, world, systems, launches
        self._deploy = deploy
        self._trainer = calendar.start(self._train())
        self._book_releases()
        self.book_late_data()

    def deploy_at(self, *ticks: int) -> None:
        """Default: this one."""
        self._calendar.book(Phase.DEPLOYMENT, ticks or [self._calendar.tick], self._deploy_now)

    def suffer(self, incident: Incident) -> Process:
        for tick in (incident.first_tick, incident.end_tick):
            if tick >= self._calendar.tick:
                yield self._calendar.until(tick, Phase.DECISIONS)
                self.deploy_at()

    def book_late_data(self) -> None:
        """Call it whenever more may be under way."""
        self._calendar.book(Phase.LATE_SIGNALS, self._world.late_signals.ticks, self._deliver)
        for system in self._systems.running:
            self._calendar.book(Phase.LATE_LOGS, system.arrivals, self._collect)

    def _deploy_now(self, tick: int) -> None:
        self._deploy(tick)
        self._trainer.interrupt()  # Its schedule may have changed.
        self._calendar.book(Phase.LATE_LOGS, [tick], self._collect)  # Stale features may catch up.

    def _train(self) -> Process:
        calendar, tick = self._calendar, self._calendar.tick
        while True:
            try:
                yield calendar.until(self._systems.next_training(tick), Phase.TRAINING)
            except simpy.Interrupt:
                tick = calendar.tick
                continue
            self._systems.train(calendar.tick)
            self._book_releases()
            tick = calendar.tick + 1

    def _book_releases(self) -> None:
        for system in self._systems.running:
            self._calendar.book(Phase.PUBLISHING, sorted(system.releases), self._systems.publish)

    def _deliver(self, tick: int) -> None:
        for late in self._world.late_signals.collect(tick):
            parts = self._systems.on_late_signal(late)
            for logged in parts if self._launches.trials else ():
                for trial in self._launches.trials.values():
                    trial.readout.count_late(logged)
        self.book_late_data()

    def _collect(self, tick: int) -> None:
        self._systems.collect(tick)
        self.book_late_data()
