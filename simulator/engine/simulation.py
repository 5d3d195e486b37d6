"""One universe: a world, a recommender and a meter, wired to the calendar."""

from collections.abc import Callable

import numpy as np

from simulator.core.arrays import ints
from simulator.core.batches import Requests
from simulator.core.draws import Draws
from simulator.engine.calendar import Calendar, Phase
from simulator.engine.tables import Tables
from simulator.metrics.meter import Meter
from simulator.recommender.system import Recommender
from simulator.scenario.job import Job
from simulator.world.world import World

VISITS_AT_ONCE = 1024
"""A tick's visits are served in groups of this many, so that memory does not grow with the traffic."""


class Simulation:
    def __init__(self, job: Job) -> None:
        self.job, setup = job, job.timeline[0]
        luck = Draws(job.seed, job.replicate)
        self.ticks_per_day = setup.world.ticks_per_day
        self.world = World(setup.world, Draws(job.seed, 0) if job.same_world else luck, luck)
        self.recommender = Recommender(setup.system, setup.world.topics.count, self.ticks_per_day, luck)
        channels = [name for setup in job.timeline.values() for name in setup.system.recall.channels]
        self.meter = Meter(job.segments, [*dict.fromkeys(channels)])

    def run(self, first_day: int, end_day: int, on_day: Callable[[], None] = lambda: None) -> None:
        ticks = range(first_day * self.ticks_per_day, end_day * self.ticks_per_day)
        dawns, dusks = ticks[:: self.ticks_per_day], ticks[self.ticks_per_day - 1 :: self.ticks_per_day]
        launches = [tick for tick in dawns if tick // self.ticks_per_day in self.job.timeline]

        def measure(_: int) -> None:
            self.meter.end_day()
            on_day()

        calendar = Calendar(ticks.start)
        calendar.schedule(Phase.DEPLOYMENT, launches, self._deploy)
        calendar.schedule(Phase.PUBLISHING, ticks, self.recommender.publish)
        calendar.schedule(Phase.CATALOGUE, dawns, self._turn_over)
        calendar.schedule(Phase.TRAFFIC, ticks, self._serve_traffic)
        calendar.schedule(Phase.TRAINING, dusks, self.recommender.end_day)
        calendar.schedule(Phase.MEASURING, dusks, measure)
        calendar.run()

    def tables(self) -> Tables:
        return Tables(self.meter.columns(), self.meter.ledger.columns())

    def _deploy(self, tick: int) -> None:
        setup = self.job.timeline[tick // self.ticks_per_day]
        self.world.settings = setup.world
        self.recommender.deploy(setup.system, tick)

    def _turn_over(self, tick: int) -> None:
        turnover = self.world.begin_day(tick // self.ticks_per_day)
        self.recommender.turn_over(turnover)
        self.meter.begin_day(turnover, self.world.population, self.recommender.settings.sources())

    def _serve_traffic(self, tick: int) -> None:
        visitors = self.world.visitors(tick)
        for start in range(0, len(visitors), VISITS_AT_ONCE):
            users = visitors[start : start + VISITS_AT_ONCE]
            requests = Requests(tick // self.ticks_per_day, tick, 0, users, ints(len(users), 0))
            while len(requests.users):
                requests = self._serve_page(requests)

    def _serve_page(self, requests: Requests) -> Requests:
        """Returns the requests of those who turn the page."""
        proposal = self.recommender.serve(requests)
        feedback, values = self.world.respond(requests, proposal.served)
        self.recommender.observe(requests, proposal, feedback)
        self.meter.record(requests, proposal.served, feedback, values)
        staying = self.world.turns_page(requests)
        earlier = np.concatenate([requests.earlier, proposal.served.slates], axis=1)
        return requests._replace(
            page=requests.page + 1, users=requests.users[staying], earlier=earlier[staying]
        )


def run_job(job: Job, on_day: Callable[[], None] = lambda: None) -> Tables:
    simulation = Simulation(job)
    simulation.run(0, job.days, on_day)
    return simulation.tables()
