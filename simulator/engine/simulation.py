"""One universe: a world, a recommender and a meter, wired to the calendar."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from simulator.core.arrays import slots_of
from simulator.core.batches import VISITS_AT_ONCE, Requests
from simulator.core.draws import Draws
from simulator.engine.calendar import Calendar, Phase
from simulator.engine.tables import Tables
from simulator.metrics.census import Census
from simulator.metrics.meter import Meter
from simulator.metrics.segments import Segment
from simulator.recommender.system import Recommender
from simulator.scenario.job import Job
from simulator.world.world import World


class Simulation:
    """Plain data between two days, so it can be copied or pickled. Days before 0 are not measured."""

    def __init__(self, job: Job) -> None:
        setup = job.warmup.setup if job.warmup else job.timeline[0]
        luck = Draws(job.seed, job.replicate)
        self.ticks_per_day = setup.world.ticks_per_day
        self.world = World(setup.world, Draws(job.seed, 0) if job.same_world else luck, luck)
        self.recommender = Recommender(setup.system, setup.world.topics.count, self.ticks_per_day, luck)
        self._censuses = {name: Census(each) for name, each in {"all": Segment(), **job.segments}.items()}
        self.take_on(job)

    def take_on(self, job: Job) -> None:
        """Sets what happens, and what is measured, from day 0."""
        names = [name for setup in job.timeline.values() for name in setup.system.source_names()]
        self.job, self.meter = job, Meter([*dict.fromkeys(names)], job.measure)

    def run(self, first_day: int, end_day: int, on_day: Callable[[], None] = lambda: None) -> None:
        ticks = range(first_day * self.ticks_per_day, end_day * self.ticks_per_day)
        dawns, dusks = ticks[:: self.ticks_per_day], ticks[self.ticks_per_day - 1 :: self.ticks_per_day]
        launches = [tick for tick in dawns if tick // self.ticks_per_day in self.job.timeline]

        def measure(tick: int) -> None:
            if tick >= 0:
                self.meter.end_day(self.recommender.accounts(tick))
            on_day()

        calendar = Calendar(ticks.start)
        calendar.schedule(Phase.DEPLOYMENT, launches, self._deploy)
        calendar.schedule(Phase.PUBLISHING, ticks, self.recommender.publish)
        calendar.schedule(Phase.CATALOGUE, dawns, self._turn_over)
        calendar.schedule(Phase.LATE_FEEDBACK, ticks, self._deliver)
        calendar.schedule(Phase.TRAFFIC, ticks, self._serve_traffic)
        calendar.schedule(Phase.TRAINING, dusks, self.recommender.end_day)
        calendar.schedule(Phase.MEASURING, dusks, measure)
        calendar.run()

    def tables(self) -> Tables:
        return Tables(self.meter.columns(), self.meter.ledger.columns(), self.meter.ledger.daily_columns())

    def _deploy(self, tick: int) -> None:
        setup = self.job.timeline[tick // self.ticks_per_day]
        self.world.settings = setup.world
        self.recommender.deploy(setup.system, tick)

    def _turn_over(self, tick: int) -> None:
        turnover = self.world.begin_day(tick // self.ticks_per_day)
        self.recommender.turn_over(turnover)
        members = {
            name: each.take(name, turnover, self.world.population) for name, each in self._censuses.items()
        }
        if tick >= 0:
            self.meter.begin_day(turnover.day, members, self.recommender.settings.sources())

    def _deliver(self, tick: int) -> None:
        for news in self.world.late_feedback(tick):
            self.recommender.hear(news)

    def _serve_traffic(self, tick: int) -> None:
        visitors = self.world.visitors(tick)
        for start in range(0, len(visitors), VISITS_AT_ONCE):
            requests = self.world.first_requests(visitors[start : start + VISITS_AT_ONCE], tick)
            while len(requests.users):
                requests = self._serve_page(requests)

    def _serve_page(self, requests: Requests) -> Requests:
        """Returns the requests of those who turn the page."""
        measured = requests.tick >= 0
        proposal = self.recommender.serve(requests, self.job.measure if measured else ())
        served = proposal.served
        if measured and "position" in self.job.measure:
            served.audit.update(self.world.truth_of(requests, served.slates))
        feedback, values = self.world.respond(requests, served, measured)
        self.recommender.observe(requests, proposal, feedback)
        if values is not None:
            self.meter.record(requests, served, feedback, values)
        staying = self.world.turns_page(requests)
        earlier = np.concatenate([requests.earlier, served.slates], axis=1)
        return requests._replace(page=requests.page + 1, earlier=earlier).rows(slots_of(staying))


def warm_up(job: Job, on_day: Callable[[], None] = lambda: None) -> Simulation:
    """The universe as it stands at the dawn of day 0."""
    simulation = Simulation(job)
    simulation.run(-job.warmup.days if job.warmup else 0, 0, on_day)
    return simulation


def run_job(job: Job, on_day: Callable[[], None] = lambda: None, start: Simulation | None = None) -> Tables:
    """`start` is the warm-up of any job that shares this one's. It is left as it is."""
    simulation = deepcopy(start) if start else warm_up(job, on_day)
    simulation.take_on(job)
    simulation.run(0, job.days, on_day)
    return simulation.tables()
