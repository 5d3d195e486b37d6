"""What a study will run, what that costs, and whether this machine can hold it."""

import math
import os
from dataclasses import dataclass

from numba import config

from simulator.core.errors import InputError
from simulator.engine.cost import estimate, estimate_warmup
from simulator.experiment.forks import fork_groups
from simulator.metrics.definitions import describe
from simulator.scenario.job import Job
from simulator.scenario.load import Scenario
from simulator.scenario.references import metrics_of
from simulator.scenario.sweep import fingerprint

MAX_RESULT_ROWS = 20_000_000
BYTES_PER_ROW = 300
"""A row is held as a job's columns, in the joined table, and once more on its way to disk."""
MAX_ITEM_DAYS = 50_000_000
BYTES_PER_ITEM_DAY = 100
SHRINK = "lower users.count, items.count, scale, days or replicates"


@dataclass(frozen=True)
class Plan:
    twins: dict[str, str]
    """For each universe, the first that is identical to it. Only those run."""
    jobs: dict[tuple[str, int], Job]
    workers: int
    seconds: float
    bytes: int

    @property
    def days(self) -> int:
        """Those of a warm-up count once, however often it is forked."""
        jobs = list(self.jobs.values())
        return sum(job.days for job in jobs) + sum(job.warmup.days for job in _warmups(jobs) if job.warmup)


def plan_study(scenario: Scenario, workers: int | None = None) -> Plan:
    """`workers` is the most to use; the default is every usable core. Memory may allow fewer."""
    table_bytes = _table_bytes(scenario)
    twins = _twins(scenario)
    jobs = {key: job for key, job in scenario.jobs.items() if twins[key[0]] == key[0]}
    costs = [estimate(job) for (_, replicate), job in jobs.items() if replicate == 0]
    warmups = _warmups(list(jobs.values()))
    # A worker holds the warmed state beside its own copy.
    job_bytes, memory = max(cost.bytes for cost in costs) * (2 if warmups else 1), machine_memory()
    room = (memory - table_bytes) // job_bytes
    if room < 1:
        raise InputError(
            f"the run needs about {(job_bytes + table_bytes) / 1e9:,.1f} GB of memory, "
            f"and this machine has {memory / 1e9:,.1f} GB; {SHRINK}"
        )
    # numba counts the cores that this process may use, not all that the machine has.
    workers = min(workers or config.NUMBA_DEFAULT_NUM_THREADS, len(jobs), room)
    seconds = math.ceil(len(jobs) / workers) * sum(cost.seconds for cost in costs) / len(costs)
    seconds += sum(map(estimate_warmup, warmups)) / workers
    return Plan(twins, jobs, workers, seconds, workers * job_bytes + table_bytes)


def machine_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _twins(scenario: Scenario) -> dict[str, str]:
    first: dict[str, str] = {}
    return {
        name: first.setdefault(fingerprint(timeline), name) for name, timeline in scenario.timelines.items()
    }


def _warmups(jobs: list[Job]) -> list[Job]:
    """One job for each warm-up that runs."""
    return [jobs[group[0]] for group in fork_groups(jobs) if jobs[group[0]].warmup]


def _table_bytes(scenario: Scenario) -> int:
    study = scenario.study
    rows, item_days = _result_rows(scenario), 0
    if "item_days" in study.measure:
        items = sum(timeline[0].world.items.count for timeline in scenario.timelines.values())
        item_days = items * study.days * study.replicates
    for table, size, limit in (
        ("the results", rows, MAX_RESULT_ROWS),
        ("item_days", item_days, MAX_ITEM_DAYS),
    ):
        if size > limit:
            raise InputError(f"{table} would have {size:,} rows, over the limit of {limit:,}; {SHRINK}")
    return rows * BYTES_PER_ROW + item_days * BYTES_PER_ITEM_DAY


def _result_rows(scenario: Scenario) -> int:
    study, rows = scenario.study, 0.0
    for cell in scenario.cells:
        timeline = scenario.timelines[cell.universe]
        worlds = [setup.world for setup in timeline.values()]
        arrivals = max(world.turnover.enabled / world.turnover.life_days for world in worlds)
        metrics = sum(describe(name).measure in (None, *study.measure) for name in metrics_of(timeline))
        rows += worlds[0].items.count * (1 + study.days * arrivals)
        rows += study.days * (1 + len(study.segments)) * metrics
    return round(rows * study.replicates)
