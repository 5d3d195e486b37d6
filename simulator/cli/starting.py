"""Starts the workers of `run` and `report` first, so that they load while this process loads pandas."""

from pathlib import Path

from simulator.cli.planning import prepare
from simulator.cli.terminal import advise
from simulator.experiment.importing import lasting
from simulator.experiment.limits import usable_cores
from simulator.experiment.local import LocalPool
from simulator.experiment.opening import open_pool
from simulator.experiment.request import Request

REPORT_PROCESSES = 4


def start(request: Request) -> bool:
    """True if every claim holds."""
    if folder := request.simulated_folder:
        from simulator.cli.running import finish_report

        return finish_report(folder, request.scenario() if request.gives_settings else None)
    scenario, plan = prepare(request)
    try:
        with open_pool(plan.workers, request.cluster) as pool:
            with lasting():
                from simulator.cli.running import run_and_report

            return run_and_report(request, scenario, plan, pool)
    except (KeyboardInterrupt, SystemExit) as stop:
        advise(stop)
        raise


def report_again(folder: Path, jobs: int | None) -> None:
    with LocalPool(min(jobs or usable_cores(), REPORT_PROCESSES), spare=1) as pool:
        with lasting():
            from simulator.cli.running import redraw

        redraw(folder, pool)
