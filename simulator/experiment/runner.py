"""Runs a study, and returns it as tables. It writes no files."""

import platform
from collections.abc import Callable
from importlib.metadata import version
from time import perf_counter

from simulator.engine.compiling import compile_kernels
from simulator.experiment.executors import run_here, run_in_workers
from simulator.experiment.launches import find_launches
from simulator.experiment.plan import plan_study
from simulator.experiment.tables import ByUniverse, join_cells, join_universes, with_unpredictability
from simulator.experiment.under_test import channels_under_test
from simulator.experiment.version import own_version
from simulator.results.folder import FORMAT_VERSION
from simulator.results.run import Run
from simulator.scenario.load import Scenario

LIBRARIES = ("numpy", "numba", "llvmlite", "simpy", "scipy", "pandas", "pyarrow")


def run_study(
    scenario: Scenario,
    workers: int | None = 1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Run:
    """`workers=None` uses every core. `on_progress` gets simulated days, first once kernels are compiled."""
    plan = plan_study(scenario, workers)
    started = perf_counter()
    compile_kernels([job for (_, replicate), job in plan.jobs.items() if replicate == 0])
    compiled = perf_counter()

    jobs, total = list(plan.jobs.values()), plan.days

    def on_days(done: int) -> None:
        on_progress(done, total)

    on_days(0)
    finished = run_here(jobs, on_days) if plan.workers == 1 else run_in_workers(jobs, plan.workers, on_days)
    ended = perf_counter()

    by_job = dict(zip(plan.jobs, finished, strict=True))
    study, grid = scenario.study, scenario.grid
    tables = {
        name: [by_job[twin, replicate] for replicate in range(study.replicates)]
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
        "timings": {
            "seconds": round(ended - started, 3),
            "compile_seconds": round(compiled - started, 3),
            "simulate_seconds": round(ended - compiled, 3),
        },
        "jobs": len(jobs),
        "workers": plan.workers,
        "channels_under_test": channels_under_test(scenario),
    }
    return Run(
        study=study,
        launches=find_launches(scenario),
        metrics=join_cells(grid, parts("metrics")),
        items=join_cells(grid, parts("items")),
        manifest=manifest,
        cells=scenario.cells if study.sweep else [],
        item_days=join_universes(grid, parts("item_days")) if "item_days" in study.measure else None,
    )
