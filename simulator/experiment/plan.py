"""What a study will run, what that costs, and whether this machine can hold it."""

import math
import os
from dataclasses import dataclass

from numba import config

from simulator.core.errors import InputError
from simulator.engine.cost import estimate
from simulator.scenario.job import Job
from simulator.scenario.load import Scenario
from simulator.scenario.references import metrics_of

MAX_RESULT_ROWS = 20_000_000
BYTES_PER_ROW = 300
"""A row is held as a job's columns, in the joined table, and once more on its way to disk."""
SHRINK = "lower users.count, items.count, scale, days or replicates"


@dataclass(frozen=True)
class Plan:
    twins: dict[str, str]
    """For each arm, the first arm that is identical to it. Only those run."""
    jobs: dict[tuple[str, int], Job]
    workers: int
    seconds: float
    bytes: int

    @property
    def days(self) -> int:
        return sum(job.days for job in self.jobs.values())


def plan_study(scenario: Scenario, workers: int | None = None) -> Plan:
    """`workers` is the most to use; the default is every usable core. Memory may allow fewer."""
    rows = _result_rows(scenario)
    if rows > MAX_RESULT_ROWS:
        raise InputError(
            f"the results would have {rows:,} rows, over the limit of {MAX_RESULT_ROWS:,}; {SHRINK}"
        )

    twins = _twins(scenario)
    jobs = {key: job for key, job in scenario.jobs.items() if twins[key[0]] == key[0]}
    costs = [estimate(job) for (_, replicate), job in jobs.items() if replicate == 0]
    job_bytes, table_bytes, memory = max(cost.bytes for cost in costs), rows * BYTES_PER_ROW, machine_memory()
    room = (memory - table_bytes) // job_bytes
    if room < 1:
        raise InputError(
            f"the run needs about {(job_bytes + table_bytes) / 1e9:,.1f} GB of memory, "
            f"and this machine has {memory / 1e9:,.1f} GB; {SHRINK}"
        )
    # numba counts the cores that this process may use, not all that the machine has.
    workers = min(workers or config.NUMBA_DEFAULT_NUM_THREADS, len(jobs), room)
    seconds = math.ceil(len(jobs) / workers) * sum(cost.seconds for cost in costs) / len(costs)
    return Plan(twins, jobs, workers, seconds, workers * job_bytes + table_bytes)


def machine_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _twins(scenario: Scenario) -> dict[str, str]:
    # Compared as text, because equal mappings may still differ in their channels' priority.
    first: dict[object, str] = {}
    return {
        arm: first.setdefault(tuple((day, setup.model_dump_json()) for day, setup in timeline.items()), arm)
        for arm, timeline in scenario.timelines.items()
    }


def _result_rows(scenario: Scenario) -> int:
    study, rows = scenario.study, 0.0
    for timeline in scenario.timelines.values():
        worlds = [setup.world for setup in timeline.values()]
        arrivals = max(world.turnover.enabled / world.turnover.life_days for world in worlds)
        rows += worlds[0].items.count * (1 + study.days * arrivals)
        rows += study.days * (1 + len(study.segments)) * len(metrics_of(timeline))
    return round(rows * study.replicates)
