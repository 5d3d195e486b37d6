"""The team that runs the tests, as SimPy processes. It acts each morning, on what its log shows."""

from collections.abc import Callable

import simpy

from simulator.engine.calendar import Calendar, Phase, Process
from simulator.engine.launches import IN_FORCE, Decision, Launches, Outcome, Stage, Trial
from simulator.engine.readout import Reading, Readout
from simulator.engine.systems import Systems
from simulator.scenario.events import ROLLOUT, Rule, Test
from simulator.scenario.job import Job


class Team:
    def __init__(
        self,
        calendar: Calendar,
        launches: Launches,
        systems: Systems,
        redeploy: Callable[[], None],
        before_deciding: Callable[[str, Stage], None],
    ) -> None:
        self._calendar, self._launches, self._systems = calendar, launches, systems
        self._redeploy, self._before_deciding = redeploy, before_deciding
        self._lane = simpy.Resource(calendar.environment)
        """One test runs at a time."""

    def start(self, job: Job) -> None:
        """Each process goes on from where `launches` says that it stands."""
        for test in job.tests:
            self._calendar.start(self._launch(test))
        rollout = job.timeline[0].rollout
        if rollout and rollout.guardrails:
            self._calendar.start(self._guard_rollout(job, rollout.guardrails, rollout.looks))

    def _launch(self, test: Test) -> Process:
        name, settings, launches = test.name, test.settings, self._launches
        yield self._morning(test.day)
        if name not in launches.shares or self._is_in(name, "test"):
            with self._lane.request() as turn:
                yield turn
                yield from self._test(test)
        if settings.holdback and self._is_in(name, "holdback"):
            sides = settings.share, 1 - settings.holdback.share
            tripped = yield from self._watch(name, settings.holdback.days, settings.guardrails, sides)
            readings = [self._read(name, rule, sides) for rule in settings.ship_if]
            failed = tripped or next((reading for reading in readings if reading.fails), None)
            outcome = self._decide(
                name, "rolled back" if failed else "kept", failed or next(iter(readings), None)
            )
            del launches.trials[name]
            self._give(name, outcome in IN_FORCE)

    def _test(self, test: Test) -> Process:
        name, settings, trials = test.name, test.settings, self._launches.trials
        if name not in trials:
            self._begin(name, "test")
            self._give(name, settings.share)
        sides = settings.share, settings.share
        if tripped := (yield from self._watch(name, settings.days, settings.guardrails, sides)):
            outcome = self._decide(name, "stopped", tripped)
        else:
            readings = [self._read(name, rule, sides) for rule in settings.ship_if]
            missed = next((reading for reading in readings if not reading.holds), None)
            outcome = self._decide(
                name, "rejected" if missed else "shipped", missed or next(iter(readings), None)
            )
        readout = trials.pop(name).readout
        if outcome in IN_FORCE and settings.holdback:
            readout.restart(self._calendar.tick)
            trials[name] = Trial("holdback", self._calendar.day, readout)
            self._give(name, 1 - settings.holdback.share)
        else:
            self._give(name, outcome in IN_FORCE)

    def _watch(
        self, name: str, days: int, guardrails: tuple[Rule, ...], sides: tuple[float, float]
    ) -> Process:
        """Returns after the trial's days, or earlier with the reading of a guardrail that tripped."""
        since = self._launches.trials[name].since
        for day in range(
            max(since + 1 if guardrails else since + days, self._calendar.day), since + days + 1
        ):
            yield self._morning(day)
            if tripped := self._tripped(name, guardrails, sides, days):
                return tripped
        return None

    def _guard_rollout(self, job: Job, guardrails: tuple[Rule, ...], looks: int) -> Process:
        """Each step of a ramp is read on its own, as users change sides between them."""
        launches = self._launches

        def share_on(day: int) -> float:
            return rollout.share if day >= 0 and (rollout := job.setup_on(day).rollout) else 0

        for day in range(max(self._calendar.day, 0), job.days):
            if ROLLOUT in launches.shares or launches.overruled:
                launches.trials.pop(ROLLOUT, None)
                return
            yield self._morning(day)
            share = share_on(day - 1)
            if ROLLOUT in launches.trials and (
                tripped := self._tripped(ROLLOUT, guardrails, (share, share), looks)
            ):
                self._decide(ROLLOUT, "rolled back", tripped)
                self._give(ROLLOUT, 0)
            elif share_on(day) != share:
                launches.trials.pop(ROLLOUT, None)
                if 0 < share_on(day) < 1:
                    self._begin(ROLLOUT, "rollout")

    def _is_in(self, name: str, stage: Stage) -> bool:
        return name in self._launches.trials and self._launches.trials[name].stage == stage

    def _begin(self, name: str, stage: Stage) -> None:
        readout = Readout(self._calendar.tick, self._systems.usual.store)
        self._launches.trials[name] = Trial(stage, self._calendar.day, readout)

    def _give(self, name: str, share: float) -> None:
        self._launches.shares[name] = float(share)
        self._redeploy()

    def _decide(self, name: str, outcome: Outcome, reading: Reading | None) -> Outcome:
        trial = self._launches.trials[name]
        if self._launches.overruled == (name, trial.stage):
            return "rejected" if outcome in IN_FORCE else "shipped"
        self._before_deciding(name, trial.stage)
        self._launches.decisions.append(
            Decision(name, trial.stage, trial.since, self._calendar.day, outcome, reading)
        )
        return outcome

    def _tripped(
        self, name: str, guardrails: tuple[Rule, ...], sides: tuple[float, float], looks: int
    ) -> Reading | None:
        readings = (self._read(name, rule, sides, looks) for rule in guardrails)
        return next((reading for reading in readings if reading.fails), None)

    def _read(self, name: str, rule: Rule, sides: tuple[float, float], looks: int = 1) -> Reading:
        """The treated have a bucket under the first of `sides`, and the holdout one from the second on."""
        readout = self._launches.trials[name].readout
        buckets = self._systems.buckets(name, readout.ids)
        return readout.read(rule, buckets < sides[0], buckets >= sides[1], self._calendar.tick, looks)

    def _morning(self, day: int) -> simpy.Timeout:
        return self._calendar.until(day * self._calendar.ticks_per_day, Phase.DECISIONS)
