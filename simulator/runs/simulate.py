"""Runs a study, and returns it as tables."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

from simulator.core.threads import using_threads
from simulator.engine.forks import days_of
from simulator.engine.tables import Tables
from simulator.execution.executor import open_pool, run_jobs
from simulator.execution.pool import Pool
from simulator.execution.processor import Processor, own_processor
from simulator.execution.software import own_version
from simulator.results.folder import FORMAT_VERSION
from simulator.results.run import Run
from simulator.runs.manifest import channels_under_test, find_incidents, find_launches
from simulator.runs.plan import Plan, plan_study
from simulator.runs.resume import check_processor
from simulator.runs.saved_jobs import Keeper
from simulator.runs.sequence import OnProgress
from simulator.runs.tables import ByUniverse, join_cells, join_universes, with_unpredictability
from simulator.scenario.load import Scenario

LIBRARIES = ("numpy", "numba", "llvmlite", "simpy", "scipy", "pandas", "pyarrow")


def run_study(
    scenario: Scenario,
    workers: int | None = 1,
    on_progress: OnProgress = lambda done, total: None,
    *,
    cluster: str | None = None,
) -> Run:
    """`workers=None` uses every core, or all of a Dask cluster. `on_progress` gets simulated days."""
    plan = plan_study(scenario, workers, cluster=cluster is not None)
    with open_pool(plan.workers, cluster, plan.threads) as pool:
        return run_plan(scenario, plan, pool, on_progress)


def run_plan(
    scenario: Scenario, plan: Plan, pool: Pool | None, on_progress: OnProgress, folder: Path | None = None
) -> Run:
    """With a folder, each job is saved there as it ends, and those that it already holds do not run."""
    started = perf_counter()
    keeper = Keeper(scenario, plan, folder)
    keys = [key for key in plan.jobs if key not in keeper.tables]
    jobs, total = [plan.jobs[key] for key in keys], plan.days
    before = total - days_of(jobs)

    def processor() -> Processor | None:
        """Checked with each job too, as a cluster may have had no worker at the start."""
        now = pool.processor if pool else own_processor()
        if folder:
            check_processor(keeper.processor, now, folder)
        return now

    def keep(index: int, tables: Tables) -> None:
        ran_on = processor()
        assert ran_on
        keeper.keep(keys[index], tables, ran_on)

    if jobs:
        processor()
    on_progress(before, total)
    with using_threads(plan.threads):
        run_jobs(jobs, pool, lambda days: on_progress(before + days, total), keep)
    effort = {
        "timings": {"seconds": round(perf_counter() - started, 3)},
        "jobs": len(plan.jobs),
        **({"jobs_resumed": len(plan.jobs) - len(jobs)} if len(jobs) < len(plan.jobs) else {}),
        "workers": pool.size if pool else 1,
    }
    return _joined(scenario, plan, keeper, effort)


def _joined(scenario: Scenario, plan: Plan, keeper: Keeper, effort: dict[str, object]) -> Run:
    study, grid = scenario.study, scenario.grid
    tables = {
        name: [keeper.tables[twin, replicate] for replicate in range(study.replicates)]
        for name, twin in plan.twins.items()
    }
    if study.isolates_luck:
        tables = {name: with_unpredictability(own, study.days - 1) for name, own in tables.items()}

    def parts(table: str) -> ByUniverse:
        return {name: [getattr(replicate, table) for replicate in own] for name, own in tables.items()}

    manifest = {
        "format_version": FORMAT_VERSION,
        "versions": {
            "funnelsim": own_version(),
            "python": platform.python_version(),
            **{library: version(library) for library in LIBRARIES},
        },
        "processor": keeper.processor and asdict(keeper.processor),
        **effort,
        "channels_under_test": channels_under_test(scenario),
        **({"incidents": [*map(asdict, incidents)]} if (incidents := find_incidents(scenario)) else {}),
        "sizes": scenario.sizes,
        "ratios": [*scenario.ratios],
        "notices": [*map(asdict, scenario.notices)],
    }
    return Run(
        study=study,
        launches=find_launches(scenario),
        metrics=join_cells(grid, parts("metrics")),
        items=join_cells(grid, parts("items")),
        manifest=manifest,
        cells=scenario.cells if study.sweep else [],
        item_days=join_universes(grid, parts("item_days")) if "item_days" in study.measure else None,
        logs=keeper.logs,
        world_tables=scenario.files.contents,
        decisions=join_cells(grid, parts("decisions"))
        if any(map(any, parts("decisions").values()))
        else None,
    )
